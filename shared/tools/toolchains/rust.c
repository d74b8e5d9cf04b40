/* rustc, and the build scripts and tests that cargo runs. */
#include "shared/base/path.h"
#include "shared/tools/portable.h"
#include "shared/tools/subject.h"
#include "shared/tools/tool_table.h"

#include <string.h>

static bool add_crate(struct buffer *out, struct tool_call call)
{
    const char *crate = tool_option_value(&call, "--crate-name");

    if (!crate || crate[strspn(crate, "_")] == '\0') /* cargo asks questions with the crate ___ */
        return subject_add_source(out, call);
    if (strncmp(crate, "build_script_", strlen("build_script_")) == 0 &&
        subject_add_file(out, tool_option_value(&call, "--out-dir")))
        return subject_add_file(out, subject_named_sources(call).first) ||
               subject_add_word(out, "build.rs");
    return subject_add_word(out, crate);
}

/* rustc writes dozens of files with changing names, wherever cargo's target folder is. A crate's
 * name and kind say more. */
static bool add_crate_key(struct buffer *out, struct tool_call call, const struct program *program)
{
    const char *folder = tool_option_value(&call, "--out-dir");
    const char *name = tool_option_value(&call, "--crate-name");
    const char *kind = tool_option_value(&call, "--crate-type");

    (void)program;
    if (!folder || !name)
        return false;
    buffer_printf(out, "rustc %s %s in ", name, kind ? kind : "test");
    portable_add_path(out, &(struct origin){0}, folder);
    return true;
}

static bool has_debug_info(const struct work *work)
{
    const char *level = work_find_argument(work, "debuginfo=");

    if (level && !strstr(level, "strip=") && !strstr(level, "split-"))
        return strstr(level, "=2") || strstr(level, "=full");
    return tool_has_argument(&work->driver_call, "-g debuginfo=2 -Cdebuginfo=2");
}

static const char *lower_debug_info(const struct work *work)
{
    if (!has_debug_info(work))
        return NULL;
    return work_find_ancestor(work, "cargo")
               ? "If you need no debugger, set debug = false in the Cargo profile."
               : "If you need no debugger, build it with -C debuginfo=0.";
}

static const char *advise_on_crate(const struct work *work, enum advice_goal goal)
{
    if (goal != ADVICE_FASTER && goal != ADVICE_LESS_MEMORY)
        return NULL;
    if (tool_has_argument(&work->call, "lto lto=fat lto=yes lto=on -Clto -Clto=fat"))
        return work_find_ancestor(work, "cargo")
                   ? "This includes link-time optimisation. Set lto = false in the Cargo profile."
                   : "This includes link-time optimisation. Build it without -C lto.";
    if (goal == ADVICE_FASTER &&
        tool_has_argument(&work->call, "codegen-units=1 -Ccodegen-units=1"))
        return "With codegen-units=1, rustc makes code on one core. Raise it.";
    return lower_debug_info(work);
}

const char *advise_on_rust_link(const struct work *work, enum advice_goal goal)
{
    if (goal == ADVICE_FASTER && work_is_serial_link(work))
        return "Try a parallel linker: pass rustc -C link-arg=-fuse-ld=lld.";
    return NULL;
}

/* A build script lies in a folder that is named for its crate. */
static bool add_script_crate(struct buffer *out, struct tool_call call)
{
    return subject_add_folder_of(out, call.path);
}

static bool add_script_key(struct buffer *out, struct tool_call call, const struct program *program)
{
    (void)call;
    buffer_add(out, program->name);
    return true;
}

/* Tests and benchmarks run from deps/, and other programs from a copy beside that folder. */
static enum title add_test_title(struct buffer *out, const struct untitled_step *step)
{
    struct tool_call call = step->call;
    const char *base = path_base(call.path);

    if (strcmp(call.name, "rustdoc") == 0 && tool_has_argument(&call, "--test")) {
        buffer_add(out, "doctest");
        add_crate(out, call);
        return TITLE_WHOLE;
    }
    if (base - call.path < (ptrdiff_t)strlen("/deps/") ||
        strncmp(base - strlen("/deps/"), "/deps/", strlen("/deps/")) != 0)
        return TITLE_NONE;
    buffer_add(out, tool_has_argument(&call, "--bench")  ? "bench"
                    : tool_has_argument(&call, "--list") ? "list"
                                                         : "test");
    subject_add_file(out, base);
    if (tool_has_argument(&call, "--exact")) /* nextest gives each test a process */
        subject_add_word(out, tool_take_operand(&call));
    return TITLE_IN_FOLDER;
}

const struct toolchain cargo_toolchain = {.add_title = add_test_title};
const struct toolchain rustc_toolchain = {NULL, add_crate, add_crate_key,
                                          .advise = advise_on_crate};
const struct toolchain build_script_toolchain = {NULL, add_script_crate, .add_key = add_script_key};
