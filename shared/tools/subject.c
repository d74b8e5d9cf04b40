#include "shared/tools/subject.h"

#include "shared/base/path.h"
#include "shared/signal_safe/source_names.h"
#include "shared/tools/portable.h"
#include "shared/tools/tool_table.h"

#include <ctype.h>
#include <string.h>

#define SOURCES_SUFFIX " sources)"

enum {
    MAX_PART_LENGTH = 48,
    CARGO_HASH_LENGTH = 16,
    RANDOM_LENGTH = 6, /* of the XXXXXX that mkstemp fills */
};

static const char source_extensions[] =
    "c cc cpp cxx c++ C i ii m mm s S sx asm cu f F f90 F90 f95 "
    "d rs go java kt scala swift hs ml mli proto y yy l ll cppm";
static const char header_extensions[] = "h hh hpp hxx";

void subject_add_text(struct buffer *out, const char *text, size_t length)
{
    size_t start = out->size;
    size_t shown = MIN_OF(length, MAX_PART_LENGTH);

    while (shown < length && shown > 0 && ((unsigned char)text[shown] & 0xc0) == 0x80)
        shown--;
    buffer_append(out, text, shown);
    for (size_t i = start; i < out->size; i++)
        if ((unsigned char)out->data[i] < ' ')
            out->data[i] = ' ';
    if (shown < length)
        buffer_add(out, "...");
}

void subject_add_path_text(struct buffer *out, const char *path)
{
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1) {
        subject_add_text(out, path, (size_t)(slash - path));
        buffer_add_char(out, '/');
    }
    subject_add_text(out, path, strlen(path));
}

static bool add_part(struct buffer *out, const char *text, size_t length)
{
    if (length == 0)
        return false;
    buffer_add_char(out, ' ');
    subject_add_text(out, text, length);
    return true;
}

bool subject_add_word(struct buffer *out, const char *word)
{
    return word && add_part(out, word, strlen(word));
}

static bool ends_in_hash(const char *name, size_t length, size_t hash_length)
{
    return length > hash_length + 1 && name[length - hash_length - 1] == '-' &&
           strspn(name + length - hash_length, "0123456789abcdef") >= hash_length;
}

/* gcc's ccXXXXXX.s, clang's /tmp/tcp-1a2b3c.o and mktemp's tmp.XXXXXXXXXX. */
static bool is_temporary(const char *path, const char *base)
{
    size_t length = strcspn(base, ".");
    bool in_temporary_folder = strstr(path, "tmp/") != NULL;

    if (length == strlen("cc") + RANDOM_LENGTH && base[0] == 'c' && base[1] == 'c') {
        bool is_word = strspn(base, "abcdefghijklmnopqrstuvwxyz_-") >= length;

        return !is_word || (base > path + 3 && strncmp(base - 4, "tmp/", 4) == 0);
    }
    if (strncmp(base, "tmp.", strlen("tmp.")) == 0)
        return strlen(base) >= strlen("tmp.") + RANDOM_LENGTH;
    return in_temporary_folder && path_has_suffix(base, ".o") &&
           ends_in_hash(base, length, RANDOM_LENGTH);
}

/* Adds the last part of the first `length` bytes of a path. */
static bool add_last_part(struct buffer *out, const char *path, size_t length)
{
    while (length > 0 && path[length - 1] == '/')
        length--;

    const char *slash = memrchr(path, '/', length);
    const char *base = slash ? slash + 1 : path;
    length -= (size_t)(base - path);
    if (strspn(base, ".-") >= length || strcmp(path, "/dev/null") == 0 ||
        is_temporary(path, base) || memchr(base, '$', length)) /* a shell has yet to expand it */
        return false;
    if (ends_in_hash(base, length, CARGO_HASH_LENGTH))
        length -= CARGO_HASH_LENGTH + 1;

    size_t prefix_length = portable_random_prefix(base, length);
    if (!add_part(out, base, prefix_length > 0 ? prefix_length : length))
        return false;
    buffer_add(out, prefix_length > 0 ? "*" : "");
    return true;
}

bool subject_add_file(struct buffer *out, const char *path)
{
    return path && add_last_part(out, path, strlen(path));
}

bool subject_add_folder_of(struct buffer *out, const char *path)
{
    return add_last_part(out, path, (size_t)(path_base(path) - path));
}

/* As opposed to an expression, a sentence or a setting. */
static bool looks_like_name(const char *word)
{
    return *word && !strpbrk(word, " \t\n=*?$^|;<>(){}[]\\\"'`@");
}

static bool add_output(struct buffer *out, struct tool_call call)
{
    /* `-oFILE` is rarer than long options that start with an o. */
    for (const char *word; (word = words_take(&call.arguments));) {
        if (strcmp(word, "-o") == 0 || strcmp(word, "--output") == 0) {
            word = words_take(&call.arguments);
            return word && looks_like_name(path_base(word)) && subject_add_file(out, word);
        }
    }
    return false;
}

static void count_source(struct named_sources *sources, const char *word)
{
    if (sources->count++ == 0)
        sources->first = word;
}

struct named_sources subject_named_sources(struct tool_call call)
{
    struct named_sources sources = {0}, headers = {.are_headers = true};
    /* After `-x c`, a file with any name is a source. */
    const char *language =
        call.tool->traits & TOOL_COMPILES_C ? tool_option_value(&call, "-x") : NULL;
    const char *other = NULL;

    for (const char *word; (word = tool_take_operand(&call));) {
        /* cc1 takes its dependency file as an operand of -MD. */
        if (*word == '@' || (path_has_suffix(word, ".d") && !tool_has(&call, TOOL_COMPILES_D)))
            continue;
        if (words_has_extension(word, source_extensions))
            count_source(&sources, word);
        else if (words_has_extension(word, header_extensions))
            count_source(&headers, word);
        else if (!other)
            other = word;
    }
    if (language && other && sources.count + headers.count == 0)
        count_source(&sources, other);
    return sources.count > 0 || headers.count == 0 ? sources : headers;
}

bool subject_add_source(struct buffer *out, struct tool_call call)
{
    struct named_sources sources = subject_named_sources(call);

    if (sources.count < 2)
        return subject_add_file(out, sources.first) || add_output(out, call);
    add_output(out, call);
    if (call.arguments.count < TOOL_MAX_ARGUMENTS)
        buffer_printf(out, " (%u" SOURCES_SUFFIX, sources.count);
    else
        buffer_add(out, " (many" SOURCES_SUFFIX);
    return true;
}

bool subject_counts_sources(const char *name)
{
    return path_has_suffix(name, SOURCES_SUFFIX);
}

uint32_t subject_source_read(const struct build *build, const struct program *program)
{
    uint32_t found = NO_FILE;

    FOR_EACH_READ (read, build, program)
        if (source_names_include(build->files.items[read.file].path))
            return read.file;
    FOR_EACH_ACCESS (access, build, program)
        if (found == NO_FILE && access->kind == ACCESS_READ &&
            source_names_include(build->files.items[access->file].path))
            found = access->file;
    return found;
}

const char *subject_source_path(const struct build *build, const struct program *program)
{
    struct tool_call call = tool_of_program(program);

    if (call.tool->style != STYLE_COMPILER)
        return NULL;

    const char *named = subject_named_sources(call).first;
    uint32_t read = named ? NO_FILE : subject_source_read(build, program);
    return read == NO_FILE ? named : build->files.items[read].path;
}

bool subject_add_first_name(struct buffer *out, struct tool_call call)
{
    for (const char *word; (word = tool_take_operand(&call));)
        if (looks_like_name(word) && subject_add_file(out, word))
            return true;
    return false;
}

static bool add_last_name(struct buffer *out, struct tool_call call)
{
    const char *last = NULL;

    for (const char *word; (word = tool_take_operand(&call));)
        last = word;
    return last && looks_like_name(last) && subject_add_file(out, last);
}

static bool add_archive(struct buffer *out, struct tool_call call)
{
    struct tool_call rest = call;

    for (const char *word; (word = tool_take_operand(&rest));)
        if (*word != '@' && words_has_extension(word, "a lib rlib"))
            return subject_add_file(out, word);
    if (strcmp(call.name, "ar") == 0 && call.arguments.count && *call.arguments.next != '-')
        words_take(&call.arguments); /* the operation */
    return subject_add_first_name(out, call);
}

static bool add_target(struct buffer *out, struct tool_call call, const char *cwd)
{
    if (subject_add_file(out, tool_folder_option(&call)))
        return true;
    for (const char *word; (word = tool_take_operand(&call));) {
        /* Linux's makes all run in one folder, and this says which they work on. */
        if (strncmp(word, "obj=", strlen("obj=")) == 0 &&
            subject_add_file(out, word + strlen("obj=")))
            return true;
        if (!looks_like_name(word) || isdigit((unsigned char)*word) ||
            words_listed(word, "all all-am all-recursive"))
            continue;

        /* CMake's targets are CMakeFiles/NAME.dir/build. */
        const char *suffix = strstr(word, ".dir/");
        return suffix ? add_last_part(out, word, (size_t)(suffix - word))
                      : subject_add_file(out, word);
    }
    return subject_add_file(out, cwd);
}

static bool add_subcommand(struct buffer *out, struct tool_call call)
{
    const char *word = tool_take_operand(&call);

    if (!word || !looks_like_name(word) || !subject_add_word(out, word))
        return false;
    return !words_listed(word, "run run-script exec") || subject_add_first_name(out, call);
}

static bool add_script(struct buffer *out, struct tool_call call)
{
    for (const char *word; (word = words_take(&call.arguments));) {
        if (word[0] != '-')
            return looks_like_name(path_base(word)) && subject_add_file(out, word);
        if (call.tool->style == STYLE_INTERPRETER && words_listed(word, "-c -e -E -pe -ne -le"))
            return subject_add_word(out, word);
        if (words_listed(word, call.tool->valued_options))
            words_take(&call.arguments);
    }
    return false;
}

bool subject_add(struct buffer *out, struct tool_call call, const char *cwd)
{
    if (call.tool->toolchain && call.tool->toolchain->add_subject)
        return call.tool->toolchain->add_subject(out, call);
    switch (call.tool->style) {
    case STYLE_OTHER:
        return add_output(out, call) || subject_add_first_name(out, call);
    case STYLE_FILTER:
        return tool_take_operand(&call) && add_last_name(out, call);
    case STYLE_FILES:
        return add_last_name(out, call);
    case STYLE_COMPILER:
        return subject_add_source(out, call);
    case STYLE_LINKER:
        return add_output(out, call);
    case STYLE_ARCHIVER:
        return add_archive(out, call);
    case STYLE_MAKE:
        return add_target(out, call, cwd);
    case STYLE_SUBCOMMAND:
        return add_subcommand(out, call);
    case STYLE_INTERPRETER:
    case STYLE_SHELL:
        return add_script(out, call);
    default:
        return false;
    }
}
