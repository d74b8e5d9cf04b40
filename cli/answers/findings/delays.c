#include "cli/answers/findings/delays.h"

#define STEP_IO_BYTES (64 * KIB)

static void add_delay(struct delay *delay, const struct steps *steps, uint32_t step, int64_t us)
{
    us = step_weigh_us(&steps->items[step], MAX_OF(us, 0));
    delay->total_us += us;
    if (us > delay->worst_us) {
        delay->worst_us = us;
        delay->worst = step;
    }
}

struct delays delays_measure(const struct finding_context *context)
{
    const struct steps *steps = context->steps;
    struct delays delays = {0};

    for (uint32_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        int64_t queued_us = MAX_OF(step->cpu_wait_us, 0);
        int64_t off_cpu_us = step_wall_us(step) - step->cpu_us;
        double read_bytes = 0, write_bytes = 0;

        for (uint32_t at = step->first; at != NO_PROGRAM; at = steps->next_program[at]) {
            const struct program *program = &context->build->programs.items[at];

            read_bytes += (double)MAX_OF(program->read_bytes, 0);
            write_bytes += (double)MAX_OF(program->write_bytes, 0);
            if (program_only_sleeps(program))
                off_cpu_us -= program->end_us - program->start_us;
        }
        delays.read_bytes += read_bytes;
        delays.write_bytes += write_bytes;
        add_delay(&delays.queued, steps, i, queued_us);
        add_delay(&delays.off_cpu, steps, i, off_cpu_us);
        add_delay(&delays.blocked, steps, i, off_cpu_us - queued_us);
        if (read_bytes + write_bytes >= STEP_IO_BYTES)
            add_delay(&delays.on_disk, steps, i, off_cpu_us - queued_us);
        delays.running_us += step_weigh_us(step, step->cpu_us);
        delays.runnable_us += (double)step->cpu_us + (double)queued_us;
    }
    return delays;
}

int64_t share_of_wall_us(const struct finding_context *context, double percent)
{
    return (int64_t)(MIN_OF(percent, 100) / 100 * (double)context->build->end_us);
}

struct finding *delays_add_finding(struct finding_context *context, const char *kind,
                                   const char *cause, const struct delay *delay, int64_t lost_us)
{
    return context_add(context, kind, delay->worst, lost_us,
                       "%s That cost about %s (%.0f%% of the build), and held up %s most.", cause,
                       units_duration(lost_us).text, context_percent(context, lost_us),
                       context->steps->items[delay->worst].name);
}
