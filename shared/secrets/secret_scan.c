#include "shared/secrets/secret_scan.h"

#include "shared/secrets/name_rules.h"
#include "shared/secrets/shell_text.h"
#include "shared/secrets/tool_rules.h"
#include "shared/signal_safe/chars.h"

static const char *scan_word_end(struct secret_cursor *cursor)
{
    size_t length = span_length(cursor->name);

    if (length == 2 && *cursor->name.start == '-') {
        const char *next = tool_rules_user_and_password(cursor);

        if (next)
            return next;
    }
    /* Most words of a build are short options, or end in the extension of a file. */
    if (*cursor->name.start == '-'
            ? length <= 2 && !cursor->tool && !cursor->is_piped
            : length <= 3 && cursor_byte_before(cursor, cursor->name.start) == '.')
        return NULL;
    if (chars_is_lower(*cursor->name.start) || chars_is_digit(*cursor->name.start))
        tool_rules_note_tool(cursor);
    if (cursor->is_piped)
        tool_rules_input(cursor);
    return name_rules_pair(cursor);
}

static const char *scan_name(struct secret_cursor *cursor)
{
    const char *next = cursor->tool ? tool_rules_attached(cursor) : NULL;

    if (!next)
        next = name_rules_private_key(cursor);
    if (next)
        return next;
    switch (*cursor->name.end) {
    case '=':
        return name_rules_assignment(cursor, cursor->name.end + 1);
    case ':':
        return name_rules_colon(cursor);
    case '.':
        return name_rules_setting(cursor);
    case '>':
        return name_rules_element(cursor);
    case '"':
    case '\'':
    case '\\':
        return name_rules_field(cursor);
    case '\0':
    case ' ':
    case '\t':
    case '\n':
    case ';':
        return scan_word_end(cursor);
    default:
        return NULL;
    }
}

static void start_argument(struct secret_cursor *cursor, const char *at)
{
    const char *last = cursor->argument;
    bool follows_c = *last == '-' && at[-2] == 'c' && at - last <= (ptrdiff_t)sizeof "-euxc";

    /* Newer glibc runs `sh -c -- SCRIPT` for system and popen. */
    cursor->is_script =
        (follows_c || (cursor->is_script && strcmp(last, "--") == 0)) && at < cursor->end;
    cursor->is_piped = cursor->is_script && (strchr(at, '|') || strstr(at, "<<<"));
    cursor->argument = at;
    cursor->unit = cursor->is_script ? NULL : at;
    cursor->quote = '\0';
}

/* Most arguments are one option or path, of which only the last name can mean anything. */
static const char *skip_folders(const struct secret_cursor *cursor)
{
    const char *at = cursor->argument;

    if (cursor->tool || at == cursor->end || at[strcspn(at, "=:>\"'\\ \t\n;")] != '\0')
        return at;

    const char *slash = strrchr(at, '/');
    return slash ? slash + 1 : at;
}

static const char *scan_punctuation(struct secret_cursor *cursor, const char *at)
{
    if (*at == '\0') {
        start_argument(cursor, at + 1);
        return skip_folders(cursor);
    }
    if (*at == '\\' && (shell_is_quote(at[1]) || at[1] == '\n') && cursor->quote != '\'') {
        at++;
    } else if (shell_is_quote(*at) && (!cursor->quote || cursor->quote == *at)) {
        cursor->quote = (char)(cursor->quote ? '\0' : *at);
        cursor->unit = cursor->quote ? at + 1 : NULL;
    } else if (cursor->is_script && !cursor->quote && strchr(";|&\n", *at)) {
        cursor->tool = NULL;
        cursor->names_user = false;
    }
    return at + 1;
}

void secret_scan(const char *text, size_t size, struct suspects *found)
{
    struct secret_cursor cursor = {
        .text = text,
        .end = text + size,
        .argument = text,
        .unit = text,
        .previous = {text, text},
        .found = found,
    };

    for (const char *at = skip_folders(&cursor); at < cursor.end;) {
        if (!is_name_byte[(unsigned char)*at]) {
            at = scan_punctuation(&cursor, at);
            continue;
        }
        cursor.name = (struct secret_span){at, end_of_name(at)};

        const char *next = scan_name(&cursor);
        cursor.previous = cursor.name;
        at = next ? next : cursor.name.end;
    }
}
