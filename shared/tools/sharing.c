#include "shared/tools/sharing.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/source_names.h"
#include "shared/tools/tool_table.h"

#include <string.h>
#include <strings.h>

#define ALWAYS_EXTENSIONS "log lock lck pid d Po Plo Tpo Pcls dep cmd gcda profraw dirstamp"
#define NEVER_EXTENSIONS "h hh hpp hxx inc def s rs go java o obj lo a la so mod gch pch"

static const char *const own_state[] = {"/.git/", "/.hg/", "/.ninja_", "/gmon.out"};
static const char *const likely_words[] = {"log",   "logs",   "lock",  "locks", "lockfile",
                                           "mutex", "depend", "stamp", "deps"};

static const char *after_common_folders(const char *path, const char *root)
{
    const char *rest = path;

    for (size_t i = 0; path[i]; i++) {
        if (path[i] == '/' && (root[i] == '/' || !root[i]))
            rest = path + i;
        if (path[i] != root[i])
            break;
    }
    return rest;
}

static bool has_likely_word(const char *text)
{
    while (*text) {
        size_t length = 0;

        while (chars_is_letter(text[length]))
            length++;
        for (size_t i = 0; i < ARRAY_LEN(likely_words); i++)
            if (strlen(likely_words[i]) == length && !strncasecmp(text, likely_words[i], length))
                return true;
        text += MAX_OF(length, 1);
    }
    return false;
}

enum sharing sharing_of_path(const char *path, const char *root)
{
    const char *rest = after_common_folders(path, root ? root : "");

    if (words_has_extension(path, ALWAYS_EXTENSIONS) || tool_file_is(path, FILE_SCRATCH))
        return SHARING_ALWAYS;
    for (size_t i = 0; i < ARRAY_LEN(own_state); i++)
        if (strstr(rest, own_state[i]))
            return SHARING_ALWAYS;
    if (source_names_include(path) || words_has_extension(path, NEVER_EXTENSIONS))
        return SHARING_NEVER;
    return strcasestr(rest, "cache") || has_likely_word(rest) ? SHARING_LIKELY : SHARING_UNKNOWN;
}

bool sharing_only_looks(const struct program *program)
{
    struct tool_call call = tool_of_program(program);

    return words_listed(call.name, "git hg makedepend") ||
           (call.tool->style == STYLE_COMPILER && tool_has_argument(&call, "-M -MM -Eonly"));
}

bool sharing_only_touches(const struct program *program)
{
    struct tool_call call = tool_of_program(program);
    const char *mode = strcmp(call.name, "cmake") == 0 ? tool_option_value(&call, "-E") : NULL;

    return words_listed(mode ? mode : call.name, "touch touch_nocreate");
}

bool sharing_takes_lock(const struct program *program)
{
    return words_listed(tool_of_program(program).name, "flock lockf lockfile dotlockfile");
}

uint64_t sharing_scheduler_key(const struct program *scheduler)
{
    struct tool_call call = tool_of_program(scheduler);
    struct buffer place = {0};

    /* Other tools, like cargo, find one build folder from many places. */
    if (call.tool->style == STYLE_MAKE) {
        const char *folder = tool_folder_option(&call), *file = tool_option_value(&call, "-f");

        path_resolve(&place, scheduler->cwd, folder ? folder : ".");
        buffer_printf(&place, "/%s", file ? file : "");
    }

    uint64_t key = hash_mix(hash_bytes(buffer_text(&place), place.size), (uintptr_t)call.tool);
    buffer_free(&place);
    return key;
}
