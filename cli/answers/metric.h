/* metric: the three totals by which builds are compared. */
#pragma once

#include "cli/answers/row.h"
#include "cli/answers/totals.h"
#include "shared/base/units.h"

enum metric {
    METRIC_CPU,
    METRIC_WALL,
    METRIC_MEMORY,
    METRIC_COUNT,
};

struct metric_names {
    const char *key;   /* in JSON, and for --metric */
    const char *brief; /* in a cell */
    const char *words; /* inside a sentence */
    const char *title; /* at the start of one */
    const char *total; /* likewise, where steps are named too */
};

extern const struct metric_names metric_names[METRIC_COUNT];

/* May be UNMEASURED. */
int64_t metric_total(enum metric metric, const struct totals *totals);
/* `amount` is in microseconds or bytes. */
struct value metric_value(enum metric metric, int64_t amount);
struct amount metric_text(enum metric metric, int64_t amount);
/* People see "+1.2s (+40%)". */
void metric_add_change(struct row *row, enum metric metric, int64_t before, int64_t after);
