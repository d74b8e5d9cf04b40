#include "shared/secrets/tool_rules.h"

#include "shared/secrets/shell_text.h"
#include "shared/signal_safe/chars.h"

static bool takes_user(const struct secret_cursor *cursor)
{
    const struct password_options *tool = cursor->tool;
    struct secret_span name = cursor->name;

    return span_is_listed(name, tool->with_user) ||
           (tool->bundles && name.start[1] != '-' && name.end[-1] == tool->attached[1] &&
            *name.end != tool->after_user);
}

bool tool_rules_is_password_option(const struct secret_cursor *cursor)
{
    return cursor->tool && *cursor->name.start == '-' &&
           (span_is_listed(cursor->name, cursor->tool->separate) || takes_user(cursor));
}

const char *tool_rules_judge(struct secret_cursor *cursor, struct secret_span value,
                             const char *next)
{
    if (cursor->tool->after_user && !span_is_listed(cursor->name, cursor->tool->separate)) {
        const char *mark = memchr(value.start, cursor->tool->after_user, span_length(value));

        if (mark && mark + 1 == value.end) /* a key in the user's place */
            value.end = mark;
        else
            value.start = mark ? mark + 1 : value.end;
    } else if (cursor->tool->attached && !cursor->tool->after_user) {
        cursor->tool = NULL; /* a later -p belongs to the command that it runs */
    }
    return cursor_judge(cursor, value, cursor->tool_hint, next);
}

const char *tool_rules_attached(struct secret_cursor *cursor)
{
    const char *option = cursor->tool->attached;
    const char *at = option ? chars_after(cursor->name.start, option) : NULL, *next;

    if (!at || shell_ends_word(*at))
        return NULL;
    if (cursor->name.start != cursor->unit) {
        struct secret_span value = shell_word_at(at, cursor->quote, &next);

        return tool_rules_judge(cursor, value, next);
    }
    next = shell_end_of_quoted(at, cursor->quote);
    return tool_rules_judge(cursor, (struct secret_span){at, next}, next);
}

void tool_rules_note_tool(struct secret_cursor *cursor)
{
    const char *word = cursor->name.start;
    char before = cursor_byte_before(cursor, word);

    if (before == '.' || before == '=' || before == '$')
        return;

    const struct password_options *tool = password_options_of(word, span_length(cursor->name));
    if (!tool)
        return;
    while (word > cursor->argument && !shell_ends_word(word[-1]) && word[-1] != '(')
        word--;

    const char *gap = word;
    while (gap > cursor->argument && (gap[-1] == ' ' || gap[-1] == '\t'))
        gap--;

    bool starts_command = gap == cursor->text || (cursor->is_script && strchr(";&|(`\n", gap[-1]));
    bool follows_option = *cursor->previous.start == '-' && span_length(cursor->previous) == 2 &&
                          cursor->previous.end + 1 >= gap;
    /* It is only a file or a target in `cc -o login -pie` and `cc -I/usr/include/mysql -pthread`.
     */
    if (!starts_command && (follows_option || *word == '-'))
        return;
    cursor->tool = tool;
    cursor->tool_hint = starts_command || word == cursor->name.start ? HINT_SURE : HINT_LIKELY;
}

void tool_rules_input(struct secret_cursor *cursor)
{
    if (password_is_read_from_input(short_word_of(cursor->previous).text,
                                    short_word_of(cursor->name).text))
        cursor_judge(cursor, shell_input_of(cursor->argument, cursor->name.end), HINT_SURE, NULL);
}

const char *tool_rules_user_and_password(struct secret_cursor *cursor)
{
    char letter = chars_fold(cursor->name.start[1]);
    const char *next;

    cursor->names_user |= letter == 'u';
    if (letter != 'p' || !cursor->names_user || tool_rules_is_password_option(cursor))
        return NULL;

    struct secret_span value = cursor_next_value(cursor, &next);
    if (*value.start == '-' || memchr(value.start, ':', span_length(value)) ||
        memchr(value.start, '.', span_length(value)))
        return NULL;
    return cursor_judge(cursor, value, HINT_LIKELY, next);
}
