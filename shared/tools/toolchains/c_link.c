/* Advice on linking, link-time optimisation and archives. */
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/work.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The first releases of GCC that take these options. */
enum {
    GCC_WITH_LLD = 9,
    GCC_WITH_LTO_AUTO = 10,
    GCC_WITH_MOLD = 12,
};

/* GCC keeps its passes in a folder that is named for its version. 0 if it is unknown. */
static long gcc_version(const struct work *work)
{
    const struct program *pass = work_find_passes(work, "collect2 lto1", NULL).first;
    const char *base = pass && pass->exe ? path_base(pass->exe) : NULL;
    const char *slash =
        base && base > pass->exe ? memrchr(pass->exe, '/', (size_t)(base - 1 - pass->exe)) : NULL;

    return slash && isdigit((unsigned char)slash[1]) ? strtol(slash + 1, NULL, 10) : 0;
}

/* A plain -flto after -flto=auto leaves the number of jobs as it was. */
static bool asks_for_parallel_lto(const struct work *work)
{
    const char *option = work_find_argument(work, "-flto=");

    return (option && !path_has_suffix(option, "=1")) ||
           work_find_passes(work, "make gmake", NULL).count > 0;
}

/* GCC analyses the whole program on one core, and then compiles it in parts. */
static const char *advise_on_gcc_lto(const struct work *work, enum advice_goal goal)
{
    if (goal == ADVICE_LESS_MEMORY)
        return "This is link-time optimisation. Turn it off with -fno-lto when compiling.";
    if (asks_for_parallel_lto(work) || tool_has_response_file(&work->driver_call) ||
        work_find_passes(work, "lto1", "-fltrans").count < 2)
        return "This is link-time optimisation, which compiles the whole program at each link.";
    return pool_printf(work->pool,
                       "This is link-time optimisation, one part at a time. Link with %s to run "
                       "the parts side by side.",
                       gcc_version(work) >= GCC_WITH_LTO_AUTO ? "-flto=auto" : "-flto=N");
}

static const char *advise_on_clang_lto(const struct work *work, enum advice_goal goal)
{
    if (!work_find_argument(work, "-flto=thin") && !work_find_argument(work, "-plugin-opt=thinlto"))
        return goal == ADVICE_FASTER
                   ? "This is link-time optimisation, on one core. Compile and link with "
                     "-flto=thin, which runs in parallel."
                   : "This is link-time optimisation. Turn it off with -fno-lto when compiling.";
    if (goal != ADVICE_FASTER)
        return NULL;
    if (work_find_argument(work, "cache-dir") || tool_has_response_file(&work->driver_call) ||
        !strstr(work->call.name, "lld"))
        return "This is ThinLTO, which compiles the whole program at the link.";
    return "This is ThinLTO. With -Wl,--thinlto-cache-dir=DIR, later links compile only what has "
           "changed.";
}

static bool is_clang_lto(const struct work *work)
{
    return !work_find_passes(work, "collect2", NULL).first &&
           (work_find_argument(work, "-plugin-opt=mcpu") || work_find_argument(work, "LLVMgold") ||
            tool_has_argument(&work->driver_call, "-flto -flto=full -flto=thin"));
}

/* Whether most of the build's compiles put full debug information in their objects. */
static bool objects_hold_debug_info(const struct build *build)
{
    size_t compiles = 0, with_debug_info = 0;

    for (size_t i = 0; i < build->programs.count; i++) {
        struct tool_call call = tool_of_program(&build->programs.items[i]);

        if (!tool_has(&call, TOOL_COMPILES_C) || !tool_has_argument(&call, "-c"))
            continue;
        compiles++;
        with_debug_info += tool_has_argument(&call, "-g -g2 -g3 -ggdb -ggdb3") &&
                           !tool_has_argument(&call, "-gsplit-dwarf -g0 -g1");
    }
    return with_debug_info > compiles / 2;
}

static bool has_name(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if ((at == text || !chars_is_lower(at[-1])) && !chars_is_lower(at[strlen(name)]))
            return true;
    return false;
}

static bool names_parallel_linker(const char *text)
{
    return text && (has_name(text, "mold") || has_name(text, "lld"));
}

/* `ld` is often a link to another linker, in a folder of that linker's own. */
bool work_is_serial_link(const struct work *work)
{
    return work->call.tool->work == WORK_LINK && !work->program->forked &&
           !names_parallel_linker(work->call.path) &&
           !names_parallel_linker(work_find_argument(work, "-fuse-ld="));
}

static const char *suggest_linker(const struct work *work)
{
    bool is_gcc = work_find_passes(work, "collect2", NULL).first;
    long version = gcc_version(work);

    if (!tool_has(&work->driver_call, TOOL_COMPILES_C))
        return "Try a parallel linker in its place: ld.lld or mold.";
    if (!is_gcc || version >= GCC_WITH_MOLD)
        return "Try a parallel linker: -fuse-ld=lld or -fuse-ld=mold.";
    return version >= GCC_WITH_LLD ? "Try a parallel linker: -fuse-ld=lld." : NULL;
}

const char *advise_on_link(const struct work *work, enum advice_goal goal)
{
    if (strcmp(work->driver_call.name, "rustc") == 0)
        return advise_on_rust_link(work, goal);
    if (work->call.tool->work == WORK_LTO || work_find_passes(work, "lto1", NULL).first)
        return advise_on_gcc_lto(work, goal);
    if (is_clang_lto(work))
        return advise_on_clang_lto(work, goal);
    if (goal == ADVICE_FASTER && work_is_serial_link(work))
        return suggest_linker(work);
    if (objects_hold_debug_info(work->build))
        return "Compile with -gsplit-dwarf, which keeps most debug information from the linker.";
    return NULL;
}

const char *advise_on_archive(const struct work *work, enum advice_goal goal)
{
    struct words words = work->call.arguments;
    const char *operation = words_take(&words);

    /* gcc-ar puts its plugin first. */
    if (operation && strcmp(operation, "--plugin") == 0 && words_take(&words))
        operation = words_take(&words);
    if (goal != ADVICE_FASTER || strcmp(work->call.name, "ar") != 0 || !operation ||
        !strpbrk(operation, "qr") || strpbrk(operation, "T@") ||
        tool_has_argument(&work->call, "--thin -T"))
        return NULL;
    return "If the archive stays in the build folder, make it thin with ar's T modifier, so that "
           "no object is copied.";
}
