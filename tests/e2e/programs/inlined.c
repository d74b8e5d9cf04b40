/* Spends its time two inlined calls deep, in a function that only the full symbol table names. */
#include <stdlib.h>

static volatile unsigned long state;

static inline __attribute__((always_inline)) void innermost(unsigned long step)
{
    state = state * 31 + step;
}

static inline __attribute__((always_inline)) void middle(unsigned long steps)
{
    for (unsigned long step = 0; step < steps; step++)
        innermost(step);
}

__attribute__((noinline)) void exported(unsigned long steps);

void exported(unsigned long steps)
{
    state ^= steps;
}

static __attribute__((noinline)) void outer(unsigned long steps)
{
    middle(steps);
    exported(steps);
}

int main(int argc, char **argv)
{
    outer(argc > 1 ? strtoul(argv[1], NULL, 10) : 0);
    return 0;
}
