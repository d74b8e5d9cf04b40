/* heap_poisson: the arithmetic of sampling each byte with the same chance.
 *
 * It is all in integers, so it needs no libm and leaves the host's floating-point flags alone. */
#pragma once

#include "shared/base/common.h"

/* Draws the bytes up to and including the next sampled one. `random` is any seed, and moves on. */
uint64_t poisson_gap(uint64_t *random, uint64_t period);
/* The bytes that a sampled block stands for: its size over its chance of being sampled. */
uint64_t poisson_weight(uint64_t size, uint64_t period);
