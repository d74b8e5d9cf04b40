#include "cli/render/page/page_groups.h"

#include "cli/answers/diff/diff_causes.h"
#include "cli/answers/rebuild/cause_words.h"
#include "cli/answers/report/report.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>

enum {
    /* Each takes about three bytes. The project's own files go first. */
    MOST_READS = 3000000,
    /* Summed over causes, as each may have made every step run. */
    MOST_CAUSED_STEPS = 1000000,
};

struct read_file {
    uint32_t file;
    uint32_t first, count; /* in `readers` */
    bool is_own;
};

struct readings {
    const struct build *build;
    ARRAY(struct read_file) files;
    uint32_t *readers;
    bool is_whole;
};

struct cause_lists {
    struct report *report;
    uint32_t *changes_by_step;
};

/* `places` gets each file's index in the list plus one, or 0. */
static void choose_files(struct readings *readings, uint32_t *places)
{
    const struct build *build = readings->build;
    uint32_t *counts = mem_alloc(build->files.count, sizeof *counts), total = 0;

    for (size_t i = 0; i < build->programs.count; i++)
        FOR_EACH_READ (read, build, &build->programs.items[i])
            counts[read.file]++;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < build->files.count; i++) {
            if (counts[i] == 0 || build->files.items[i].is_cache ||
                project_file_is_own(build, 0, build->files.items[i].path) != (pass == 0))
                continue;
            if (counts[i] > MOST_READS - total) {
                readings->is_whole = false;
                continue;
            }
            *ARRAY_PUSH(&readings->files) = (struct read_file){i, total, 0, pass == 0};
            places[i] = (uint32_t)readings->files.count;
            total += counts[i];
        }
    }
    readings->readers = mem_alloc(total, sizeof *readings->readers);
    free(counts);
}

static struct readings readings_of(const struct build *build)
{
    struct readings readings = {build, .is_whole = true};
    uint32_t *places = mem_alloc(build->files.count, sizeof *places);

    choose_files(&readings, places);
    for (uint32_t i = 0; i < build->programs.count; i++) {
        FOR_EACH_READ (read, build, &build->programs.items[i]) {
            struct read_file *file =
                places[read.file] > 0 ? &readings.files.items[places[read.file] - 1] : NULL;

            if (file)
                readings.readers[file->first + file->count++] = i;
        }
    }
    free(places);
    return readings;
}

static void fill_file(struct row *row, void *context, size_t index)
{
    const struct readings *readings = context;
    const struct read_file *file = &readings->files.items[index];
    const uint32_t *readers = readings->readers + file->first;

    page_add_text(row, "path", readings->build->files.items[file->file].path);
    page_add_number(row, "isSource",
                    file->is_own && !readings->build->files.items[file->file].is_output);
    row_begin_list(row, "readerGaps");
    for (uint32_t i = 0; i < file->count; i++)
        row_add_item(row, value_count(readers[i] - (i > 0 ? readers[i - 1] : 0)));
    row_end(row);
}

static void fill_cause(struct row *row, void *context, size_t index)
{
    struct cause_lists *lists = context;
    struct causes *causes = &lists->report->causes;
    const struct cause *cause = &causes->list.items[index];

    cause_add_summary(row_scratch(row), causes, cause);
    page_add_text(row, "message", buffer_text(&row->scratch));
    page_add_number(row, "cpu", cause->cpu_us);
    row_begin_list(row, "steps");
    causes_follow(causes, cause);
    for (size_t i = 0; i < causes->reached.count; i++)
        for (uint32_t step = causes->recipes.list.items[causes->reached.items[i]].first_step;
             step != NO_STEP; step = causes->recipes.next_step[step])
            row_add_item(row, value_count(step));
    row_end(row);
}

static void fill_change(struct row *row, void *context, size_t index)
{
    const struct cause_lists *lists = context;
    const struct diff *diff = lists->report->since;
    const struct diff_cause *cause = &diff->causes.items[index];

    page_add_text(row, "message", cause->message);
    page_add_number(row, "cpu", cause->after_us - cause->before_us);
    row_begin_list(row, "steps");
    for (uint32_t i = 0; i < diff->new.steps.count; i++)
        if (lists->changes_by_step[i] == index)
            row_add_item(row, value_count(i));
    row_end(row);
}

void page_groups_write(struct page *page, struct report *report)
{
    struct readings readings = readings_of(report->build);
    struct cause_lists lists = {report, .changes_by_step =
                                            report->since ? report->since->cause_of_step : NULL};
    struct table causes = {.fill = fill_cause, .context = &lists};

    for (size_t steps = 0; report_leading_cause(report) &&
                           causes.count < report->causes.list.count && steps < MOST_CAUSED_STEPS;)
        steps += report->causes.list.items[causes.count++].step_count;
    page_write_table(
        page, "files",
        (struct table){.count = readings.files.count, .fill = fill_file, .context = &readings},
        FOR_SCRIPTS);
    json_write_integer(&page->writer, "hasAllReads", readings.is_whole && report->build->has_reads);
    page_write_table(page, "causes", causes, FOR_SCRIPTS);
    page_write_table(page, "changes",
                     (struct table){.count = report->since ? report->since->causes.count : 0,
                                    .fill = fill_change,
                                    .context = &lists},
                     FOR_SCRIPTS);
    free(readings.files.items);
    free(readings.readers);
}
