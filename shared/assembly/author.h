/* author: finds the process that wrote a record. */
#pragma once

#include "shared/assembly/assembly.h"

/* One that was made out of the probe's sight is added, as having begun `age_us` ago. */
uint32_t author_find(struct assembly *assembly, const struct record *record, int64_t age_us);
/* Likewise, for a record that only a running program can have written. */
uint32_t author_find_running(struct assembly *assembly, const struct record *record,
                             int64_t age_us);
