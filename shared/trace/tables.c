#include "shared/trace/tables.h"

#include <stdlib.h>

enum {
    EVENT_SIZE = 64 * 1024,
};

void table_writer_finish(struct table_writer *writer)
{
    if (writer->table) {
        json_end(writer->json);
        event_end_with_args(writer->json);
    }
    writer->table = NULL;
}

void table_add_row(struct table_writer *writer, const char *table)
{
    int64_t written = file_writer_size(writer->json->out);

    if (!writer->table || written - writer->event_start >= EVENT_SIZE ||
        strcmp(writer->table, table) != 0) {
        table_writer_finish(writer);
        event_begin(writer->json, writer->event_name, NULL, "M");
        json_begin_object(writer->json, "args");
        json_begin_array(writer->json, table);
        writer->table = table;
        writer->event_start = written;
    }
}

void table_add_row_of_numbers(struct table_writer *writer, const char *table,
                              const int64_t *numbers, size_t count)
{
    table_add_row(writer, table);
    json_begin_array(writer->json, NULL);
    for (size_t i = 0; i < count; i++)
        json_write_integer(writer->json, NULL, numbers[i]);
    json_end(writer->json);
}

bool row_has_more(const struct row *row)
{
    return !row->is_bad && row->next < row->end;
}

static bool is_text(const struct node *cell)
{
    return node_is(cell, NODE_STRING);
}

static const struct node *take_cell(struct row *row, bool (*fits)(const struct node *))
{
    const struct node *cell = row->next;

    row->is_bad = row->is_bad || cell == row->end || !fits(cell);
    if (row->is_bad)
        return NULL;
    row->next += cell->span;
    return cell;
}

int64_t row_take_number(struct row *row, int64_t least, int64_t most)
{
    int64_t number = node_whole(take_cell(row, node_is_whole), least);

    if (number >= least && number <= most)
        return number;
    row->is_bad = true;
    return least;
}

uint32_t row_take_index(struct row *row, size_t count)
{
    return (uint32_t)row_take_number(row, 0, (int64_t)count - 1);
}

const char *row_take_text(struct row *row)
{
    return node_text(take_cell(row, is_text), "");
}

uint64_t row_take_hex(struct row *row)
{
    const char *text = row_take_text(row);
    size_t length = strspn(text, "0123456789abcdef");

    row->is_bad |= length == 0 || length > 16 || text[length];
    return strtoull(text, NULL, 16);
}

bool table_read(struct trace_parser *parser, const struct node *table,
                void (*read_row)(struct row *))
{
    size_t number = 0;

    if (!table)
        return true;
    if (table->type != NODE_ARRAY)
        return error_set(&parser->fault, "\"%s\" is not an array", table->key);
    FOR_EACH_NODE (cells, table) {
        struct row row = {parser, cells + 1, cells + cells->span, cells->type != NODE_ARRAY};

        number++;
        read_row(&row);
        if (row.is_bad)
            return error_set(&parser->fault,
                             "row %zu of \"%s\" has a value that is missing, out of range or of "
                             "the wrong type",
                             number, table->key);
    }
    return true;
}
