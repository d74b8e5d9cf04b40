#include "cli/answers/machine_load.h"

#include "shared/merge/invocations.h"
#include "shared/model/counter_names.h"

#define LEAST_ATTRIBUTED 0.8

double machine_load_mean(const struct build *build, const char *name, double most)
{
    const struct counter *counter = build_find_counter(build, name);
    int64_t before_us = 0,
            end_us = MAX_OF(invocations_active_us(build, ALL_HOSTS, build->end_us), 1);
    double sum = 0;

    for (size_t i = 0; counter && i < counter->points.count; i++) {
        const struct counter_point *point = &counter->points.items[i];
        int64_t at_us = invocations_active_us(build, ALL_HOSTS, point->time_us);
        int64_t until_us = MAX_OF(before_us, MIN_OF(at_us, end_us));

        sum += MAX_OF(MIN_OF(point->value, most), 0) * (double)(until_us - before_us);
        before_us = until_us;
    }
    return sum / (double)end_us;
}

double machine_load_percent(const struct build *build)
{
    return machine_load_mean(build, COUNTER_CPU_USER, 100) +
           machine_load_mean(build, COUNTER_CPU_SYSTEM, 100) +
           machine_load_mean(build, COUNTER_CPU_KVM_GUEST, 100);
}

bool machine_load_hides_build(const struct build *build)
{
    return build->cpu_attributed >= 0 && build->cpu_attributed < LEAST_ATTRIBUTED;
}
