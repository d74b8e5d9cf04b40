#include "shared/tools/portable.h"

#include "shared/base/path.h"
#include "shared/tools/tool_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define EXECUTION_ROOT "/execroot/"
#define DIGITS "0123456789"

enum {
    HASH_LENGTH = 16,
    CLANG_RANDOM_LENGTH = 6,
    LONG_PID_LENGTH = 4,
};

/* What may stand beside a path in an argument or a shell script. */
static const bool is_separator[UCHAR_MAX + 1] = {
    [0] = true,   [' '] = true, ['\t'] = true, ['\n'] = true, ['"'] = true, ['\''] = true,
    ['`'] = true, ['='] = true, [';'] = true,  [':'] = true,  [','] = true, ['('] = true,
    [')'] = true, ['<'] = true, ['>'] = true,  ['|'] = true,  ['&'] = true, ['@'] = true,
};

static bool starts_with(const char *text, const char *end, const char *prefix)
{
    while (*prefix && text < end && *text == *prefix)
        text++, prefix++;
    return !*prefix;
}

static const char *skip(const char *text, const char *end, int (*is_wanted)(int))
{
    while (text < end && is_wanted((unsigned char)*text))
        text++;
    return text;
}

static int is_random_letter(int letter)
{
    return isalnum(letter) || letter == '_';
}

static int is_word_letter(int letter)
{
    return islower(letter) || letter == '_';
}

/* The kind of random name that `name` starts with, or NULL. `rest` gets what follows it. */
static const struct random_name *find_random(const char *name, const char *end, unsigned clues,
                                             const char **rest)
{
    for (const struct random_name *kind = random_names; kind->prefix; kind++) {
        if (*name != *kind->prefix || !starts_with(name, end, kind->prefix))
            continue;

        const char *random = name + strlen(kind->prefix);
        *rest = skip(random, end, is_random_letter);

        bool is_jumbled =
            *rest == end && skip(skip(random, end, is_word_letter), end, isdigit) < end;
        if (*rest - random >= kind->shortest && *rest - random <= kind->longest &&
            (kind->clues & (clues | CLUE_ANY | (is_jumbled ? CLUE_JUMBLED : 0))))
            return kind;
    }
    return NULL;
}

size_t portable_random_prefix(const char *name, size_t length)
{
    const char *rest = NULL;
    const struct random_name *kind = find_random(name, name + length, 0, &rest);

    return kind ? strlen(kind->prefix) : 0;
}

/* Appends a random name's prefix and returns what follows the name; else returns `name`. */
static const char *take_random(struct buffer *out, const char *name, const char *end,
                               unsigned clues)
{
    const char *rest = NULL;
    const struct random_name *kind = find_random(name, end, clues, &rest);

    if (!kind)
        return name;
    buffer_add(out, kind->prefix);
    buffer_add_char(out, '*');
    return rest;
}

/* A short number needs a telling prefix: in a container, foo7.o may be made by process 7. */
static bool is_pid(const struct origin *origin, const char *name, const char *digits,
                   const char *end)
{
    if (digits - name == (ptrdiff_t)strlen("conf") && starts_with(name, end, "conf") &&
        end - digits >= LONG_PID_LENGTH - 1)
        return true;
    if (end - digits < LONG_PID_LENGTH && !starts_with(name, end, "conf") &&
        !memmem(name, (size_t)(digits - name), "tmp", strlen("tmp")))
        return false;

    long number = strtol(digits, NULL, 10);
    for (size_t i = 0; i < ARRAY_LEN(origin->pids); i++)
        if (number > 0 && number == origin->pids[i])
            return true;
    return false;
}

/* clang's tcp-1a2b3c.o */
static bool is_clang_temporary(const char *dash, const char *end)
{
    const char *rest = skip(dash + 1, end, isxdigit);

    return rest - dash == CLANG_RANDOM_LENGTH + 1 && end - rest == 2 && *rest == '.';
}

/* Appends one part of a path. Returns false if it is temporary, which a hash does not make it. */
static bool add_name(struct buffer *out, const struct origin *origin, const char *name,
                     const char *end, unsigned clues)
{
    const char *copied = take_random(out, name, end, clues);
    bool lasts = copied == name;

    for (const char *next = copied; next < end;) {
        const char *rest = next + 1;
        bool is_hash = false, is_random = false;

        if (*next == '-' || *next == '.' || *next == '_') {
            const char *hex_end = skip(rest, end, isxdigit);

            is_hash = hex_end - rest >= HASH_LENGTH;
            is_random = *next == '-' && (clues & CLUE_ELSEWHERE) && is_clang_temporary(next, end);
            if (is_hash || is_random)
                next = rest, rest = hex_end;
        } else if (isdigit((unsigned char)*next)) {
            rest = skip(next, end, isdigit);
            is_random = is_pid(origin, name, next, rest);
        }
        if (is_hash || is_random) {
            buffer_append(out, copied, (size_t)(next - copied));
            buffer_add_char(out, '*');
            copied = rest;
            lasts &= !is_random;
        }
        next = rest;
    }
    buffer_append(out, copied, (size_t)(end - copied));
    return lasts;
}

static bool add_names(struct buffer *out, const struct origin *origin, const char *path,
                      const char *end, unsigned clues)
{
    bool lasts = true;

    for (const char *slash; (slash = memchr(path, '/', (size_t)(end - path))); path = slash + 1) {
        lasts &= add_name(out, origin, path, slash, clues | CLUE_FOLDER);
        buffer_add_char(out, '/');
        if (starts_with(path, slash, "tmp") || starts_with(path, slash, "temp"))
            clues |= CLUE_ELSEWHERE;
    }
    return add_name(out, origin, path, end, clues) && lasts;
}

/* The last part of a path is all that a link or another checkout leaves alone. */
static bool add_far_path(struct buffer *out, const struct origin *origin, const char *path,
                         const char *end)
{
    if (origin->keeps_folders)
        return add_names(out, origin, path, end, CLUE_ELSEWHERE);

    const char *slash = memrchr(path, '/', (size_t)(end - path));
    bool lasts = true;

    if (slash) {
        const char *before = memrchr(path, '/', (size_t)(slash - path));
        size_t size = out->size;

        lasts =
            add_name(out, origin, before ? before + 1 : path, slash, CLUE_ELSEWHERE | CLUE_FOLDER);
        buffer_truncate(out, size);
    }
    return add_name(out, origin, slash ? slash + 1 : path, end, CLUE_ELSEWHERE) && lasts;
}

const char *portable_inside(const struct origin *origin, const char *path)
{
    /* Bazel runs each action in a numbered sandbox, with a copy of the workspace in it. */
    const char *workspace = strstr(path, EXECUTION_ROOT);

    if (!origin->build_folder)
        return NULL;
    if (workspace && !strstr(origin->build_folder, EXECUTION_ROOT)) {
        const char *end = strchrnul(workspace + strlen(EXECUTION_ROOT), '/');

        return *end ? end + 1 : end;
    }

    size_t length = strlen(origin->build_folder);
    if (strncmp(path, origin->build_folder, length) != 0)
        return NULL;
    return path[length] == '/' ? path + length + 1 : path[length] ? NULL : path + length;
}

bool portable_add_path(struct buffer *out, const struct origin *origin, const char *path)
{
    const char *inside = portable_inside(origin, path), *end = path + strlen(path);
    bool lasts =
        inside ? add_names(out, origin, inside, end, 0) : add_far_path(out, origin, path, end);

    return lasts && !tool_file_is(path, FILE_SCRATCH);
}

/* A token is a word with no separator in it, such as -I/src/include. */
static void add_token(struct buffer *out, const struct origin *origin, const char *token,
                      const char *end, bool is_program)
{
    const char *path = *token == '-' && end - token > 2 ? token + 2 : token;

    while (starts_with(path, end, "./"))
        path += strlen("./");
    if (*token == '-')
        buffer_append(out, token, (size_t)MIN_OF(end - token, 2));
    if (*token == '-' && path == token)
        return;
    if (!starts_with(path, end, "/") && !starts_with(path, end, "..")) {
        add_names(out, origin, path, end, 0);
        return;
    }

    /* With no extension it may be the checkout itself, under any name. */
    const char *dot = memrchr(path, '.', (size_t)(end - path));
    bool is_file = dot && dot + 1 < end && isalpha((unsigned char)dot[1]) &&
                   !memchr(dot, '/', (size_t)(end - dot));
    if (is_file || is_program || origin->keeps_folders)
        add_far_path(out, origin, path, end);
    else
        buffer_add_char(out, '*');
}

/* The end of an option that sets the number of jobs or gives a step's place in CMake's count, or
 * `text` if it is not one. `*wants_number` is set if the number may be the next word. */
static const char *skip_varying_option(const char *text, bool *wants_number)
{
    static const char *const options[] = {"-j", "--jobs", "--parallel"};
    const char *end = text + strcspn(text, " \t\n\"';");

    if (starts_with(text, end, "--jobserver-") || starts_with(text, end, "--progress-num="))
        return end;
    for (size_t i = 0; i < ARRAY_LEN(options); i++) {
        if (!starts_with(text, end, options[i]))
            continue;

        const char *value = text + strlen(options[i]);
        if (value + strspn(value, "=" DIGITS) == end) {
            *wants_number = value == end;
            return end;
        }
    }
    return text;
}

static void add_argument(struct buffer *out, const struct origin *origin, const char *text,
                         bool is_program, bool *wants_number)
{
    while (*text) {
        const char *end = text, *rest = text;

        while (!is_separator[(unsigned char)*end])
            end++;
        if (end == text) {
            buffer_add_char(out, *text++);
            continue;
        }
        if (*wants_number && skip(text, end, isdigit) == end)
            rest = end;
        *wants_number = false;
        if (*text == '-' && (text[1] == 'j' || text[1] == '-'))
            rest = skip_varying_option(text, wants_number);
        if (rest == text)
            add_token(out, origin, text, end, is_program);
        else if (out->size > 0 && out->data[out->size - 1] == ' ')
            buffer_truncate(out, out->size - 1);
        text = rest == text ? end : rest;
    }
}

void portable_add_command(struct buffer *out, const struct origin *origin,
                          const struct program *program)
{
    const char *arg = program->argv;
    bool wants_number = false;

    for (uint32_t i = 0; i < program->argc; i++, arg = program_next_arg(arg)) {
        if (i > 0)
            buffer_add_char(out, ' ');
        add_argument(out, origin, arg, i == 0, &wants_number);
    }
}
