/* timings: what a compiler or linker said of its own time, as in Clang's time trace. Times are as
 * the tool measured them, by the clock on the wall. */
#pragma once

#include "shared/base/pool.h"

/* Traces hold these numbers. */
enum timing_kind {
    TIMING_PHASE,    /* all the time in a phase */
    TIMING_SPAN,     /* one stretch to draw; they are nested or apart, the enclosing one first */
    TIMING_HEADER,   /* with all that it includes */
    TIMING_TEMPLATE, /* with all that it instantiates */
    TIMING_FAMILY,   /* all instances of a template */
    TIMING_FUNCTION, /* optimising it and making its code; the name is the linker's symbol */
    TIMING_KIND_COUNT,
};

/* The phases of a compile. A linker's have its own names. */
#define PHASE_FRONTEND "Frontend"
#define PHASE_BACKEND "Backend"
#define PHASE_HEADERS "Source"
#define PHASE_TEMPLATES "Instantiate"

struct timing {
    const char *name;     /* interned */
    const char *includer; /* interned; NULL unless it is a header that another included */
    int64_t start_us;     /* of a span, since the start of its program */
    int64_t length_us;
    uint32_t count;
    uint8_t kind; /* enum timing_kind */
};

struct timings {
    size_t count;
    struct timing items[];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared */
#define FOR_EACH_TIMING(name, program)                                                \
    for (struct timing *name = (program)->timings ? (program)->timings->items : NULL; \
         name && name < (program)->timings->items + (program)->timings->count; name++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A copy, with its names interned in `pool`. */
struct timings *timings_copy(const struct timing *items, size_t count, struct pool *pool);
