/* row: typed values, each with its key in JSON and its heading for people.
 *
 * A row stores nothing. Each value goes straight to the renderer that asked for the row, so a text
 * need only last for the call, and a table of a million rows takes no memory. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/base/units.h"

/* Each is a bit, so that a table can be for several. */
enum audience {
    FOR_SCRIPTS = 1 << 0, /* JSON */
    FOR_PRINT = 1 << 1,   /* text, Markdown and plain HTML, where room is short */
    FOR_PAGE = 1 << 2,    /* the report's page, which sorts and scrolls */
};

enum value_type {
    VALUE_TEXT,
    VALUE_DURATION, /* microseconds here, and seconds in JSON */
    VALUE_INSTANT,  /* likewise, since the start of the trace */
    VALUE_BYTES,
    VALUE_COUNT,
    VALUE_SHARE,
    VALUE_REAL,
    VALUE_FLAG,
    /* These are only for scripts. */
    VALUE_NULL,
    VALUE_LIST,
    VALUE_OBJECT,
    VALUE_END, /* of the innermost list or object */
};

struct value {
    enum value_type type;
    bool is_unknown; /* JSON leaves it out, and people see "?" */
    int64_t number;
    int64_t total;    /* of a share, whose part is `number` */
    double real;      /* of a share or a real */
    const char *text; /* raw bytes. For a number: NULL, or what people see in its place */
};

/* A NULL text and a negative amount are unknown. */
struct value value_text(const char *text);
struct value value_duration(int64_t us);
struct value value_instant(int64_t us);
struct value value_bytes(int64_t bytes);
struct value value_count(int64_t count);
struct value value_share(int64_t part, int64_t total);
struct value value_real(double real);
/* Rounded to three places. */
struct value value_ratio(double ratio);
struct value value_flag(bool flag);
/* The same number, which people see as `text`. A NULL text changes nothing. */
struct value value_shown_as(struct value value, const char *text);
/* Appends it as people read it. A text is still raw bytes. */
void value_add_text(struct buffer *out, const struct value *value);

/* What a row is about. A click on the page goes there. */
struct subject {
    enum {
        SUBJECT_NONE,
        SUBJECT_STEP,
        SUBJECT_PROGRAM,
        SUBJECT_PROGRAM_NAME, /* all runs of the program that the row's first value names */
        SUBJECT_FUNCTION,     /* the function that the row's first value names */
        SUBJECT_FILE,         /* the programs that read the file at `name` */
        SUBJECT_CAUSE,        /* the steps that ran for a cause of a rebuild */
        SUBJECT_CHANGE,       /* the steps that share a cause in a diff */
    } kind;
    uint32_t index;   /* of the step, program or cause; for a function, an enum profile_measure */
    const char *name; /* of the program that ran the function, or of the file */
    bool has_failed;
};

struct row {
    enum audience audience; /* for leaving out work that nobody would see */
    struct subject subject;
    struct buffer scratch; /* see row_scratch */
    /* The renderer's. `name` is the key for scripts, and the heading for people. */
    void (*put)(struct row *row, const char *name, const struct value *value);
    void *renderer;
};

/* Adds the values of the row at `index`. People's columns are those of the first row, so every row
 * must give the same headings and types. It may be called more than once for a row. */
typedef void row_filler(struct row *row, void *context, size_t index);

/* With no key, scripts do not get the value. With no heading, people do not. */
void row_add(struct row *row, const char *key, const char *heading, struct value value);
/* The same, for a value that print has no room for. */
void row_add_detail(struct row *row, const char *key, const char *heading, struct value value);
/* An empty buffer, for making the next value's text. */
struct buffer *row_scratch(struct row *row);

/* Only scripts get lists and objects. One that is an item of a list has a NULL key. */
void row_begin_list(struct row *row, const char *key);
void row_begin_object(struct row *row, const char *key);
void row_add_item(struct row *row, struct value value);
void row_end(struct row *row);
/* A whole list. */
void row_add_texts(struct row *row, const char *key, const char *const *texts, size_t count);
