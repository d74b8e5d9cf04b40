#include "shared/graph/occupancy.h"

#include "shared/base/heap.h"

#include <stdlib.h>

static void add_change(struct occupancy *occupancy, int64_t time_us, uint32_t step, size_t running)
{
    size_t count = occupancy->stretches.count;
    struct stretch last = count > 0 ? occupancy->stretches.items[count - 1] : (struct stretch){0};
    /* With XOR, a step's end cancels its start. */
    struct stretch now = {MAX_OF(time_us, last.start_us), last.weighted_us, (uint32_t)running,
                          last.only ^ step};

    if (last.running > 0)
        now.weighted_us += (double)(now.start_us - last.start_us) / last.running;
    if (count > 0 && now.start_us == last.start_us)
        occupancy->stretches.count--; /* of changes at one instant, only the outcome counts */
    else
        occupancy->most_running = MAX_OF(occupancy->most_running, last.running);
    *ARRAY_PUSH(&occupancy->stretches) = now;
}

static void end_steps(struct occupancy *occupancy, struct heap *running, int64_t until_us)
{
    while (heap_has_up_to(running, until_us)) {
        struct heap_item ended = heap_pop(running);

        add_change(occupancy, ended.key, ended.value, running->nodes.count);
    }
}

static void begin_span(struct occupancy *occupancy, struct heap *running, struct own_span span)
{
    end_steps(occupancy, running, span.start_us);
    heap_push(running, span.end_us, span.step);
    add_change(occupancy, span.start_us, span.step, running->nodes.count);
}

void occupancy_find(const struct steps *steps, struct occupancy *occupancy)
{
    struct heap running = {0}; /* by end */
    size_t next = 0;           /* of the drivers' spans */

    *occupancy = (struct occupancy){0};
    for (uint32_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];

        if (step->wraps_scheduler || step->drives || step->end_us <= step->start_us)
            continue;
        while (next < steps->own_spans.count &&
               steps->own_spans.items[next].start_us <= step->start_us)
            begin_span(occupancy, &running, steps->own_spans.items[next++]);
        begin_span(occupancy, &running, (struct own_span){step->start_us, step->end_us, i});
    }
    while (next < steps->own_spans.count)
        begin_span(occupancy, &running, steps->own_spans.items[next++]);
    end_steps(occupancy, &running, INT64_MAX);
    heap_free(&running);
}

static size_t count_begun(const struct occupancy *occupancy, int64_t time_us)
{
    size_t low = 0, high = occupancy->stretches.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (occupancy->stretches.items[middle].start_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t occupancy_at(const struct occupancy *occupancy, int64_t time_us)
{
    size_t begun = count_begun(occupancy, time_us);

    return begun > 0 ? occupancy->stretches.items[begun - 1].running : 0;
}

int64_t occupancy_weighted_us(const struct occupancy *occupancy, int64_t time_us)
{
    size_t begun = count_begun(occupancy, time_us);

    return begun > 0 ? (int64_t)occupancy->stretches.items[begun - 1].weighted_us : 0;
}

int64_t occupancy_below_us(const struct occupancy *occupancy, uint32_t limit, int64_t from_us,
                           int64_t to_us)
{
    const struct stretch *stretches = occupancy->stretches.items;
    int64_t total_us = 0;

    for (size_t next = count_begun(occupancy, from_us); from_us < to_us; next++) {
        int64_t until_us =
            next < occupancy->stretches.count ? MIN_OF(stretches[next].start_us, to_us) : to_us;

        if ((next > 0 ? stretches[next - 1].running : 0) < limit)
            total_us += until_us - from_us;
        from_us = until_us;
    }
    return total_us;
}

void occupancy_free(struct occupancy *occupancy)
{
    free(occupancy->stretches.items);
}
