/* supervise: waits for the root. Meanwhile it passes signals on, stops when the root is stopped
 * from the terminal, and samples whenever the root's own thread does not. */
#pragma once

#include "cli/launcher/witness.h"
#include "shared/session/session.h"

/* All signals must be blocked. Closes the descriptors that only the command needs. Returns the
 * command's wait status, which is then in the journal too. */
int supervise_command(pid_t command, const struct ticket *ticket, const struct session *session,
                      const struct witness *witness);
/* Ends the launcher by the signal that ended the root, if one did; else returns its exit code. */
int supervise_end_like(int status);
