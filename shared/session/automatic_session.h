/* automatic_session: a session with the settings in the environment, which no user is there to
 * correct. A faulty setting is passed over, and a failure goes to the log. Never allocates. */
#pragma once

#include "shared/session/session.h"

struct automatic_session {
    struct session session;
    char output[PATH_MAX];
    struct error problems[4];
};

/* A profile needs the library at `stacks_path` to be whole. */
bool automatic_session_create(struct automatic_session *automatic, const char *tool,
                              const char *stacks_path);
/* Once the session has begun: tells the log of it, and the trace of the faulty settings. */
void automatic_session_announce(const struct automatic_session *automatic);
/* If it could not begin. */
void automatic_session_abandon(const struct automatic_session *automatic, const struct error *err);
