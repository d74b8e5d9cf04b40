/* style: what each format of a document implements. All text is printable by now. */
#pragma once

#include "cli/render/document/document.h"

enum passage {
    PASSAGE_NONE,
    PASSAGE_HEADING,
    PASSAGE_PARAGRAPH,
    PASSAGE_LIST,
    PASSAGE_LINES,
    PASSAGE_TABLE,
};

struct document {
    const struct document_style *style;
    struct screen screen;
    enum passage previous, passage;
    /* The passage so far: its text, items or lines; for a table, the headings and then each row. */
    ARRAY(const char *) texts;
    ARRAY(bool) is_number; /* by column */
    struct pool pool;
    size_t written; /* bytes, for a style that limits them */
};

struct document_style {
    void (*begin)(struct document *document, const char *title); /* may be NULL, as may `end` */
    void (*write_passage)(struct document *document);
    void (*end)(struct document *document);
};

extern const struct document_style document_as_text, document_as_markdown, document_as_html;

/* Writes `text` as HTML, between two pieces of markup. */
void html_put_escaped(struct file_writer *out, const char *before, const char *text,
                      const char *after);
