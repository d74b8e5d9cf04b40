#include "shared/model/counter.h"

#include <string.h>

/* An event is at most about 145 bytes, so 65 full counters stay under 20 MB. */
enum {
    MAX_POINTS = 2048,
    POINTS_AFTER_THINNING = MAX_POINTS * 7 / 8,
};

/* The first and last points stay too: they say when the counter began, and what holds now. */
void counter_keep_extremes(struct counter *counter, int64_t bucket_us)
{
    if (counter->points.count < 2)
        return;

    struct counter_point *points = counter->points.items;
    size_t last = counter->points.count - 1;
    size_t kept = 1;

    for (size_t next = 1; next < last;) {
        int64_t bucket = points[next].time_us / bucket_us;
        size_t low = next;
        size_t high = next;

        for (; next < last && points[next].time_us / bucket_us == bucket; next++) {
            if (points[next].value < points[low].value)
                low = next;
            if (points[next].value > points[high].value)
                high = next;
        }
        points[kept++] = points[MIN_OF(low, high)];
        if (low != high)
            points[kept++] = points[MAX_OF(low, high)];
    }
    points[kept++] = points[last];
    counter->points.count = kept;
}

static void make_room(struct counter *counter)
{
    const struct counter_point *points = counter->points.items;

    if (counter->bucket_us == 0) {
        int64_t span_us = points[counter->points.count - 1].time_us - points[0].time_us;

        counter->bucket_us = MAX_OF(span_us / (MAX_POINTS / 2), 1);
    }
    /* Doubling joins whole buckets, so the extremes of the old ones are all that is needed. */
    for (;;) {
        counter_keep_extremes(counter, counter->bucket_us);
        if (counter->points.count <= POINTS_AFTER_THINNING)
            return;
        counter->bucket_us =
            counter->bucket_us > INT64_MAX / 2 ? INT64_MAX : 2 * counter->bucket_us;
    }
}

void counter_add(struct counter *counter, int64_t time_us, double value)
{
    size_t count = counter->points.count;
    int64_t earliest_us = count > 0 ? counter->points.items[count - 1].time_us : 0;

    if (count >= MAX_POINTS)
        make_room(counter);
    *ARRAY_PUSH(&counter->points) = (struct counter_point){MAX_OF(time_us, earliest_us), value};
}

double counter_at(const struct counter *counter, int64_t time_us, double otherwise)
{
    size_t low = 0;
    size_t high = counter ? counter->points.count : 0;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (counter->points.items[middle].time_us <= time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? counter->points.items[low - 1].value : otherwise;
}

const struct counter_point *counter_peak(const struct counter *counter)
{
    const struct counter_point *peak = NULL;

    for (size_t i = 0; counter && i < counter->points.count; i++)
        if (!peak || counter->points.items[i].value > peak->value)
            peak = &counter->points.items[i];
    return peak;
}

bool counter_is_builds_own(const struct counter *counter)
{
    return strncmp(counter->kind.name, "build.", strlen("build.")) == 0;
}
