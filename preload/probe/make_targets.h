/* make_targets: in GNU make, records what each line of a recipe was run for and had to wait for.
 * In any other program it does nothing. Call it only while probe_is_recording(). */
#pragma once

#include "shared/base/common.h"

/* Call it when the child has been reaped, before make hears of that. */
void make_targets_note_child(int32_t pid);
