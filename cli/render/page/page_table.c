#include "cli/render/page/page_table.h"

#include "shared/base/text.h"

#include <math.h>
#include <stdio.h>

/* The page's script spells these itself, which keeps the page small. */
static const char *const amount_names[VALUE_END + 1] = {
    [VALUE_DURATION] = "duration",
    [VALUE_INSTANT] = "instant",
    [VALUE_BYTES] = "bytes",
    [VALUE_COUNT] = "count",
};

void page_write_text(struct page *page, const char *key, const char *text)
{
    json_write_integer(&page->writer, key, pool_intern_index(&page->strings, text ? text : ""));
}

void page_write_strings(struct page *page)
{
    struct buffer printable = {0};

    json_begin_array(&page->writer, "strings");
    for (size_t i = 0; i < page->strings.interned.count; i++) {
        buffer_truncate(&printable, 0);
        text_add_printable_lines(&printable, page->strings.interned.items[i]);
        json_write_text(&page->writer, NULL, buffer_text(&printable));
    }
    json_end(&page->writer);
    buffer_free(&printable);
    pool_free(&page->strings);
}

static void put_column(struct row *row, const char *name, const struct value *value)
{
    struct page *page = row->renderer;

    if (!name)
        return;
    json_begin_object(&page->writer, NULL);
    json_write_text(&page->writer, "name", name);
    json_write_text(&page->writer, "type",
                    value->type == VALUE_TEXT ? "text" : amount_names[value->type]);
    json_end(&page->writer);
}

static void write_unformatted(struct page *page, const struct value *value)
{
    char digits[32];

    if (value->type == VALUE_TEXT) {
        page_write_text(page, NULL, value->text);
    } else if (value->type == VALUE_LIST) {
        json_begin_array(&page->writer, NULL);
    } else if (value->type == VALUE_END) {
        json_end(&page->writer);
    } else if (value->type == VALUE_REAL || value->type == VALUE_SHARE) {
        /* No chart can show more, and a long build has many points. */
        snprintf(digits, sizeof digits, "%.6g", isfinite(value->real) ? value->real : 0);
        json_write_raw(&page->writer, NULL, digits);
    } else {
        json_write_integer(&page->writer, NULL, value->number);
    }
}

/* A number that the script cannot spell is a pair: the number to sort by, and its text. */
static void put_cell(struct row *row, const char *name, const struct value *value)
{
    struct page *page = row->renderer;
    struct buffer text = {0};

    (void)name;
    if (row->audience == FOR_SCRIPTS || value->type == VALUE_TEXT ||
        (amount_names[value->type] && !value->text)) {
        write_unformatted(page, value);
        return;
    }
    value_add_text(&text, value);
    json_begin_array(&page->writer, NULL);
    write_unformatted(page, value);
    page_write_text(page, NULL, buffer_text(&text));
    json_end(&page->writer);
    buffer_free(&text);
}

static void write_subject(struct page *page, const struct subject *subject)
{
    json_write_integer(&page->writer, NULL, subject->kind);
    json_write_integer(&page->writer, NULL, subject->index);
    if (subject->has_failed || subject->name)
        json_write_integer(&page->writer, NULL, subject->has_failed);
    if (subject->name)
        page_write_text(page, NULL, subject->name);
}

void page_write_table(struct page *page, const char *key, struct table table,
                      enum audience audience)
{
    struct json_writer *writer = &page->writer;
    struct row row = {audience, .put = put_column, .renderer = page};

    json_begin_object(writer, key);
    json_write_text(writer, "key", table.key);
    json_write_text(writer, "title", table.title);
    json_write_text(writer, "note", table.note);
    json_write_text(writer, "sortedBy", table.sorted_by);
    json_begin_array(writer, "columns");
    if (table.count > 0)
        table_fill_row(&table, 0, &row);
    json_end(writer);
    row.put = put_cell;
    json_begin_array(writer, "rows");
    for (size_t i = 0; i < table.count; i++) {
        json_begin_array(writer, NULL);
        table_fill_row(&table, i, &row);
        if (audience == FOR_PAGE)
            write_subject(page, &row.subject);
        json_end(writer);
    }
    json_end(writer);
    json_end(writer);
    buffer_free(&row.scratch);
}
