/* recovery: finishes the traces of builds that were killed. */
#pragma once

#include "shared/base/error.h"

enum recovery_outcome {
    RECOVERY_WRITTEN, /* the detail is the trace's path */
    RECOVERY_LIVE, /* its build still runs; the detail is the file that it will replace, or NULL */
    RECOVERY_FOREIGN, /* it is another user's, whose own commands will finish it */
    RECOVERY_FAILED,  /* the detail says why */
};

struct recovery_listener {
    void (*report)(void *context, enum recovery_outcome outcome, const char *journal,
                   const char *detail);
    void *context;
};

/* Takes this user's journals in `folder`, in order of name. False if it cannot be read. */
bool recovery_run(const char *folder, const struct recovery_listener *listener, struct error *err);
/* The same while another build runs, whose trace will go to `output`. It replaces no trace, and
 * leaves a journal for later if its own should. */
bool recovery_run_beside_build(const char *folder, const char *output,
                               const struct recovery_listener *listener, struct error *err);
/* Runs for each folder that a build in this environment could have used. */
void recovery_run_everywhere(const struct recovery_listener *listener);
/* Whether recovery would leave this open journal alone. It does not wait, so a doubt is a yes. */
bool recovery_build_is_live(int fd);
