/* descriptors: keeps the launcher's own files out of the build's way. */
#pragma once

#include <stddef.h>

/* Fills any closed standard descriptor until the next exec, so that nothing we open lands there. */
void descriptors_reserve_standard(void);
/* Closes all but those in `kept`, so that the other end of a pipe sees it close when the build
 * closes it. */
void descriptors_close_others(const int *kept, size_t count);
