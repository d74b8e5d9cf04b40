/* median: the middle of some numbers. */
#pragma once

#include "shared/base/memory.h"

static inline int median_compare(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* It sorts them. 0 if there are none. */
static inline double median_of(double *numbers, size_t count)
{
    mem_sort(numbers, count, sizeof *numbers, median_compare);
    return count > 0 ? (numbers[(count - 1) / 2] + numbers[count / 2]) / 2 : 0;
}
