#include "cli/answers/common_keys.h"

#include "cli/answers/command_line.h"

void row_add_totals(struct row *row, const struct totals *totals)
{
    row_add(row, "wall_s", NULL, value_duration(totals->wall_us));
    if (totals->is_merged)
        row_add(row, "active_s", NULL, value_duration(totals->active_us));
    row_add(row, "cpu_s", NULL, value_duration(totals->cpu_us));
    if (totals->cpu_us >= 0)
        row_add(row, "parallelism", NULL, value_ratio(totals->parallelism));
    row_add(row, "peak_memory_bytes", NULL, value_bytes(totals->peak_memory_bytes));
    if (totals->cpu_us >= 0)
        row_add(row, "partial", NULL, value_flag(totals->is_partial));
}

void row_add_command(struct row *row, const struct program *program)
{
    struct buffer *command = row_scratch(row);

    command_line_add(command, program);
    row_add(row, "command", NULL, value_text(buffer_text(command)));
    row_add(row, "cwd", NULL, value_text(program->cwd));
}

void row_add_ending(struct row *row, enum ending ending, int status)
{
    if (ending == ENDING_EXIT || ending == ENDING_SIGNAL)
        row_add(row, ending == ENDING_EXIT ? "exit_code" : "signal", NULL, value_count(status));
}

void row_add_invocation(struct row *row, const struct build *build, size_t invocation)
{
    if (build->invocations.count == 0)
        return;

    const char *host = build->invocations.items[invocation].own.host.name;
    row_add(row, "invocation", NULL, value_count((int64_t)invocation + 1));
    row_add(row, "host", NULL, value_text(*host ? host : NULL));
}

void row_add_step(struct row *row, const struct build *build, const struct step *step,
                  const char *key)
{
    const struct program *first = &build->programs.items[step->first];

    row_add(row, "id", NULL, value_count((int64_t)step->first + 1));
    row_add(row, "key", NULL, value_text(key));
    row_add(row, "name", NULL, value_text(step->name));
    row_add_command(row, &build->programs.items[step->command]);
    row_add(row, "start_s", NULL, value_instant(step->start_us));
    row_add(row, "wall_s", NULL, value_duration(step_wall_us(step)));
    row_add(row, "cpu_s", NULL, value_duration(step->cpu_us));
    row_add(row, "max_rss_bytes", NULL, value_bytes(step->max_rss_bytes));
    row_add_ending(row, step->ending, step->status);
    row_add_invocation(row, build, first->invocation);
}
