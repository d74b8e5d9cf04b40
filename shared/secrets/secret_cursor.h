/* secret_cursor: where the scan of a command stands, and what its rules share. */
#pragma once

#include "shared/secrets/suspects.h"
#include "shared/tools/password_options.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_LISTED_LENGTH = 24
};

/* The scan goes from name to name. Each rule returns where to go on from, or NULL if it does not
 * apply. */
struct secret_cursor {
    const char *text, *end;
    const char *argument; /* the start of the current one */
    const char *unit;     /* the start of the argument or of the open quote; NULL amid a script */
    bool is_script;       /* the argument follows -c */
    bool is_piped;        /* it is a script that feeds a command some input */
    char quote;           /* that is open, or NUL */
    const struct password_options *tool;
    enum name_hint tool_hint; /* less than sure if the tool's name may be just a word */
    bool names_user;          /* the command has had a -u, after which a -p is usually a password */
    struct secret_span name, previous;
    struct suspects *found;
};

/* A span as a string, which is empty if the span is too long to be in any list. */
struct short_word {
    char text[MAX_LISTED_LENGTH + 1];
};

extern const bool is_name_byte[UCHAR_MAX + 1];

static inline const char *end_of_name(const char *at)
{
    while (is_name_byte[(unsigned char)*at])
        at++;
    return at;
}

static inline bool span_equals(struct secret_span span, const char *word)
{
    return span_length(span) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

static inline char cursor_byte_before(const struct secret_cursor *cursor, const char *at)
{
    return (char)(at > cursor->text ? at[-1] : '\0');
}

struct short_word short_word_of(struct secret_span span);
bool span_is_listed(struct secret_span span, const char *list);
/* `next` is what follows the value and its quotes. */
const char *cursor_judge(struct secret_cursor *cursor, struct secret_span value,
                         enum name_hint hint, const char *next);
/* The word after the name, which may be the next argument. Empty if there is none. */
struct secret_span cursor_next_value(const struct secret_cursor *cursor, const char **next);
