/* advice: what to try, by the tool at work. Each text is static. */
#pragma once

#include "cli/analysis/findings/inquiry.h"

const char *advice_to_speed_up(const struct inquiry *inquiry, uint32_t step);
const char *advice_to_use_less_memory(const struct inquiry *inquiry, uint32_t step);
const char *advice_to_configure_faster(const struct program *configurer);
