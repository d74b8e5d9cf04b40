/* shifts: where a noisy series moved to another level and stayed there. The values are logarithms,
 * so that noise and shifts are shares of the amount. */
#pragma once

#include "shared/base/memory.h"

enum {
    LASTING_BUILDS = 3, /* the fewest values that make a level */
};

struct shift_test {
    size_t series_count; /* how many are searched, as each is another chance of a false alarm */
    double usual_noise;  /* of series like this one; 0 if unknown */
    double least_shift;
};

struct shifts {
    size_t *items; /* the index of each new level's first value, in order */
    size_t count, capacity;
};

/* The standard deviation of its noise, which neither shifts nor spikes sway. */
double shifts_noise(const double *values, size_t count);
/* Replaces the shifts with those of these values, from which it first takes out the spikes. */
void shifts_find(struct shifts *shifts, double *values, size_t count,
                 const struct shift_test *test);
