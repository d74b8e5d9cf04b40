/* stop_signals: the signals by which a build is asked to stop. Safe in the probe. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool signal_asks_to_stop(int64_t signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
}
