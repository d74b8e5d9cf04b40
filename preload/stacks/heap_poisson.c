#include "preload/stacks/heap_poisson.h"

__extension__ typedef unsigned __int128 wide;

enum {
    LOG_BITS = 24,    /* of a logarithm's fraction */
    CHANCE_BITS = 62, /* of a probability */
    HALVINGS = 20,
    /* A block of this many periods is as good as certain to be sampled. */
    CERTAIN_PERIODS = 32,
    /* For a block this many times smaller than the period, two terms of the series are enough. */
    SMALL_RATIO = 1024,
};

/* ln 2, times 2^32 */
#define LN_2 UINT64_C(2977044472)

/* SplitMix64 */
static uint64_t next_random(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);

    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* -log2(value / 2^64). Each squaring of the mantissa gives one bit of its logarithm. */
static uint64_t negative_log2(uint64_t value)
{
    int zeros = __builtin_clzll(value);
    uint64_t mantissa = (value << zeros) >> 32, fraction = 0;

    for (int bit = 0; bit < LOG_BITS; bit++) {
        mantissa = (mantissa * mantissa) >> 31;

        uint64_t carry = mantissa >> 32;
        fraction = fraction << 1 | carry;
        mantissa >>= carry;
    }
    return (((uint64_t)zeros + 1) << LOG_BITS) - fraction;
}

uint64_t poisson_gap(uint64_t *random, uint64_t period)
{
    uint64_t periods = (negative_log2(next_random(random) | 1) * LN_2) >> 32;
    wide gap = ((wide)periods * period) >> LOG_BITS;

    return (uint64_t)MIN_OF(gap, (wide)INT64_MAX) + 1;
}

uint64_t poisson_weight(uint64_t size, uint64_t period)
{
    if (size / CERTAIN_PERIODS >= period)
        return size;
    if (size <= period / SMALL_RATIO)
        return period + size / 2;

    /* The chance is 1 - exp(-size / period). For a tiny piece of the block that is size / period,
     * and a piece twice as large is sampled if either half is. */
    wide chance = ((wide)size << (CHANCE_BITS - HALVINGS)) / period;
    for (int step = 0; step < HALVINGS; step++)
        chance = 2 * chance - ((chance * chance) >> CHANCE_BITS);
    return (uint64_t)(((wide)size << CHANCE_BITS) / chance);
}
