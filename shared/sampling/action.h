/* action: records what go told one of its programs, while the files that say so are there. */
#pragma once

#include "shared/proc/scan.h"
#include "shared/sampling/watched.h"

/* Does nothing for another program. Its arguments and its variables each lie end to end. */
void action_write(struct poll_writer *writer, struct record_process subject, struct span arguments,
                  struct span variables);
