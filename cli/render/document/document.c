#include "cli/render/document/plot.h"
#include "cli/render/document/style.h"
#include "shared/base/text.h"

#include <stdlib.h>

static const char *printable(struct document *document, const char *text)
{
    struct buffer safe = {0};

    text_add_printable(&safe, text);

    const char *copy = pool_copy(&document->pool, buffer_text(&safe), safe.size);
    buffer_free(&safe);
    return copy;
}

static void start_passage(struct document *document, enum passage passage)
{
    if (document->passage != PASSAGE_NONE)
        document->style->write_passage(document);
    document->previous = document->passage;
    document->passage = passage;
    document->texts.count = 0;
    document->is_number.count = 0;
}

/* Items that follow each other form one list, and lines one passage. */
static void add_text(struct document *document, enum passage passage, const char *text)
{
    if (passage != document->passage || passage == PASSAGE_HEADING || passage == PASSAGE_PARAGRAPH)
        start_passage(document, passage);
    *ARRAY_PUSH(&document->texts) = printable(document, text);
}

static void put_heading(struct row *row, const char *heading, const struct value *value)
{
    struct document *document = row->renderer;

    add_text(document, PASSAGE_TABLE, heading);
    *ARRAY_PUSH(&document->is_number) = value->type != VALUE_TEXT;
}

static void put_cell(struct row *row, const char *heading, const struct value *value)
{
    struct buffer cell = {0};

    (void)heading;
    value_add_text(&cell, value);
    add_text(row->renderer, PASSAGE_TABLE, buffer_text(&cell));
    buffer_free(&cell);
}

static void add_table(struct document *document, const struct table *table)
{
    struct row row = {FOR_PRINT, .put = put_heading, .renderer = document};
    const char *heading = table->heading ? table->heading : table->title;

    if (!table->heading && table->title && table->left_out > 0)
        heading = pool_printf(&document->pool, "%s (%zu of %s)", heading, table->count,
                              units_count((int64_t)(table->count + table->left_out)).text);
    if (heading)
        add_text(document, PASSAGE_HEADING, heading);
    start_passage(document, PASSAGE_TABLE);
    table_fill_row(table, 0, &row);
    row.put = put_cell;
    for (size_t i = 0; i < table->count; i++)
        table_fill_row(table, i, &row);
    buffer_free(&row.scratch);
}

static void put_fact(struct row *row, const char *heading, const struct value *value)
{
    struct buffer *line = row->renderer;

    buffer_add(line, line->size > 0 ? FACT_SEPARATOR : "");
    value_add_text(line, value);
    buffer_printf(line, " %s", heading);
}

/* "4m12s wall time · 1,912 steps" */
static void add_facts(struct document *document, const struct table *facts)
{
    struct buffer line = {0};
    struct row row = {FOR_PRINT, .put = put_fact, .renderer = &line};

    table_fill_row(facts, 0, &row);
    if (line.size > 0)
        add_text(document, PASSAGE_PARAGRAPH, line.data);
    buffer_free(&row.scratch);
    buffer_free(&line);
}

void document_add_finding(struct buffer *out, const struct finding *finding)
{
    text_add_printable(out, finding->message);
    if (finding->advice && *finding->advice) {
        buffer_add_char(out, ' ');
        text_add_printable(out, finding->advice);
    }
}

static void add_findings(struct document *document, const struct findings *findings, size_t count,
                         const char *if_none)
{
    struct buffer text = {0};

    if (findings->list.count == 0 && if_none)
        add_text(document, PASSAGE_PARAGRAPH, if_none);
    for (size_t i = 0; i < count; i++) {
        buffer_truncate(&text, 0);
        document_add_finding(&text, &findings->list.items[i]);
        add_text(document, PASSAGE_LIST, buffer_text(&text));
    }
    buffer_free(&text);
}

static void add_caveats(struct document *document, const struct caveats *caveats)
{
    if (caveats->heading && caveats->count > 0)
        add_text(document, PASSAGE_HEADING, caveats->heading);
    for (size_t i = 0; i < caveats->count; i++)
        add_text(document, caveats->heading ? PASSAGE_LIST : PASSAGE_PARAGRAPH,
                 pool_printf(&document->pool, "%s%s%s", caveats->before ? caveats->before : "",
                             caveats->texts[i], caveats->after ? caveats->after : ""));
}

static void add_plot(struct document *document, const struct plot *plot)
{
    struct buffer text = {0};

    if (document->style == &document_as_html) {
        add_text(document, PASSAGE_HEADING, plot->title);
        start_passage(document, PASSAGE_NONE);
        plot_write_drawing(document->screen.out, plot);
        return;
    }
    buffer_add(&text, CHART_INDENT);
    plot_add_bars(&text, plot);
    buffer_printf(&text, "  %s", plot->title);
    add_text(document, PASSAGE_LINES, text.data);
    buffer_free(&text);
}

static void add_block(struct document *document, const struct block *block)
{
    bool is_text = document->style == &document_as_text;

    if (block->type == BLOCK_FACTS)
        add_facts(document, &block->table);
    else if (block->type == BLOCK_TABLE)
        add_table(document, &block->table);
    else if (block->type == BLOCK_FINDINGS)
        add_findings(document, block->findings, block->printed, block->text);
    else if (block->type == BLOCK_CAVEATS)
        add_caveats(document, &block->caveats);
    else if (block->type == BLOCK_PLOT)
        add_plot(document, &block->plot);
    else if (block->type == BLOCK_HEADING)
        add_text(document, PASSAGE_HEADING, block->text);
    else if (block->type == BLOCK_CHART || (block->type == BLOCK_CAPTION && is_text))
        add_text(document, PASSAGE_LINES,
                 pool_printf(&document->pool, CHART_INDENT "%s", block->text));
    else
        add_text(document, PASSAGE_PARAGRAPH, block->text);
}

void document_write(const struct screen *screen, enum format format, const struct answer *answer)
{
    struct document document = {
        .screen = *screen,
        .style = format == FORMAT_HTML       ? &document_as_html
                 : format == FORMAT_MARKDOWN ? &document_as_markdown
                                             : &document_as_text,
    };

    if (document.style->begin)
        document.style->begin(&document, printable(&document, answer->title));
    for (size_t i = 0; i < answer->blocks.count; i++)
        if (answer->blocks.items[i].audiences & FOR_PRINT)
            add_block(&document, &answer->blocks.items[i]);
    start_passage(&document, PASSAGE_NONE);
    if (document.style->end)
        document.style->end(&document);
    free((void *)document.texts.items);
    free(document.is_number.items);
    pool_free(&document.pool);
}
