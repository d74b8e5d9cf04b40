#include "shared/secrets/secret_cursor.h"

#include "shared/base/words.h"
#include "shared/secrets/shell_text.h"
#include "shared/signal_safe/chars.h"

enum {
    /* An innocent value is searched for more names, unless that could take quadratic time. */
    MAX_RESCANNED_LENGTH = 512,
};

const bool is_name_byte[UCHAR_MAX + 1] = {
    ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['-'] = true, ['_'] = true,
};

struct short_word short_word_of(struct secret_span span)
{
    struct short_word word = {""};

    if (span_length(span) <= MAX_LISTED_LENGTH)
        memcpy(word.text, span.start, span_length(span));
    return word;
}

bool span_is_listed(struct secret_span span, const char *list)
{
    return list && words_listed(short_word_of(span).text, list);
}

/* $TOKEN in a script says where the secret comes from, and is not one. */
static bool is_reference(const struct secret_cursor *cursor, struct secret_span value)
{
    return *value.start == '$' && value.start[-1] != '\'' &&
           (cursor->is_script || value.start[1] == '(' || value.start[1] == '{');
}

const char *cursor_judge(struct secret_cursor *cursor, struct secret_span value,
                         enum name_hint hint, const char *next)
{
    bool is_secret = value.start < value.end && !is_reference(cursor, value) &&
                     suspects_judge(cursor->found, value, hint);

    return is_secret || span_length(value) > MAX_RESCANNED_LENGTH ? next : NULL;
}

struct secret_span cursor_next_value(const struct secret_cursor *cursor, const char **next)
{
    const char *at = cursor->name.end;

    if (*at != '\0') {
        at += chars_after(at, " = ") ? strlen(" = ") : 0;
        return shell_word_at(shell_skip_blanks(at), cursor->quote, next);
    }
    at += at + 1 < cursor->end;
    *next = at + strlen(at);
    return (struct secret_span){at, *next};
}
