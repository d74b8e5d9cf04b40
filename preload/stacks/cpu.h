/* cpu: a timer on each thread's CPU clock, and a sample for each signal that it sends.
 *
 * The kernel looks at such timers once per tick. Ours are always due by then, so a signal stands
 * for one tick, and a program that lives for less than a tick has its fair chance of one. */
#pragma once

#include "shared/base/common.h"

#include <signal.h>

/* Ignored by default, so a stray one kills nothing. */
#define CPU_SIGNAL SIGURG

/* The time that a sample will stand for; 0 if `hz` is. */
int64_t cpu_choose_period(int64_t hz);
void cpu_begin_thread(void);
void cpu_end_thread(void);
/* While a thread blocks the signal, sigwait and signalfd must not find one of ours. */
void cpu_pause_thread(bool paused);
void cpu_after_fork(void);
/* Deletes every thread's timer. */
void cpu_stop(void);
/* Takes a sample and returns true if the signal is from our timer. */
bool cpu_take_signal(const siginfo_t *info);
