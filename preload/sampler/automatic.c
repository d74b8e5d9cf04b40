#include "preload/sampler/automatic.h"

#include "shared/base/path.h"
#include "shared/session/automatic_session.h"
#include "shared/session/leftovers.h"

#include <stdio.h>
#include <unistd.h>

/* The libraries of an installation are in lib/proctrace, and its command is in bin. */
static void recover_leftovers(const struct session *session, const char *library)
{
    char program[PATH_MAX];

    snprintf(program, sizeof program, "%.*s../../bin/proctrace",
             (int)(path_base(library) - library), library);
    leftovers_start_recovery(session, program);
}

bool automatic_begin(const char *tool, const char *stacks_path, char ticket[TICKET_MAX_SIZE])
{
    struct automatic_session automatic;
    struct error err = {""};

    if (!automatic_session_create(&automatic, tool, stacks_path))
        return false;
    recover_leftovers(&automatic.session, stacks_path);

    bool begun = session_begin(&automatic.session, ticket, &err);
    if (begun)
        automatic_session_announce(&automatic);
    else
        automatic_session_abandon(&automatic, &err);
    close(automatic.session.fd);
    return begun;
}
