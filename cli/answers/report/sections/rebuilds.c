/* Why an incremental build ran its steps, and what a change to each file would cost. */
#include "cli/answers/rebuild/costly_files.h"
#include "cli/answers/rebuild/why_answer.h"
#include "cli/answers/report/sections.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>

enum {
    MOST_FILES = 1000, /* unless print has room for more */
};

struct file_table {
    const struct build *build;
    struct costly_file files[];
};

void section_causes(struct answer *answer, struct report *report)
{
    if (report_leading_cause(report))
        answer_add_table(answer, why_table(answer, &report->causes));
}

static void fill_file(struct row *row, void *context, size_t index)
{
    const struct file_table *table = context;
    const struct costly_file *file = &table->files[index];

    row_add(row, "cpu_s", "CPU", value_duration(file->cpu_us));
    row_add(row, "step_count", "steps", value_count(file->step_count));
    row_add(row, "readers", "readers", value_count(file->readers));
    row_add(row, "path", NULL, value_text(file->path));
    row_add(row, NULL, "file", value_text(project_file_shown(table->build, file->path)));
    row->subject = (struct subject){SUBJECT_FILE, .name = file->path};
}

void section_costly_files(struct answer *answer, struct report *report)
{
    struct recipes *recipes = &report->causes.recipes;
    struct costly_files files = {0};

    if (recipes->list.count > 0) {
        if (!recipes->maker)
            recipes_add_feeds(recipes);
        files = costly_files_find(recipes);
    }

    size_t count = MIN_OF(files.count, MAX_OF(answer->row_limit, MOST_FILES));
    struct file_table *kept =
        pool_alloc(&answer->pool, 1, sizeof *kept + count * sizeof *kept->files);
    struct table table = {.key = "costly_files",
                          .title = "Costly files",
                          .note = "What a change to each would make run again, of the steps in "
                                  "this trace. Click one for its readers.",
                          .sorted_by = "CPU",
                          .count = count,
                          .fill = fill_file,
                          .context = kept,
                          .left_out = files.count - count};

    kept->build = report->build;
    for (size_t i = 0; i < count; i++)
        kept->files[i] = files.items[i];
    free(files.items);
    /* An incremental build has only some of the steps. */
    if (report_leading_cause(report))
        answer_add_table_for(answer, FOR_SCRIPTS, table);
    else
        answer_add_table(answer, table);
}
