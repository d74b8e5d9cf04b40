#include "shared/tools/headers.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/source_names.h"
#include "shared/tools/compile_phases.h"
#include "shared/tools/driver_command.h"
#include "shared/tools/project_files.h"
#include "shared/tools/subject.h"
#include "shared/tools/work.h"

#include <string.h>

/* With GCC 12 and Clang 14 on a server core, the rate for C++ is from 0.11 to 0.28. */
#define CXX_US_PER_BYTE 0.18
#define C_US_PER_BYTE 0.04
#define MOST_PARSING_SHARE 0.9 /* of a compile's CPU time */

#define OPTIONS_THAT_NAME_FILES \
    "-o -MF -MT -MQ -dumpbase -dumpdir -auxbase -auxbase-strip -main-file-name -dependency-file"
/* Any larger header brings these in. */
#define SMALL_STANDARD_HEADERS                                                                   \
    "bit cassert cctype cerrno cfloat climits clocale compare concepts cstdarg cstddef cstdint " \
    "cstdio cstdlib cstring ctime cwchar cwctype exception initializer_list ios iosfwd limits "  \
    "new numbers ratio stdexcept streambuf system_error type_traits typeinfo utility version"

static const char *const foreign_folders[] = {"/third_party/", "/third-party/", "/thirdparty/",
                                              "/3rdparty/",    "/vendor/",      "/external/",
                                              "/_deps/",       "/subprojects/"};

bool headers_are_parsed_by(const struct build *build, const struct program *program)
{
    if (program->timings)
        return compile_phases_timed(program).frontend_us > 0;
    return program->reads != NO_READS && !program->forked &&
           tool_of_program(program).tool->work == WORK_COMPILE &&
           subject_source_read(build, program) != NO_FILE &&
           driver_compiles((struct words){program->argv, program->argc});
}

bool headers_are_precompiled(const struct build *build, const struct program *program)
{
    struct tool_call call = tool_of_program(program);

    FOR_EACH_READ (read, build, program)
        if (words_has_extension(build->files.items[read.file].path, "gch pch"))
            return true;
    return tool_has_argument(&call, "-include-pch -emit-pch -Winvalid-pch c++-header c-header");
}

static bool parses_c(const struct build *build, const struct program *program)
{
    const char *source = subject_source_path(build, program);

    return source && path_has_suffix(source, ".c") && !strstr(program->argv, "++") &&
           !path_has_suffix(program->argv, "plus");
}

uint64_t headers_flags_key(const struct build *build, const struct program *program)
{
    struct words words = {program->argv, program->argc};
    uint64_t key = hash_mix(hash_mix(0, (uintptr_t)program->cwd), parses_c(build, program));

    for (const char *word; (word = words_take(&words));) {
        if (words_listed(word, OPTIONS_THAT_NAME_FILES))
            words_take(&words);
        else if (!source_names_include(word) &&
                 !words_has_extension(word, "d o obj dwo gcno Tpo") &&
                 !chars_after(word, "-frandom-seed") && !chars_after(word, "-ftime-trace"))
            key = hash_mix(key, hash_text(word));
    }
    return key;
}

double headers_parse_us_per_byte(const struct build *build, const struct program *program)
{
    double usual = parses_c(build, program) ? C_US_PER_BYTE : CXX_US_PER_BYTE, bytes = 1;

    FOR_EACH_READ (read, build, program)
        if (header_is_named_like_one(build->files.items[read.file].path))
            bytes += (double)MAX_OF(build->files.items[read.file].size, 0);
    return MIN_OF(usual, MOST_PARSING_SHARE * (double)program_cpu_us(program) / bytes);
}

bool header_is_named_like_one(const char *path)
{
    return words_has_extension(path, "h hh hpp hxx h++ H tcc ipp inl inc def txx cuh") ||
           (strstr(path, "/include/") && !strchr(path_base(path), '.'));
}

bool header_is_stable(const struct build *build, uint32_t program, const char *path)
{
    const char *shown = project_file_shown(build, path);

    for (size_t i = 0; i < ARRAY_LEN(foreign_folders); i++)
        if (strstr(shown == path ? path : shown - 1, foreign_folders[i]))
            return true;
    return !project_file_is_own(build, program, path) || strstr(path, "/include/c++/");
}

/* What follows .../c++/12/ or .../c++/v1/; else NULL. */
static const char *within_cxx_library(const char *path)
{
    const char *folder = strstr(path, "/c++/"), *rest = folder ? folder + strlen("/c++/") : NULL;

    return rest && (chars_is_digit(*rest) || chars_after(rest, "v1/")) && strchr(rest, '/')
               ? strchr(rest, '/') + 1
               : rest;
}

bool header_is_standard(const char *path)
{
    const char *name = within_cxx_library(path);

    return name && !strpbrk(name, "/.") && *name != '_' &&
           !words_listed(name, SMALL_STANDARD_HEADERS);
}

bool header_is_implicit(const char *path)
{
    return strcmp(path_base(path), "stdc-predef.h") == 0;
}

const char *header_spelling(const struct program *program, const char *path)
{
    const char *spelling = within_cxx_library(path);
    struct tool_call call = tool_of_program(program);
    struct buffer folder = {0};

    if (header_is_implicit(path) || words_listed(path_base(path), "assert.h cassert") ||
        (strstr(path, "/bits/") && !path_has_suffix(path, "/stdc++.h")))
        return NULL;
    for (const char *word, *rest; !spelling && (word = driver_take_search_folder(&call));) {
        path_resolve(&folder, program->cwd, word);
        if ((rest = chars_after(path, folder.data)) && *rest == '/')
            spelling = rest + 1;
    }
    buffer_free(&folder);
    if (spelling)
        return spelling;
    for (const char *mark = path; (mark = strstr(mark, "/include/")); mark++)
        spelling = mark + strlen("/include/");

    const char *slash = spelling ? strchr(spelling, '/') : NULL;
    return slash && memmem(spelling, (size_t)(slash - spelling), "-linux-", 7) ? slash + 1
                                                                               : spelling;
}

/* CMake puts objects in CMakeFiles/TARGET.dir, and Meson in TARGET.p. NULL for any other build. */
static const char *target_of(const struct build *build, uint32_t program, const char *after,
                             struct pool *pool)
{
    struct work work = work_of(build, &build->programs.items[program], pool);
    const char *output = tool_option_value(&work.driver_call, "-o");
    const char *end = output ? strstr(output, after) : NULL;
    const char *slash = end ? memrchr(output, '/', (size_t)(end - output)) : NULL;
    const char *name = slash ? slash + 1 : output;

    return end ? pool_intern(pool, pool_copy(pool, name, (size_t)(end - name))) : NULL;
}

static const char *advise_for_cmake(const struct build *build, const uint32_t *programs,
                                    size_t count, const char *headers, struct pool *pool)
{
    const char *first = target_of(build, programs[0], ".dir/", pool);
    struct buffer others = {0};
    struct map named = {0};

    for (size_t i = 1; i < count; i++) {
        const char *target = target_of(build, programs[i], ".dir/", pool);

        if (target && target != first && map_get(&named, (uintptr_t)target) == MAP_ABSENT) {
            buffer_printf(&others, "%s%s", others.size > 0 ? ", " : "", target);
            map_put(&named, (uintptr_t)target, 0);
        }
    }

    const char *advice = pool_printf(
        pool, "Precompile them: `target_precompile_headers(%s PRIVATE %s)`.", first, headers);
    if (others.size > 0)
        advice = pool_printf(
            pool, "%s Share that with `target_precompile_headers(TARGET REUSE_FROM %s)` for %s.",
            advice, first, others.data);
    buffer_free(&others);
    map_free(&named);
    return advice;
}

const char *headers_advise_precompiling(const struct build *build, const uint32_t *programs,
                                        size_t count, const char *headers, struct pool *pool)
{
    const struct program *first = &build->programs.items[programs[0]];
    struct work work = work_of(build, first, pool);
    const char *meson_target = target_of(build, programs[0], ".p/", pool), *advice;
    bool is_c = parses_c(build, first);

    if (target_of(build, programs[0], ".dir/", pool))
        advice = advise_for_cmake(build, programs, count, headers, pool);
    else if (meson_target)
        advice = pool_printf(pool,
                             "Precompile them: include %s in pch/common.h, and give the target of "
                             "%s `%s_pch: 'pch/common.h'`.",
                             headers, meson_target, is_c ? "c" : "cpp");
    else
        advice = pool_printf(
            pool,
            "Precompile them: include %s in common.h, compile that with the same flags and "
            "`-x %s-header -o common.h.gch`, and add `-include common.h`.",
            headers, is_c ? "c" : "c++");
    if (!work_find_ancestor(&work, "ccache"))
        return advice;
    return pool_printf(pool, "%s ccache then needs `sloppiness = pch_defines,time_macros`.",
                       advice);
}
