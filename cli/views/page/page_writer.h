/* page_columns: a table as a JSON object with an array for each column, safe inside a script
 * element. Text is given by its index in one list of strings, since builds repeat themselves. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/base/map.h"
#include "shared/base/memory.h"

#include <stdio.h>

/* All zeros is an empty one. */
struct page_strings {
    ARRAY(char *) list;
    struct map by_hash;
};

struct page_column {
    const char *name;
    struct buffer cells;
};

/* All zeros is an empty one. Every row must fill the same columns in the same order. */
struct page_columns {
    ARRAY(struct page_column) list;
    size_t rows;
    size_t next_column;
};

/* The index of the text, which may be any bytes. NULL stands for "". */
uint32_t page_strings_add(struct page_strings *strings, const char *text);
/* Writes them as a JSON array, made printable, and frees them. */
void page_strings_finish(struct page_strings *strings, FILE *out);

void page_columns_start_row(struct page_columns *columns);
/* Where to append the JSON of the row's next cell. Valid until the next call. */
struct buffer *page_columns_cell(struct page_columns *columns, const char *name);
void page_columns_number(struct page_columns *columns, const char *name, int64_t value);
/* Writes `"name":{"length":ROWS,COLUMNS...},` and empties the table. */
void page_columns_finish(struct page_columns *columns, const char *name, FILE *out);
