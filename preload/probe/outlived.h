/* outlived: whether the build that a ticket is for has ended, though its journal is still there. A
 * daemon that a build started keeps the ticket, and hands it to every build that it starts later.
 */
#pragma once

#include "shared/signal_safe/ticket.h"

/* A doubt is a no. It reads /proc, so ask only for a program that could start a trace. */
bool outlived_its_build(const struct ticket *ticket);
bool build_has_launcher(const struct ticket *ticket);
