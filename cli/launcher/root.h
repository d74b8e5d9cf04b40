/* root: starts the build's first process, in the state that it would have had with no launcher. */
#pragma once

#include "cli/launcher/witness.h"
#include "shared/session/session.h"

#include <signal.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

/* The launcher's signal state as it was inherited. */
struct inherited_signals {
    sigset_t mask;
    struct sigaction child_action;
};

struct root_launch {
    char *const *argv;
    const struct session *session;
    const char *probe;
    const struct inherited_signals *signals;
    const struct witness *witness;
    /* The rest is for the stand-in. */
    const char *path;   /* to run in place of argv[0] */
    const char *ticket; /* of the build that the command joins, as no root; NULL to begin one */
};

enum root_outcome {
    ROOT_TRACED,
    ROOT_NOT_RUN,     /* exec failed, and `status` is 126 or 127 */
    ROOT_UNTRACEABLE, /* nothing was started, and `err` says why */
};

/* Blocks every signal, for the launcher to take them one by one. */
void root_hold_signals(struct inherited_signals *signals);
/* Returns once the command is running, with its pid in the ticket. */
enum root_outcome root_start(const struct root_launch *launch, struct ticket *ticket, int *status,
                             struct error *err);
/* Becomes the command, with no trace. Returns 126 or 127 if that fails. */
int root_exec_untraced(const char *path, char *const *argv, const struct inherited_signals *signals,
                       struct error *err);
