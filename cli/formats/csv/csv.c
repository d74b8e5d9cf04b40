#include "cli/formats/csv/csv.h"

#include "cli/answers/command_line.h"
#include "cli/formats/csv/cell.h"

#include <inttypes.h>
#include <time.h>

/* Users append to tables with this header: a new column goes last. */
#define HEADER                                                                               \
    "build_id,build_start,host,repository,commit,branch,job,step_id,key,name,program,start," \
    "start_s,wall_s,cpu_s,weighted_s,nested_s,max_rss_bytes,ending,exit_code,signal,"        \
    "critical_path,gain_s,cwd,command,own_key\r\n"

/* Each of these adds a cell and a comma. A negative value is unmeasured, and its cell empty. */

static void put_text(struct buffer *row, const char *text)
{
    csv_cell_add(row, text);
    buffer_add_char(row, ',');
}

static void put_integer(struct buffer *row, int64_t value)
{
    if (value >= 0)
        buffer_printf(row, "%" PRId64, value);
    buffer_add_char(row, ',');
}

static void put_seconds(struct buffer *row, int64_t us)
{
    if (us >= 0)
        buffer_printf(row, "%" PRId64 ".%06" PRId64, us / US_PER_S, us % US_PER_S);
    buffer_add_char(row, ',');
}

static void put_time(struct buffer *row, const struct build *build, int64_t time_us)
{
    int64_t epoch_us = build->start_time_ns / NS_PER_US + time_us;
    time_t seconds = (time_t)(epoch_us / US_PER_S);
    struct tm parts;
    char text[32];

    if (build->start_time_ns > 0 && gmtime_r(&seconds, &parts) &&
        strftime(text, sizeof text, "%FT%T", &parts) > 0)
        buffer_printf(row, "%s.%06" PRId64 "Z", text, epoch_us % US_PER_S);
    buffer_add_char(row, ',');
}

static void put_invocation(struct buffer *row, const struct exported_invocation *invocation)
{
    static const char *const keys[] = {"repository", "commit", "branch", "job"};

    buffer_printf(row, "%s,", invocation->shown_id);
    put_time(row, invocation->own, 0);
    put_text(row, invocation->own->host.name);
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        put_text(row, build_find_metadata(invocation->own, keys[i]));
}

static void put_command(struct buffer *row, const struct program *program)
{
    struct buffer command = {0};

    command_line_add(&command, program);
    put_text(row, buffer_text(&command));
    buffer_free(&command);
}

static void put_step(struct buffer *row, const struct exported_build *exported, size_t index)
{
    const struct build *build = exported->build;
    const struct step *step = &exported->graph.steps.items[index];
    const struct exported_step *entry = &exported->steps[index];
    const struct exported_invocation *invocation =
        &exported->invocations[build->programs.items[step->first].invocation];

    put_invocation(row, invocation);
    put_integer(row, (int64_t)step->first + 1);
    put_text(row, exported->graph.keys.keys[index]);
    put_text(row, step->name);
    put_text(row, entry->tool);
    put_time(row, invocation->own, step->start_us - invocation->start_us);
    put_seconds(row, step->start_us - invocation->start_us);
    put_seconds(row, step_wall_us(step));
    put_seconds(row, entry->cpu_us);
    put_seconds(row, step->weighted_us);
    put_seconds(row, step->nested_us);
    put_integer(row, step->max_rss_bytes);
    buffer_printf(row, "%s,", ending_word(step->ending));
    put_integer(row, step->ending == ENDING_EXIT ? step->status : UNMEASURED);
    put_integer(row, step->ending == ENDING_SIGNAL ? step->status : UNMEASURED);
    put_integer(row, entry->gain_us >= 0);
    put_seconds(row, entry->gain_us);
    put_text(row, build->programs.items[step->first].cwd);
    put_command(row, &build->programs.items[step->first]);
    csv_cell_add(row, entry->own_key);
    buffer_add(row, "\r\n");
}

void csv_write(struct file_writer *out, const struct exported_build *exported, bool with_header)
{
    struct buffer row = {0};

    if (with_header)
        file_writer_add(out, HEADER);
    for (size_t i = 0; i < exported->graph.steps.count && !file_writer_failed(out); i++) {
        buffer_truncate(&row, 0);
        put_step(&row, exported, i);
        file_writer_append(out, row.data, row.size);
    }
    buffer_free(&row);
}
