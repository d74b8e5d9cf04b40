#include "preload/probe/repeats.h"

#include "shared/signal_safe/sys.h"

enum {
    FEW_SLOTS = 48, /* all that most programs need, and no page more for them to touch */
    PAGE_SLOTS = 512,
    GROWTH = 4, /* the many are used from their start, which keeps a compile to a few pages */
    MANY_SLOTS = 128 * 1024,
    SLOTS_TRIED = 8,
};

enum outcome {
    FOUND,
    ADDED,
    NO_ROOM,
};

static uint64_t few[FEW_SLOTS];
static uint64_t *many;

/* Threads that race for a slot may lose a key, but never find one that was not given. */
static enum outcome find_or_add(uint64_t *slots, size_t count, uint64_t key)
{
    for (size_t i = 0; i < SLOTS_TRIED; i++) {
        uint64_t *slot = &slots[(key / 2 + i) % count];
        uint64_t held = __atomic_load_n(slot, __ATOMIC_RELAXED);

        if (held == key)
            return FOUND;
        if (held == 0) {
            __atomic_store_n(slot, key, __ATOMIC_RELAXED);
            return ADDED;
        }
    }
    return NO_ROOM;
}

static uint64_t *many_slots(void)
{
    uint64_t *known = __atomic_load_n(&many, __ATOMIC_ACQUIRE);
    uint64_t *mapped = known ? NULL : sys_map(MANY_SLOTS * sizeof *many);

    if (!mapped)
        return known;
    if (__atomic_compare_exchange_n(&many, &known, mapped, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return mapped;
    SYS(munmap, mapped, MANY_SLOTS * sizeof *many);
    return known;
}

bool repeats_check(uint64_t key)
{
    key |= 1; /* 0 is a free slot */

    enum outcome outcome = find_or_add(few, FEW_SLOTS, key);
    uint64_t *slots = outcome == NO_ROOM ? many_slots() : NULL;
    for (size_t count = PAGE_SLOTS; slots && outcome == NO_ROOM && count <= MANY_SLOTS;
         count *= GROWTH)
        outcome = find_or_add(slots, count, key);
    if (slots && outcome == NO_ROOM)
        __atomic_store_n(&slots[key / 2 % MANY_SLOTS], key, __ATOMIC_RELAXED);
    return outcome == FOUND;
}
