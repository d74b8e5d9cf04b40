#include "cli/answers/metric.h"

#include <stdlib.h>

const struct metric_names metric_names[METRIC_COUNT] = {
    [METRIC_CPU] = {"cpu", "CPU", "CPU time", "CPU time", "Total CPU time"},
    [METRIC_WALL] = {"wall", "wall", "wall time", "Wall time", "Total wall time"},
    [METRIC_MEMORY] = {"memory", "memory", "peak memory", "Peak memory", "Peak memory"},
};

int64_t metric_total(enum metric metric, const struct totals *totals)
{
    const int64_t values[METRIC_COUNT] = {totals->cpu_us, totals->wall_us,
                                          totals->peak_memory_bytes};

    return values[metric];
}

struct amount metric_text(enum metric metric, int64_t amount)
{
    return metric == METRIC_MEMORY ? units_size(amount) : units_duration(amount);
}

struct value metric_value(enum metric metric, int64_t amount)
{
    return metric == METRIC_MEMORY ? value_bytes(amount) : value_duration(amount);
}

void metric_add_change(struct row *row, enum metric metric, int64_t before, int64_t after)
{
    struct value size = metric_value(metric, llabs(after - before));
    struct value difference = {size.type, .number = after - before};
    struct buffer *text = row_scratch(row);

    buffer_add_char(text, after < before ? '-' : '+');
    value_add_text(text, &size);
    if (before > 0 && after > 0)
        buffer_printf(text, " (%+.0f%%)", 100 * (double)(after - before) / (double)before);
    row_add(row, metric == METRIC_MEMORY ? "change_bytes" : "change_s", "Change",
            value_shown_as(difference, before < 0 || after < 0 ? "?" : buffer_text(text)));
}
