/* holders: who held memory at a time, from the looks that were taken at running programs. */
#pragma once

#include "cli/answers/totals.h"
#include "shared/graph/steps.h"

/* A step, or one program that is in no step, such as make itself. */
struct holder {
    uint32_t step;      /* or NO_STEP */
    uint32_t program;   /* the largest of its programs */
    int64_t rss_bytes;  /* the share of all its programs together; see holdings.h */
    int64_t code_bytes; /* how much of that is code */
};

/* Writes the largest `capacity` of them, largest first, and returns how many it wrote. A program
 * that ended before any look at it is left out, as are those on other hosts. */
size_t holders_at(const struct build *build, const struct steps *steps, uint32_t host,
                  int64_t time_us, struct holder *out, size_t capacity);
/* Likewise for the build's peak. Together they hold no more than the peak, and less only if the
 * trace does not say who had the rest. */
size_t holders_at_peak(const struct build *build, const struct steps *steps,
                       const struct totals *totals, struct holder *out, size_t capacity);
