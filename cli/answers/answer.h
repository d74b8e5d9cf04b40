/* answer: what a command has to say, as facts, tables, findings and caveats, in reading order.
 * The renderers turn it into text, Markdown, JSON or HTML, and choose no content.
 *
 * Texts may be a build's raw bytes. Rows are made only as they are written, so whatever a block
 * points to must outlive the answer, or be in its pool. */
#pragma once

#include "cli/answers/findings/finding.h"
#include "cli/answers/row.h"
#include "shared/base/ranking.h"

struct table {
    const char *key;     /* in JSON, of a list with an object for each row; or NULL */
    const char *title;   /* of its tab on the page */
    const char *heading; /* in print; NULL for the title, with how many rows are shown */
    const char *note;    /* beside the tab; may be NULL */
    const char
        *sorted_by; /* the heading by which the page first sorts it, largest first; or NULL */
    size_t count;
    row_filler *fill;
    void *context;
    size_t left_out;      /* how many more rows the whole table has */
    const size_t *picked; /* the `count` indexes that `fill` is given; NULL for 0, 1, 2... */
};

/* A list of sentences: most often reasons to trust an answer less, but also its causes. */
struct caveats {
    const char *key; /* in JSON, of a list of strings; or NULL */
    const char *const *texts;
    size_t count;
    bool is_urgent; /* the page has them at its top, and not at its foot */
    /* Print has a numbered list under `heading`; else a paragraph for each, between `before` and
     * `after`. Any of the three may be NULL. */
    const char *heading, *before, *after;
};

/* Amounts over time. */
struct plot {
    const char *title;
    const struct value *values; /* unknown ones leave a gap */
    const char *const *labels;  /* by value */
    size_t count;
    const size_t *marks; /* values before which something changed */
    size_t mark_count;
};

enum block_type {
    BLOCK_FACTS,
    BLOCK_TABLE,
    BLOCK_FINDINGS,
    BLOCK_CAVEATS,
    /* The rest are words for people. Scripts do not get them, so they only restate or explain. */
    BLOCK_PARAGRAPH, /* the page has it at its foot */
    BLOCK_HEADING,   /* this and the next two are only for print */
    BLOCK_CHART,     /* an indented line in a fixed-width font */
    BLOCK_PLOT,      /* only for print too: bars in text, and a drawing in HTML */
    BLOCK_CAPTION,   /* such a line in text, and a paragraph in Markdown and HTML */
};

struct block {
    enum block_type type;
    unsigned audiences;
    struct table table; /* facts are a table of one row, and findings have one for scripts */
    const struct findings *findings;
    size_t printed; /* how many of the findings print has */
    struct plot plot;
    struct caveats caveats;
    const char *text; /* the words; for findings, what to say if there are none, or NULL */
};

#define CHART_INDENT "  "

struct report;

/* Set `title` and `row_limit`, and zero the rest. */
struct answer {
    const char *title; /* of a plain HTML page */
    size_t row_limit;  /* for a table in print */
    size_t width;      /* the columns that a printed line may take; SIZE_MAX if there is no limit */
    /* With a report, the HTML is the page, with that report's timeline and flame graph. */
    struct report *report;
    ARRAY(struct block) blocks;
    struct pool pool;
};

typedef void facts_filler(struct row *row, void *context);
/* In JSON, the row's values are members of the answer itself. Print has them as one line, and the
 * page as figures at its top. */
void answer_add_facts(struct answer *answer, facts_filler *fill, void *context);
/* Scripts and the page get all of it, and print gets its first rows. People see no empty table. */
void answer_add_table(struct answer *answer, struct table table);
/* The table with no more than its first rows. */
struct table table_cut(struct table table, size_t rows);
/* For a table whose audiences get different rows. */
void answer_add_table_for(struct answer *answer, unsigned audiences, struct table table);
void answer_add_findings(struct answer *answer, const struct findings *findings,
                         struct table for_scripts, size_t printed, const char *if_none);
void answer_add_caveats(struct answer *answer, struct caveats caveats);
void answer_add_plot(struct answer *answer, struct plot plot);
void answer_add_words(struct answer *answer, enum block_type type, const char *format, ...)
    PRINTF_LIKE(3, 4);
void answer_free(struct answer *answer);

/* The table's first rows and those of the ranking, in the table's order. It frees the ranking. */
struct table answer_excerpt(struct answer *answer, struct table table, size_t first_rows,
                            struct ranking *ranking);

/* For renderers: has the table's filler give the row at that position. */
void table_fill_row(const struct table *table, size_t position, struct row *row);
