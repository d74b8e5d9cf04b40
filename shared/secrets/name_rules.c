#include "shared/secrets/name_rules.h"

#include "shared/secrets/shell_text.h"
#include "shared/secrets/tool_rules.h"
#include "shared/signal_safe/chars.h"

static enum name_hint hint_of(struct secret_span name)
{
    return secret_name_hint(name.start, span_length(name));
}

static const char *judge_word_at(struct secret_cursor *cursor, const char *at, enum name_hint hint)
{
    const char *next;
    struct secret_span value = shell_word_at(at, cursor->quote, &next);

    return cursor_judge(cursor, value, hint, next);
}

/* Skips the "Bearer " of an HTTP header. */
static const char *skip_scheme(const char *at)
{
    const char *end = end_of_name(at);
    bool is_scheme =
        *end == ' ' && chars_listed(at, (size_t)(end - at), "bearer basic token digest ");

    return is_scheme ? shell_skip_blanks(end) : at;
}

/* NAME=VALUE. */

static enum name_hint hint_of_assigned(const struct secret_cursor *cursor)
{
    struct secret_span name = cursor->name;
    char before = cursor_byte_before(cursor, name.start);

    if ((before == '?' || before == '&') &&
        span_is_listed(name, "sig signature Signature X-Amz-Signature X-Goog-Signature"))
        return HINT_LIKELY;
    if (name.start[0] == '-' && name.start[1] == 'f') /* a compiler's -fdump-pass=NAME */
        return HINT_NONE;
    if (name.start[0] == '-' && name.start[1] == 'D')
        name.start += strlen("-D");
    else if (chars_after(name.start, "--with-"))
        name.start += strlen("--with-");
    return hint_of(name);
}

/* Where the argument or the quoted text is one assignment, its value may hold any byte. Returns
 * the end of such a value, or NULL. */
static const char *end_of_whole_value(const struct secret_cursor *cursor, const char *value,
                                      enum name_hint hint)
{
    if (!cursor->unit || shell_is_quote(*value) || *value == '\\' ||
        cursor->unit + strcspn(cursor->unit, "=?& \t\n") + 1 != value)
        return NULL;

    const char *end = shell_end_of_quoted(value, cursor->quote);
    size_t length = (size_t)(end - value);
    if (!memchr(value, ' ', length))
        return end;

    /* It is a passphrase, unless a command or more options follow. */
    bool has_more = memchr(value, '=', length) || memchr(value, '/', length) ||
                    memmem(value, length, " -", strlen(" -"));
    return hint == HINT_SURE && !has_more ? end : NULL;
}

const char *name_rules_assignment(struct secret_cursor *cursor, const char *at)
{
    bool is_for_tool = tool_rules_is_password_option(cursor);
    enum name_hint hint = is_for_tool ? cursor->tool_hint : hint_of_assigned(cursor);

    if (hint == HINT_NONE)
        return NULL;
    at = skip_scheme(at);

    const char *next = end_of_whole_value(cursor, at, hint);
    struct secret_span value =
        next ? (struct secret_span){at, next} : shell_word_at(at, cursor->quote, &next);
    return is_for_tool ? tool_rules_judge(cursor, value, next)
                       : cursor_judge(cursor, value, hint, next);
}

/* NAME: VALUE and the like. */

/* For a name that may be a word of a message, as in "PASS: test_2". */
static enum name_hint hint_in_prose(enum name_hint hint)
{
    return hint == HINT_SURE ? HINT_LIKELY : MIN_OF(hint, HINT_FAINT);
}

/* Authorization: Bearer VALUE. Without the space it could be an image's tag or a Gradle task. */
static const char *scan_header(struct secret_cursor *cursor)
{
    enum name_hint hint = hint_of(cursor->name);

    if (hint == HINT_NONE || cursor_byte_before(cursor, cursor->name.start) == '/')
        return NULL;

    const char *at = shell_skip_blanks(cursor->name.end + 1);
    bool has_space = at > cursor->name.end + 1;
    if (!has_space && span_equals(cursor->name, "pass") && *cursor->previous.start == '-')
        return judge_word_at(cursor, at, HINT_SURE); /* OpenSSL's -passin pass:VALUE */
    if (!span_is_listed(cursor->previous, "-H --header") &&
        !span_equals(cursor->name, "authorization") && !chars_after(cursor->name.start, "X-"))
        return has_space ? judge_word_at(cursor, skip_scheme(at), hint_in_prose(hint)) : NULL;
    at = skip_scheme(at);
    if (shell_is_quote(*at) || (cursor->is_script && !cursor->quote))
        return judge_word_at(cursor, at, hint);

    const char *end = at;
    while (*end && *end != '\n' && *end != cursor->quote && !(*end == '\\' && end[1] == '"'))
        end++;
    return cursor_judge(cursor, (struct secret_span){at, end}, hint, end);
}

const char *name_rules_colon(struct secret_cursor *cursor)
{
    const char *type = cursor->name.end + 1, *end = type;

    /* GitHub Actions hides such a value in its own logs. */
    if (*type == ':' && span_equals(cursor->name, "add-mask"))
        return judge_word_at(cursor, type + 1, HINT_SURE);
    while (chars_is_upper(*end))
        end++;
    /* CMake's -DNAME:STRING=VALUE */
    return end > type && *end == '=' ? name_rules_assignment(cursor, end + 1) : scan_header(cursor);
}

const char *name_rules_field(struct secret_cursor *cursor)
{
    const char *at = cursor->name.end + (*cursor->name.end == '\\');

    if (!shell_is_quote(*at) || cursor_byte_before(cursor, cursor->name.start) != *at)
        return NULL;

    const char *colon = shell_skip_blanks(at + 1);
    if (*colon != ':')
        return NULL;

    const char *value = shell_skip_blanks(colon + 1);
    enum name_hint hint = hint_of(cursor->name);
    if (hint == HINT_NONE || !shell_is_quote(value[*value == '\\']))
        return NULL;

    const char *next = judge_word_at(cursor, value, hint);
    if (next && at == cursor->name.end && cursor->quote == *at)
        cursor->quote = '\0'; /* the name's closing quote is skipped */
    return next;
}

const char *name_rules_element(struct secret_cursor *cursor)
{
    if (cursor_byte_before(cursor, cursor->name.start) != '<')
        return NULL;

    const char *at = cursor->name.end + 1, *end = strchrnul(at, '<');
    if (!chars_after(end, "</"))
        return NULL;
    return cursor_judge(cursor, (struct secret_span){at, end}, hint_of(cursor->name), end);
}

/* NAME VALUE. */

static enum name_hint hint_of_option(struct secret_span name)
{
    /* With one dash, many are the likes of -lsecret and -DTOKEN. */
    if (name.start[1] != '-' && strchr("DILUWflmo", name.start[1]))
        return HINT_NONE;
    return hint_of(name);
}

static bool names_setting(const struct secret_cursor *cursor)
{
    return span_equals(cursor->previous, "config") || span_equals(cursor->previous, "set");
}

static enum name_hint hint_of_operand(const struct secret_cursor *cursor)
{
    struct secret_span name = cursor->name;

    if (span_length(name) <= 2)
        return span_equals(name, "by") && span_equals(cursor->previous, "identified") ? HINT_SURE
                                                                                      : HINT_NONE;

    enum name_hint hint = hint_of(name);
    if (hint < HINT_LIKELY || span_equals(name, "pass"))
        return HINT_NONE;
    /* config set NAME VALUE, where npm's NAME is //HOST/:_authToken */
    if (names_setting(cursor) ||
        (*name.start == '_' && cursor_byte_before(cursor, name.start) == ':'))
        return hint;
    /* As in .netrc, SQL and HTTP. Any other may be a target, a test or a word of a message. */
    if (span_equals(name, "password") || span_equals(name, "bearer") ||
        (hint == HINT_SURE && chars_after(name.end, " = ")))
        return HINT_LIKELY;
    return HINT_DOUBTFUL;
}

const char *name_rules_pair(struct secret_cursor *cursor)
{
    bool is_for_tool = tool_rules_is_password_option(cursor);
    enum name_hint hint =
        *cursor->name.start == '-' ? hint_of_option(cursor->name) : hint_of_operand(cursor);
    const char *next;

    if (!is_for_tool && hint == HINT_NONE)
        return NULL;

    struct secret_span value = cursor_next_value(cursor, &next);
    bool may_be_option = !is_for_tool && hint != HINT_SURE;
    if (*value.start == '-' && (may_be_option || value.start[1] == '-' || span_length(value) <= 4))
        return NULL;
    return is_for_tool ? tool_rules_judge(cursor, value, next)
                       : cursor_judge(cursor, value, hint, next);
}

const char *name_rules_setting(struct secret_cursor *cursor)
{
    const char *end = cursor->name.end;

    if (!names_setting(cursor))
        return NULL;
    while (*end == '.')
        end = end_of_name(end + 1);
    if (*end != ' ' && *end != '\0')
        return NULL;
    cursor->name.end = end;
    return name_rules_pair(cursor);
}

const char *name_rules_private_key(struct secret_cursor *cursor)
{
    const char *start = chars_after(cursor->name.start, "KEY-----");

    if (!start || !span_equals(cursor->previous, "private") || !*cursor->name.end ||
        *cursor->name.end == cursor->quote)
        return NULL;

    const char *end = strstr(start, "-----END");
    if (!end)
        end = start + strlen(start);
    if (end > start)
        suspects_add_certain(cursor->found, (struct secret_span){start, end});
    return MAX_OF(end, cursor->name.end);
}
