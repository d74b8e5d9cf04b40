#include "shared/secrets/secret_scan.h"

#include "shared/base/words.h"
#include "shared/secrets/shell_text.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/password_options.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_LISTED_LENGTH = 24,
    /* An innocent value is searched for more names, unless that could take quadratic time. */
    MAX_RESCANNED_LENGTH = 512,
};

/* The scan goes from name to name. Each rule returns where to go on from, or NULL if it does not
 * apply. */
struct scanner {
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

static const bool is_name_byte[UCHAR_MAX + 1] = {
    ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true, ['-'] = true, ['_'] = true,
};

static const char *end_of_name(const char *at)
{
    while (is_name_byte[(unsigned char)*at])
        at++;
    return at;
}

static struct short_word short_word_of(struct secret_span span)
{
    struct short_word word = {""};

    if (span_length(span) <= MAX_LISTED_LENGTH)
        memcpy(word.text, span.start, span_length(span));
    return word;
}

static bool is_listed(struct secret_span span, const char *list)
{
    return list && words_listed(short_word_of(span).text, list);
}

static bool equals(struct secret_span span, const char *word)
{
    return span_length(span) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

static char byte_before(const struct scanner *scanner, const char *at)
{
    return (char)(at > scanner->text ? at[-1] : '\0');
}

static enum name_hint hint_of(struct secret_span name)
{
    return secret_name_hint(name.start, span_length(name));
}

/* $TOKEN in a script says where the secret comes from, and is not one. */
static bool is_reference(const struct scanner *scanner, struct secret_span value)
{
    return *value.start == '$' && value.start[-1] != '\'' &&
           (scanner->is_script || value.start[1] == '(' || value.start[1] == '{');
}

/* `next` is what follows the value and its quotes. */
static const char *judge(struct scanner *scanner, struct secret_span value, enum name_hint hint,
                         const char *next)
{
    bool is_secret = value.start < value.end && !is_reference(scanner, value) &&
                     suspects_judge(scanner->found, value, hint);

    return is_secret || span_length(value) > MAX_RESCANNED_LENGTH ? next : NULL;
}

static const char *judge_word_at(struct scanner *scanner, const char *at, enum name_hint hint)
{
    const char *next;
    struct secret_span value = shell_word_at(at, scanner->quote, &next);

    return judge(scanner, value, hint, next);
}

/* Skips the "Bearer " of an HTTP header. */
static const char *skip_scheme(const char *at)
{
    const char *end = end_of_name(at);
    bool is_scheme =
        *end == ' ' && chars_listed(at, (size_t)(end - at), "bearer basic token digest ");

    return is_scheme ? shell_skip_blanks(end) : at;
}

/* Options of the current tool. */

static bool takes_user(const struct scanner *scanner)
{
    const struct password_options *tool = scanner->tool;
    struct secret_span name = scanner->name;

    return is_listed(name, tool->with_user) ||
           (tool->bundles && name.start[1] != '-' && name.end[-1] == tool->attached[1] &&
            *name.end != tool->after_user);
}

static bool is_option_of_tool(const struct scanner *scanner)
{
    return scanner->tool && *scanner->name.start == '-' &&
           (is_listed(scanner->name, scanner->tool->separate) || takes_user(scanner));
}

static const char *judge_for_tool(struct scanner *scanner, struct secret_span value,
                                  const char *next)
{
    if (scanner->tool->after_user && !is_listed(scanner->name, scanner->tool->separate)) {
        const char *mark = memchr(value.start, scanner->tool->after_user, span_length(value));

        if (mark && mark + 1 == value.end) /* a key in the user's place */
            value.end = mark;
        else
            value.start = mark ? mark + 1 : value.end;
    } else if (scanner->tool->attached && !scanner->tool->after_user) {
        scanner->tool = NULL; /* a later -p belongs to the command that it runs */
    }
    return judge(scanner, value, scanner->tool_hint, next);
}

/* mysql -pVALUE */
static const char *scan_attached(struct scanner *scanner)
{
    const char *option = scanner->tool->attached;
    const char *at = option ? chars_after(scanner->name.start, option) : NULL, *next;

    if (!at || shell_ends_word(*at))
        return NULL;
    if (scanner->name.start != scanner->unit) {
        struct secret_span value = shell_word_at(at, scanner->quote, &next);

        return judge_for_tool(scanner, value, next);
    }
    next = shell_end_of_quoted(at, scanner->quote);
    return judge_for_tool(scanner, (struct secret_span){at, next}, next);
}

static void note_tool(struct scanner *scanner)
{
    const char *word = scanner->name.start;
    char before = byte_before(scanner, word);

    if (before == '.' || before == '=' || before == '$')
        return;

    const struct password_options *tool = password_options_of(word, span_length(scanner->name));
    if (!tool)
        return;
    while (word > scanner->argument && !shell_ends_word(word[-1]) && word[-1] != '(')
        word--;

    const char *gap = word;
    while (gap > scanner->argument && (gap[-1] == ' ' || gap[-1] == '\t'))
        gap--;

    bool starts_command =
        gap == scanner->text || (scanner->is_script && strchr(";&|(`\n", gap[-1]));
    bool follows_option = *scanner->previous.start == '-' && span_length(scanner->previous) == 2 &&
                          scanner->previous.end + 1 >= gap;
    /* It is only a file or a target in `cc -o login -pie` and `cc -I/usr/include/mysql -pthread`.
     */
    if (!starts_command && (follows_option || *word == '-'))
        return;
    scanner->tool = tool;
    scanner->tool_hint = starts_command || word == scanner->name.start ? HINT_SURE : HINT_LIKELY;
}

/* NAME=VALUE. */

static enum name_hint hint_of_assigned(const struct scanner *scanner)
{
    struct secret_span name = scanner->name;
    char before = byte_before(scanner, name.start);

    if ((before == '?' || before == '&') &&
        is_listed(name, "sig signature Signature X-Amz-Signature X-Goog-Signature"))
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
static const char *end_of_whole_value(const struct scanner *scanner, const char *value,
                                      enum name_hint hint)
{
    if (!scanner->unit || shell_is_quote(*value) || *value == '\\' ||
        scanner->unit + strcspn(scanner->unit, "=?& \t\n") + 1 != value)
        return NULL;

    const char *end = shell_end_of_quoted(value, scanner->quote);
    size_t length = (size_t)(end - value);
    if (!memchr(value, ' ', length))
        return end;

    /* It is a passphrase, unless a command or more options follow. */
    bool has_more = memchr(value, '=', length) || memchr(value, '/', length) ||
                    memmem(value, length, " -", strlen(" -"));
    return hint == HINT_SURE && !has_more ? end : NULL;
}

/* Also --option=VALUE, -DNAME=VALUE and ?parameter=VALUE. `at` follows the equals sign. */
static const char *scan_assignment(struct scanner *scanner, const char *at)
{
    bool is_for_tool = is_option_of_tool(scanner);
    enum name_hint hint = is_for_tool ? scanner->tool_hint : hint_of_assigned(scanner);

    if (hint == HINT_NONE)
        return NULL;
    at = skip_scheme(at);

    const char *next = end_of_whole_value(scanner, at, hint);
    struct secret_span value =
        next ? (struct secret_span){at, next} : shell_word_at(at, scanner->quote, &next);
    return is_for_tool ? judge_for_tool(scanner, value, next) : judge(scanner, value, hint, next);
}

/* NAME: VALUE and the like. */

/* For a name that may be a word of a message, as in "PASS: test_2". */
static enum name_hint hint_in_prose(enum name_hint hint)
{
    return hint == HINT_SURE ? HINT_LIKELY : MIN_OF(hint, HINT_FAINT);
}

/* Authorization: Bearer VALUE. Without the space it could be an image's tag or a Gradle task. */
static const char *scan_header(struct scanner *scanner)
{
    enum name_hint hint = hint_of(scanner->name);

    if (hint == HINT_NONE || byte_before(scanner, scanner->name.start) == '/')
        return NULL;

    const char *at = shell_skip_blanks(scanner->name.end + 1);
    bool has_space = at > scanner->name.end + 1;
    if (!has_space && equals(scanner->name, "pass") && *scanner->previous.start == '-')
        return judge_word_at(scanner, at, HINT_SURE); /* OpenSSL's -passin pass:VALUE */
    if (!is_listed(scanner->previous, "-H --header") && !equals(scanner->name, "authorization") &&
        !chars_after(scanner->name.start, "X-"))
        return has_space ? judge_word_at(scanner, skip_scheme(at), hint_in_prose(hint)) : NULL;
    at = skip_scheme(at);
    if (shell_is_quote(*at) || (scanner->is_script && !scanner->quote))
        return judge_word_at(scanner, at, hint);

    const char *end = at;
    while (*end && *end != '\n' && *end != scanner->quote && !(*end == '\\' && end[1] == '"'))
        end++;
    return judge(scanner, (struct secret_span){at, end}, hint, end);
}

static const char *scan_colon(struct scanner *scanner)
{
    const char *type = scanner->name.end + 1, *end = type;

    /* GitHub Actions hides such a value in its own logs. */
    if (*type == ':' && equals(scanner->name, "add-mask"))
        return judge_word_at(scanner, type + 1, HINT_SURE);
    while (chars_is_upper(*end))
        end++;
    /* CMake's -DNAME:STRING=VALUE */
    return end > type && *end == '=' ? scan_assignment(scanner, end + 1) : scan_header(scanner);
}

/* "name": "VALUE", perhaps with its quotes escaped. */
static const char *scan_field(struct scanner *scanner)
{
    const char *at = scanner->name.end + (*scanner->name.end == '\\');

    if (!shell_is_quote(*at) || byte_before(scanner, scanner->name.start) != *at)
        return NULL;

    const char *colon = shell_skip_blanks(at + 1);
    if (*colon != ':')
        return NULL;

    const char *value = shell_skip_blanks(colon + 1);
    enum name_hint hint = hint_of(scanner->name);
    if (hint == HINT_NONE || !shell_is_quote(value[*value == '\\']))
        return NULL;

    const char *next = judge_word_at(scanner, value, hint);
    if (next && at == scanner->name.end && scanner->quote == *at)
        scanner->quote = '\0'; /* the name's closing quote is skipped */
    return next;
}

/* <name>VALUE</name> */
static const char *scan_element(struct scanner *scanner)
{
    if (byte_before(scanner, scanner->name.start) != '<')
        return NULL;

    const char *at = scanner->name.end + 1, *end = strchrnul(at, '<');
    if (!chars_after(end, "</"))
        return NULL;
    return judge(scanner, (struct secret_span){at, end}, hint_of(scanner->name), end);
}

/* NAME VALUE. */

static enum name_hint hint_of_option(struct secret_span name)
{
    /* With one dash, many are the likes of -lsecret and -DTOKEN. */
    if (name.start[1] != '-' && strchr("DILUWflmo", name.start[1]))
        return HINT_NONE;
    return hint_of(name);
}

static bool names_setting(const struct scanner *scanner)
{
    return equals(scanner->previous, "config") || equals(scanner->previous, "set");
}

static enum name_hint hint_of_operand(const struct scanner *scanner)
{
    struct secret_span name = scanner->name;

    if (span_length(name) <= 2)
        return equals(name, "by") && equals(scanner->previous, "identified") ? HINT_SURE
                                                                             : HINT_NONE;

    enum name_hint hint = hint_of(name);
    if (hint < HINT_LIKELY || equals(name, "pass"))
        return HINT_NONE;
    /* config set NAME VALUE, where npm's NAME is //HOST/:_authToken */
    if (names_setting(scanner) || (*name.start == '_' && byte_before(scanner, name.start) == ':'))
        return hint;
    /* As in .netrc, SQL and HTTP. Any other may be a target, a test or a word of a message. */
    if (equals(name, "password") || equals(name, "bearer") ||
        (hint == HINT_SURE && chars_after(name.end, " = ")))
        return HINT_LIKELY;
    return HINT_DOUBTFUL;
}

/* The word after the name, which may be the next argument. Empty if there is none. */
static struct secret_span next_value(const struct scanner *scanner, const char **next)
{
    const char *at = scanner->name.end;

    if (*at != '\0') {
        at += chars_after(at, " = ") ? strlen(" = ") : 0;
        return shell_word_at(shell_skip_blanks(at), scanner->quote, next);
    }
    at += at + 1 < scanner->end;
    *next = at + strlen(at);
    return (struct secret_span){at, *next};
}

static const char *scan_pair(struct scanner *scanner)
{
    bool is_for_tool = is_option_of_tool(scanner);
    enum name_hint hint =
        *scanner->name.start == '-' ? hint_of_option(scanner->name) : hint_of_operand(scanner);
    const char *next;

    if (!is_for_tool && hint == HINT_NONE)
        return NULL;

    struct secret_span value = next_value(scanner, &next);
    bool may_be_option = !is_for_tool && hint != HINT_SURE;
    if (*value.start == '-' && (may_be_option || value.start[1] == '-' || span_length(value) <= 4))
        return NULL;
    return is_for_tool ? judge_for_tool(scanner, value, next) : judge(scanner, value, hint, next);
}

/* A setting's name may have dots: `config github-oauth.example.com VALUE`. */
static const char *scan_setting(struct scanner *scanner)
{
    const char *end = scanner->name.end;

    if (!names_setting(scanner))
        return NULL;
    while (*end == '.')
        end = end_of_name(end + 1);
    if (*end != ' ' && *end != '\0')
        return NULL;
    scanner->name.end = end;
    return scan_pair(scanner);
}

/* echo VALUE | docker login --password-stdin */
static void scan_input(struct scanner *scanner)
{
    if (password_is_read_from_input(short_word_of(scanner->previous).text,
                                    short_word_of(scanner->name).text))
        judge(scanner, shell_input_of(scanner->argument, scanner->name.end), HINT_SURE, NULL);
}

/* -----BEGIN PRIVATE KEY----- */
static const char *scan_private_key(struct scanner *scanner)
{
    const char *start = chars_after(scanner->name.start, "KEY-----");

    if (!start || !equals(scanner->previous, "private") || !*scanner->name.end ||
        *scanner->name.end == scanner->quote)
        return NULL;

    const char *end = strstr(start, "-----END");
    if (!end)
        end = start + strlen(start);
    if (end > start)
        suspects_add_certain(scanner->found, (struct secret_span){start, end});
    return MAX_OF(end, scanner->name.end);
}

/* ANY-CLIENT -u USER -p VALUE. A port, an address or a file is no password. */
static const char *scan_user_and_password(struct scanner *scanner)
{
    char letter = chars_fold(scanner->name.start[1]);
    const char *next;

    scanner->names_user |= letter == 'u';
    if (letter != 'p' || !scanner->names_user || is_option_of_tool(scanner))
        return NULL;

    struct secret_span value = next_value(scanner, &next);
    if (*value.start == '-' || memchr(value.start, ':', span_length(value)) ||
        memchr(value.start, '.', span_length(value)))
        return NULL;
    return judge(scanner, value, HINT_LIKELY, next);
}

static const char *scan_word_end(struct scanner *scanner)
{
    size_t length = span_length(scanner->name);

    if (length == 2 && *scanner->name.start == '-') {
        const char *next = scan_user_and_password(scanner);

        if (next)
            return next;
    }
    /* Most words of a build are short options, or end in the extension of a file. */
    if (*scanner->name.start == '-'
            ? length <= 2 && !scanner->tool && !scanner->is_piped
            : length <= 3 && byte_before(scanner, scanner->name.start) == '.')
        return NULL;
    if (chars_is_lower(*scanner->name.start) || chars_is_digit(*scanner->name.start))
        note_tool(scanner);
    if (scanner->is_piped)
        scan_input(scanner);
    return scan_pair(scanner);
}

static const char *scan_name(struct scanner *scanner)
{
    const char *next = scanner->tool ? scan_attached(scanner) : NULL;

    if (!next)
        next = scan_private_key(scanner);
    if (next)
        return next;
    switch (*scanner->name.end) {
    case '=':
        return scan_assignment(scanner, scanner->name.end + 1);
    case ':':
        return scan_colon(scanner);
    case '.':
        return scan_setting(scanner);
    case '>':
        return scan_element(scanner);
    case '"':
    case '\'':
    case '\\':
        return scan_field(scanner);
    case '\0':
    case ' ':
    case '\t':
    case '\n':
    case ';':
        return scan_word_end(scanner);
    default:
        return NULL;
    }
}

static void start_argument(struct scanner *scanner, const char *at)
{
    const char *last = scanner->argument;
    bool follows_c = *last == '-' && at[-2] == 'c' && at - last <= (ptrdiff_t)sizeof "-euxc";

    /* Newer glibc runs `sh -c -- SCRIPT` for system and popen. */
    scanner->is_script =
        (follows_c || (scanner->is_script && strcmp(last, "--") == 0)) && at < scanner->end;
    scanner->is_piped = scanner->is_script && (strchr(at, '|') || strstr(at, "<<<"));
    scanner->argument = at;
    scanner->unit = scanner->is_script ? NULL : at;
    scanner->quote = '\0';
}

/* Most arguments are one option or path, of which only the last name can mean anything. */
static const char *skip_folders(const struct scanner *scanner)
{
    const char *at = scanner->argument;

    if (scanner->tool || at == scanner->end || at[strcspn(at, "=:>\"'\\ \t\n;")] != '\0')
        return at;

    const char *slash = strrchr(at, '/');
    return slash ? slash + 1 : at;
}

static const char *scan_punctuation(struct scanner *scanner, const char *at)
{
    if (*at == '\0') {
        start_argument(scanner, at + 1);
        return skip_folders(scanner);
    }
    if (*at == '\\' && (shell_is_quote(at[1]) || at[1] == '\n') && scanner->quote != '\'') {
        at++;
    } else if (shell_is_quote(*at) && (!scanner->quote || scanner->quote == *at)) {
        scanner->quote = (char)(scanner->quote ? '\0' : *at);
        scanner->unit = scanner->quote ? at + 1 : NULL;
    } else if (scanner->is_script && !scanner->quote && strchr(";|&\n", *at)) {
        scanner->tool = NULL;
        scanner->names_user = false;
    }
    return at + 1;
}

void secret_scan(const char *text, size_t size, struct suspects *found)
{
    struct scanner scanner = {
        .text = text,
        .end = text + size,
        .argument = text,
        .unit = text,
        .previous = {text, text},
        .found = found,
    };

    for (const char *at = skip_folders(&scanner); at < scanner.end;) {
        if (!is_name_byte[(unsigned char)*at]) {
            at = scan_punctuation(&scanner, at);
            continue;
        }
        scanner.name = (struct secret_span){at, end_of_name(at)};

        const char *next = scan_name(&scanner);
        scanner.previous = scanner.name;
        at = next ? next : scanner.name.end;
    }
}
