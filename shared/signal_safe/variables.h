/* variables: the names of those that stand for proctrace-run's options, and the one that switches
 * all tracing off. */
#pragma once

#include "shared/signal_safe/chars.h"

#define VARIABLE_OUTPUT "PROCTRACE_OUTPUT"
#define VARIABLE_INTERVAL "PROCTRACE_INTERVAL"
#define VARIABLE_METADATA "PROCTRACE_METADATA"
#define VARIABLE_QUIET "PROCTRACE_QUIET"
#define VARIABLE_NO_FILES "PROCTRACE_NO_FILES"
#define VARIABLE_COMPILER_TRACES "PROCTRACE_COMPILER_TRACES"
#define VARIABLE_CPU_PROFILE "PROCTRACE_CPU_PROFILE"
#define VARIABLE_HEAP_PROFILE "PROCTRACE_HEAP_PROFILE"
#define VARIABLE_PROFILE_ONLY "PROCTRACE_PROFILE_ONLY"
#define VARIABLE_PROFILE_DURATION "PROCTRACE_PROFILE_DURATION"
#define VARIABLE_KEEP "PROCTRACE_KEEP"
#define VARIABLE_JOURNAL_LIMIT "PROCTRACE_JOURNAL_LIMIT"

static inline bool variables_disable_tracing(char *const *environment)
{
    const char *value = chars_find_variable(environment, "PROCTRACE_DISABLE=");

    return value && *value == '1';
}
