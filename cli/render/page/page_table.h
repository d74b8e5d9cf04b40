/* page_table: tables as the page's script reads them; assets/data.js has their types. Text is given
 * by its index in one list of strings, since builds repeat themselves. */
#pragma once

#include "cli/answers/answer.h"
#include "shared/base/json_writer.h"

/* Set `writer`, and zero the rest. */
struct page {
    struct json_writer writer;
    struct pool strings;
};

/* NO_PROGRAM, NO_STEP and NO_CALL become -1. */
static inline int64_t page_index(uint32_t index)
{
    return index == UINT32_MAX ? -1 : (int64_t)index;
}

static inline void page_add_number(struct row *row, const char *key, int64_t number)
{
    row_add(row, key, NULL, value_count(number));
}

static inline void page_add_text(struct row *row, const char *key, const char *text)
{
    row_add(row, key, NULL, value_text(text));
}

/* A NULL text is "". */
void page_write_text(struct page *page, const char *key, const char *text);
/* FOR_PAGE gives the values that have headings, as people see them, and each row's subject.
 * FOR_SCRIPTS gives those that have keys, as bare numbers, for the page's own use. */
void page_write_table(struct page *page, const char *key, struct table table,
                      enum audience audience);
/* Writes the strings, made printable but for newlines and tabs, and frees them. */
void page_write_strings(struct page *page);
