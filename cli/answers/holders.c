#include "cli/answers/holders.h"

#include "cli/answers/holdings.h"

#include <stdlib.h>

/* A program gets a new point only when it has changed by a tenth, or by 1 MiB. */
#define LAG_SHARE 8
#define LAG_BYTES_EACH MIB

struct tally {
    struct holder holder;
    int64_t largest_bytes;
};

static int largest_first(const void *left, const void *right)
{
    const struct holder *a = &((const struct tally *)left)->holder;
    const struct holder *b = &((const struct tally *)right)->holder;

    return a->rss_bytes != b->rss_bytes ? COMPARE(b->rss_bytes, a->rss_bytes)
                                        : COMPARE(a->program, b->program);
}

static size_t group_by_step(const struct holdings *holdings, const struct steps *steps,
                            struct holder *out, size_t capacity)
{
    ARRAY(struct tally) tallies = {0};
    struct map by_step = {0};

    for (size_t i = 0; i < holdings->list.count; i++) {
        const struct holding *holding = &holdings->list.items[i];
        int64_t bytes = holding->data_bytes + holding->code_bytes;
        uint32_t step = steps->of_program[holding->program];
        uint32_t index = step == NO_STEP ? MAP_ABSENT : map_get(&by_step, step);
        if (index >= tallies.count) {
            index = (uint32_t)tallies.count;
            ARRAY_PUSH(&tallies)->holder.step = step;
            map_put(&by_step, step, index);
        }

        struct tally *tally = &tallies.items[index];
        tally->holder.rss_bytes += bytes;
        tally->holder.code_bytes += holding->code_bytes;
        if (bytes > tally->largest_bytes || tally->largest_bytes == 0) {
            tally->largest_bytes = bytes;
            tally->holder.program = holding->program;
        }
    }
    mem_sort(tallies.items, tallies.count, sizeof *tallies.items, largest_first);

    size_t count = MIN_OF(tallies.count, capacity);
    for (size_t i = 0; i < count; i++)
        out[i] = tallies.items[i].holder;
    free(tallies.items);
    map_free(&by_step);
    return count;
}

size_t holders_at(const struct build *build, const struct steps *steps, uint32_t host,
                  int64_t time_us, struct holder *out, size_t capacity)
{
    struct holdings holdings = holdings_at(build, host, time_us);
    size_t count = group_by_step(&holdings, steps, out, capacity);

    holdings_free(&holdings);
    return count;
}

/* The sampled total is exact, and the points lag behind it. So they are scaled to it, unless they
 * fall shorter than their lag explains. */
static void fit_to_peak(struct holdings *holdings, int64_t peak_bytes)
{
    int64_t lag_bytes = peak_bytes / LAG_SHARE + (int64_t)holdings->list.count * LAG_BYTES_EACH;
    int64_t before_bytes = 0, given_bytes = 0;

    if (holdings->total_bytes <= 0 || holdings->total_bytes < peak_bytes - lag_bytes)
        return;
    for (size_t i = 0; i < holdings->list.count; i++) {
        struct holding *holding = &holdings->list.items[i];

        before_bytes += holding->data_bytes + holding->code_bytes;

        double fraction = (double)before_bytes / (double)holdings->total_bytes;
        int64_t bytes = (int64_t)(fraction * (double)peak_bytes) - given_bytes;
        holding->code_bytes = MIN_OF(holding->code_bytes, bytes);
        holding->data_bytes = bytes - holding->code_bytes;
        given_bytes += bytes;
    }
}

size_t holders_at_peak(const struct build *build, const struct steps *steps,
                       const struct totals *totals, struct holder *out, size_t capacity)
{
    struct holdings holdings =
        totals->peak_memory_program == NO_PROGRAM
            ? holdings_at(build, totals->peak_memory_host, totals->peak_memory_at_us)
            : holdings_at_peak_of(build, totals->peak_memory_program);

    fit_to_peak(&holdings, totals->peak_memory_bytes);

    size_t count = group_by_step(&holdings, steps, out, capacity);
    holdings_free(&holdings);
    return count;
}
