/* Where the CPU time is that no step holds. */
#include "cli/answers/report/sections.h"

enum {
    NOTABLE_PERCENT = 5,
    NOTABLE_US = 100 * US_PER_MS,
    MOST_NAMED = 3,
};

static void fill_scheduler(struct row *row, void *context, size_t index)
{
    const struct program_total *program = &((const struct report *)context)->programs.items[index];

    row_add(row, "name", NULL, value_text(program->name));
    row_add(row, "cpu_s", NULL, value_duration(program->scheduling_us));
}

static void add_sentence(struct answer *answer, const struct report *report, struct table table,
                         int64_t total_us)
{
    struct buffer names = {0};

    for (size_t i = 0; i < MIN_OF(table.count, MOST_NAMED); i++) {
        const struct program_total *program = &report->programs.items[table.picked[i]];

        buffer_printf(&names, "%s%s %s", i > 0 ? ", " : "", program->name,
                      units_duration(program->scheduling_us).text);
    }
    answer_add_words(answer, BLOCK_PARAGRAPH,
                     "%s of CPU time (%s) is in no step, but in the programs that ran them: %s%s.",
                     units_duration(total_us).text,
                     units_share(total_us, report->totals.cpu_us).text, buffer_text(&names),
                     table.count > MOST_NAMED ? " and others" : "");
    buffer_free(&names);
}

void section_schedulers(struct answer *answer, struct report *report)
{
    struct ranking ranking = {.limit = report->programs.count};
    int64_t total_us = 0;

    for (size_t i = 0; i < report->programs.count; i++) {
        int64_t cpu_us = report->programs.items[i].scheduling_us;

        total_us += cpu_us;
        if (cpu_us > 0)
            ranking_offer(&ranking, i, cpu_us);
    }
    ranking_finish(&ranking);

    size_t *picked = pool_alloc(&answer->pool, ranking.top.count, sizeof *picked);
    struct table table = {.key = "schedulers",
                          .count = ranking.top.count,
                          .fill = fill_scheduler,
                          .context = report,
                          .picked = picked};
    for (size_t i = 0; i < ranking.top.count; i++)
        picked[i] = ranking.top.items[i].index;
    ranking_free(&ranking);
    answer_add_table_for(answer, FOR_SCRIPTS, table);
    if (total_us >= NOTABLE_US && total_us > report->totals.cpu_us / 100 * NOTABLE_PERCENT)
        add_sentence(answer, report, table, total_us);
}
