#include "cli/answers/answer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FOR_ALL = FOR_SCRIPTS | FOR_PRINT | FOR_PAGE
};

struct facts {
    facts_filler *fill;
    void *context;
};

static void fill_facts(struct row *row, void *context, size_t index)
{
    const struct facts *facts = context;

    (void)index;
    facts->fill(row, facts->context);
}

void answer_add_facts(struct answer *answer, facts_filler *fill, void *context)
{
    struct facts *facts = pool_alloc(&answer->pool, 1, sizeof *facts);

    *facts = (struct facts){fill, context};
    *ARRAY_PUSH(&answer->blocks) = (struct block){
        BLOCK_FACTS, FOR_ALL, .table = {.count = 1, .fill = fill_facts, .context = facts}};
}

void answer_add_table(struct answer *answer, struct table table)
{
    answer_add_table_for(answer, FOR_SCRIPTS | FOR_PAGE, table);
    answer_add_table_for(answer, FOR_PRINT, table_cut(table, answer->row_limit));
}

void answer_add_table_for(struct answer *answer, unsigned audiences, struct table table)
{
    if (table.count == 0)
        audiences &= FOR_SCRIPTS;
    if (!table.key)
        audiences &= FOR_PRINT | FOR_PAGE;
    *ARRAY_PUSH(&answer->blocks) = (struct block){BLOCK_TABLE, audiences, .table = table};
}

void answer_add_findings(struct answer *answer, const struct findings *findings,
                         struct table for_scripts, size_t printed, const char *if_none)
{
    *ARRAY_PUSH(&answer->blocks) =
        (struct block){BLOCK_FINDINGS, FOR_ALL, for_scripts, findings, printed, .text = if_none};
}

void answer_add_caveats(struct answer *answer, struct caveats caveats)
{
    *ARRAY_PUSH(&answer->blocks) = (struct block){
        BLOCK_CAVEATS, caveats.key ? FOR_ALL : FOR_PRINT | FOR_PAGE, .caveats = caveats};
}

void answer_add_plot(struct answer *answer, struct plot plot)
{
    *ARRAY_PUSH(&answer->blocks) = (struct block){BLOCK_PLOT, FOR_PRINT, .plot = plot};
}

void answer_add_words(struct answer *answer, enum block_type type, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *text = pool_vprintf(&answer->pool, format, args);
    va_end(args);
    *ARRAY_PUSH(&answer->blocks) = (struct block){
        type, type == BLOCK_PARAGRAPH ? FOR_PRINT | FOR_PAGE : FOR_PRINT, .text = text};
}

void answer_free(struct answer *answer)
{
    free(answer->blocks.items);
    pool_free(&answer->pool);
}

struct table table_cut(struct table table, size_t rows)
{
    rows = MIN_OF(rows, table.count);
    table.left_out += table.count - rows;
    table.count = rows;
    return table;
}

struct table answer_excerpt(struct answer *answer, struct table table, size_t first_rows,
                            struct ranking *ranking)
{
    bool *is_ranked = mem_alloc(table.count, sizeof *is_ranked);
    size_t count = 0;

    ranking_finish(ranking);
    for (size_t i = 0; i < ranking->top.count; i++)
        is_ranked[ranking->top.items[i].index] = true;

    size_t *picked = pool_alloc(&answer->pool, MIN_OF(first_rows, table.count) + ranking->top.count,
                                sizeof *picked);
    for (size_t i = 0; i < table.count; i++)
        if (i < first_rows || is_ranked[i])
            picked[count++] = i;
    free(is_ranked);
    ranking_free(ranking);
    table.picked = picked;
    return table_cut(table, count);
}

void table_fill_row(const struct table *table, size_t position, struct row *row)
{
    row->subject = (struct subject){0};
    table->fill(row, table->context, table->picked ? table->picked[position] : position);
}
