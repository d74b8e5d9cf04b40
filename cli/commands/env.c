/* proctrace env: the shell lines that switch automatic tracing on. */
#include "cli/command.h"
#include "cli/support/build_tools.h"
#include "cli/support/install.h"
#include "cli/support/message.h"
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/base/text.h"
#include "shared/session/folder.h"
#include "shared/session/settings.h"
#include "shared/signal_safe/shims.h"
#include "shared/signal_safe/variables.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_DIR,
    OPTION_KEEP,
};

static const struct option_spec options[] = {
    [OPTION_DIR] = {"dir", 0, "DIR",
                    .help = "Keep journals and traces in this folder, by setting PROCTRACE_DIR"},
    [OPTION_KEEP] = {"keep", 0, "COUNT|SIZE",
                     .help =
                         "Keep only the latest automatic traces: this many, or as many as fit in a "
                         "size such as 500M. It sets " VARIABLE_KEEP},
    {0},
};

static void print_export(const char *name, const char *value)
{
    struct buffer word = {0};

    text_add_shell_word(&word, value);
    printf("export %s=%s\n", name, word.data);
    buffer_free(&word);
}

static bool prepare_folder(const char *named, char folder[PATH_MAX], struct error *err)
{
    if (!*named)
        return error_set(err, "the value of --dir is empty");
    setenv("PROCTRACE_DIR", named, true);
    return folder_prepare(FOLDER_NAMED, folder, err) &&
           (access(folder, W_OK | X_OK) == 0 ||
            error_from_errno(err, "cannot write in the folder '%s'", folder)) &&
           (realpath(named, folder) || error_from_errno(err, "cannot find '%s'", named));
}

/* The folder is named for what it holds, so that it never changes under another shell. */
static bool make_shims_in(enum folder_choice choice, const struct build_tools *tools,
                          struct buffer *folder, struct error *err)
{
    char program[PATH_MAX], parent[PATH_MAX], link[2 * PATH_MAX];

    if (!install_find_program(program, err) || !folder_prepare(choice, parent, err))
        return false;

    uint64_t hash = hash_text(program);
    for (const struct build_tool *tool = tools->list.items;
         tool < tools->list.items + tools->list.count; tool++)
        if (tool->way == WAY_BY_PARENT)
            hash = hash_mix(hash, hash_text(tool->name));
    buffer_truncate(folder, 0);
    buffer_printf(folder, "%s/" SHIMS_FOLDER "%016" PRIx64, parent, hash);
    if (strchr(folder->data, ':'))
        return error_set(err, "PATH cannot hold the folder '%s'", parent);
    for (const struct build_tool *tool = tools->list.items;
         tool < tools->list.items + tools->list.count; tool++) {
        snprintf(link, sizeof link, "%s/%s", folder->data, tool->name);
        if (tool->way == WAY_BY_PARENT &&
            !(path_make_parents(link, 0700, err) &&
              (symlink(program, link) == 0 || errno == EEXIST ||
               error_from_errno(err, "cannot make the link '%s'", link))))
            return false;
    }
    return true;
}

static void print_shims(const char *folder)
{
    struct buffer word = {0};

    text_add_shell_word(&word, folder);
    printf("export PATH=%s:\"${PATH#%s:}\"\n", word.data, word.data);
    buffer_free(&word);
}

/* The shell that evaluates our lines has no probe, so it finds static tools through shims. */
static void cover_own_shell(void)
{
    struct build_tools tools;
    struct buffer folder = {0};
    struct error err = {""};
    bool wants_shims = false;

    build_tools_find(&tools);
    for (size_t i = 0; i < tools.list.count; i++)
        wants_shims |= tools.list.items[i].way == WAY_BY_PARENT;

    bool has_shims = wants_shims && (make_shims_in(FOLDER_STATE, &tools, &folder, &err) ||
                                     make_shims_in(FOLDER_TEMPORARY, &tools, &folder, &err));
    if (has_shims)
        print_shims(folder.data);
    for (size_t i = 0; i < tools.list.count; i++) {
        const struct build_tool *tool = &tools.list.items[i];

        if (tool->way == WAY_NONE)
            message_print("%s %s, so it starts no trace: run it with proctrace-run", tool->path,
                          tool->obstacle);
        else if (tool->way == WAY_BY_PARENT && !has_shims)
            message_print("%s %s, so it starts no trace when this shell runs it (%s)", tool->path,
                          tool->obstacle, err.message);
    }
    if (has_shims)
        puts("# This shell traces a static tool only if it finds it through that first folder.");
    buffer_free(&folder);
    build_tools_free(&tools);
}

static int run_env(const struct arguments *arguments, struct error *err)
{
    const char *named = arguments->values[OPTION_DIR];
    const char *keep = arguments->values[OPTION_KEEP];
    char probe[PATH_MAX], folder[PATH_MAX];

    if (!settings_parse_keep(keep, &(struct record_keep){0}, err))
        return STATUS_USAGE;
    if (!install_find_probe(probe, err) || (named && !prepare_folder(named, folder, err)))
        return STATUS_FAILED;

    char *list = install_preload_list(probe);
    print_export("LD_PRELOAD", list);
    if (named)
        print_export("PROCTRACE_DIR", folder);
    if (keep)
        print_export(VARIABLE_KEEP, keep);
    cover_own_shell();
    free(list);
    return STATUS_OK;
}

const struct command command_env = {
    .name = "env",
    .operands = "",
    .summary = "Print the shell lines that switch automatic tracing on",
    .details =
        "Once a shell has evaluated them, each run of a build tool from that shell writes a "
        "trace of its own, and prints nothing. The traces go to PROCTRACE_DIR, which defaults "
        "to ~/.local/state/proctrace. That default folder keeps the latest 200 traces. From a "
        "folder that you choose, nothing is deleted without --keep.\n\n"
        "If a build tool in PATH is static, the lines also put a folder of links first in PATH, "
        "through which this shell's runs of it are traced. So set PATH before them.\n\n"
        "PROCTRACE_ROOTS says which programs are build tools, and PROCTRACE_DISABLE=1 "
        "switches tracing off again.",
    .examples = "eval \"$(proctrace env)\"; make; proctrace report\n"
                "eval \"$(proctrace env --dir traces)\"; make; proctrace report traces",
    .options = options,
    .run = run_env,
};
