#include "cli/views/page/page_writer.h"

#include "shared/base/hash.h"
#include "shared/base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint32_t page_strings_add(struct page_strings *strings, const char *text)
{
    text = text ? text : "";

    uint64_t key = hash_bytes(text, strlen(text));
    uint32_t index;

    for (; (index = map_get(&strings->by_hash, key)) != MAP_ABSENT; key++)
        if (strcmp(strings->list.items[index], text) == 0)
            return index;
    index = (uint32_t)strings->list.count;
    *ARRAY_PUSH(&strings->list) = mem_strdup(text);
    map_put(&strings->by_hash, key, index);
    return index;
}

/* With no "<", the text can neither end the script element nor start a comment in it. */
static void write_string(FILE *out, const char *printable)
{
    fputc('"', out);
    for (; *printable; printable++) {
        if (strchr("\"\\<", *printable))
            fprintf(out, "\\u%04x", (unsigned char)*printable);
        else
            fputc(*printable, out);
    }
    fputc('"', out);
}

void page_strings_finish(struct page_strings *strings, FILE *out)
{
    struct buffer printable = {0};

    fputc('[', out);
    for (size_t i = 0; i < strings->list.count; i++) {
        buffer_truncate(&printable, 0);
        text_add_printable(&printable, strings->list.items[i]);
        fputs(i > 0 ? "," : "", out);
        write_string(out, buffer_text(&printable));
        free(strings->list.items[i]);
    }
    fputc(']', out);
    buffer_free(&printable);
    free(strings->list.items);
    map_free(&strings->by_hash);
}

void page_columns_start_row(struct page_columns *columns)
{
    columns->rows++;
    columns->next_column = 0;
}

struct buffer *page_columns_cell(struct page_columns *columns, const char *name)
{
    if (columns->next_column == columns->list.count)
        ARRAY_PUSH(&columns->list)->name = name;

    struct buffer *cells = &columns->list.items[columns->next_column++].cells;
    if (columns->rows > 1)
        buffer_add_char(cells, ',');
    return cells;
}

void page_columns_number(struct page_columns *columns, const char *name, int64_t value)
{
    buffer_printf(page_columns_cell(columns, name), "%" PRId64, value);
}

void page_columns_finish(struct page_columns *columns, const char *name, FILE *out)
{
    fprintf(out, "\"%s\":{\"length\":%zu", name, columns->rows);
    for (size_t i = 0; i < columns->list.count; i++) {
        struct page_column *column = &columns->list.items[i];

        fprintf(out, ",\n\"%s\":[%s]", column->name, buffer_text(&column->cells));
        buffer_free(&column->cells);
    }
    fputs("},\n", out);
    free(columns->list.items);
    *columns = (struct page_columns){0};
}
