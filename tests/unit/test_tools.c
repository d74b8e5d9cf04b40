#include "shared/signal_safe/roots.h"
#include "shared/tools/tool_table.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void for_each_name(const char *names, const char *separators, const struct tool *row,
                          void (*check)(const char *name, const struct tool *row))
{
    char *copy = mem_strdup(names);

    for (char *rest = copy, *name; (name = strsep(&rest, separators));)
        check(name, row);
    free(copy);
}

static void check_finds_row(const char *name, const struct tool *row)
{
    CHECK_TEXT(tool_named(name) == row ? name : "another row", name);
}

/* This fails for a name that is in two rows, or too long for the index. */
TEST(each_row_can_be_found_and_is_whole)
{
    for (const struct tool *row = tool_table; row->names; row++) {
        for_each_name(row->names, " ", row, check_finds_row);
        for (size_t i = 0; i < ARRAY_LEN(row->cache_folders) && row->cache_folders[i]; i++)
            CU_ASSERT(tool_file_is(row->cache_folders[i], FILE_MAY_BE_CACHE));
        CU_ASSERT(!row->server || (row->server->name && row->server->remedy));
    }
    CU_ASSERT_PTR_NULL(tool_named("mak"));
    CU_ASSERT_PTR_NULL(tool_named(""));
}

static void check_is_known(const char *name, const struct tool *row)
{
    row = tool_of_command((struct words){name, 1}).tool;
    CHECK_TEXT(*row->names || strchr(name, '*') ? name : "unknown", name);
}

TEST(each_default_root_is_a_known_tool)
{
    for_each_name(DEFAULT_ROOTS, ",", NULL, check_is_known);
}

/* The words of the command are separated by spaces. */
static const char *root_of(const char *command, const char *variable)
{
    static char text[256];
    char *argv[16] = {0}, *environment[] = {(char *)variable, NULL}, *rest = text;

    snprintf(text, sizeof text, "%s", command);
    for (size_t i = 0; rest; i++)
        argv[i] = strsep(&rest, " ");

    const char *tool = roots_choose(text, argv, environment, true);
    return tool ? tool : "";
}

TEST(a_root_is_known_by_its_program_script_or_module)
{
    static const struct {
        const char *command, *variable, *tool;
    } cases[] = {
        {"/usr/bin/pip3.11 install x", NULL, "pip3.11"},
        {"python3 -m build", NULL, "pyproject-build"},
        {"python3 -Im pip wheel .", NULL, "pip"},
        {"python3.12 -W error -X dev -mpytest", NULL, "pytest"},
        {"python -Wmodule ./setup.py build", NULL, "setup.py"},
        {"node /lib/yarn-4.1.0.cjs", NULL, "yarn"},
        {"node bin/npx-cli.js tsc", NULL, "npx"},
        {"sh -e ./configure", NULL, "configure"},
        {"go build", NULL, "go"},
        {"go env GOOS", NULL, ""},
        {"python3 build", NULL, ""},
        {"python3 app.py -m pip", NULL, ""},
        {"python3 -c pip", NULL, ""},
        {"python3 - pip", NULL, ""},
        {"python3 -m http.server", NULL, ""},
        {"python3 -m", NULL, ""},
        {"node server.js", NULL, ""},
        {"pipewire", NULL, ""},
        {"/x/.proctrace-shims-1/go build", NULL, ""},
        {"python3 -m build", "PROCTRACE_ROOTS=make", ""},
        {"python3 -m mine", "PROCTRACE_ROOTS=+mine", "mine"},
        {"go env", "PROCTRACE_OUTPUT=a.json", "go"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_TEXT(root_of(cases[i].command, cases[i].variable), cases[i].tool);
}

TEST(a_command_has_traits_and_jobs)
{
    static const struct {
        const char *command, *name;
        unsigned has, lacks;
        uint32_t jobs;
    } cases[] = {
        {"make -j", "make", TOOL_MAKES_PASSES | TOOL_FILLS_SLOTS, TOOL_IN_SEQUENCE, JOBS_UNLIMITED},
        {"gmake -skj4", "gmake", TOOL_MAKES_PASSES | TOOL_SPLITS_RECIPES, 0, 4},
        {"gnumake --jobs=3 -l2", "gnumake", TOOL_SCHEDULES, TOOL_FILLS_SLOTS, 3},
        {"remake -j 2", "remake", TOOL_SCHEDULES | TOOL_MAKES_PASSES, 0, 2},
        {"make-4.3", "make", TOOL_SERIAL_BY_DEFAULT, 0, 0},
        {"bmake", "bmake", TOOL_SERIAL_BY_DEFAULT | TOOL_SPLITS_RECIPES, TOOL_MAKES_PASSES, 0},
        {"bmake -j 2", "bmake", TOOL_FILLS_SLOTS, TOOL_SPLITS_RECIPES, 2},
        {"pmake -B -j2", "pmake", TOOL_SPLITS_RECIPES, 0, 2},
        {"ninja -j8", "ninja", TOOL_OBEYS_JOBS, TOOL_FILLS_SLOTS | TOOL_SERIAL_BY_DEFAULT, 8},
        {"cmake -S . -B b", "cmake", TOOL_CONFIGURES | TOOL_IN_SEQUENCE, 0, 0},
        {"cmake --build b", "cmake", TOOL_SCHEDULES, TOOL_CONFIGURES | TOOL_IN_SEQUENCE, 0},
        {"cmake -E touch x", "cmake", TOOL_CHORE, TOOL_SCHEDULES | TOOL_CONFIGURES, 0},
        {"python3 /bin/meson setup b", "meson", TOOL_CONFIGURES | TOOL_IN_SEQUENCE, 0, 0},
        {"meson compile", "meson", TOOL_SCHEDULES, TOOL_CONFIGURES | TOOL_IN_SEQUENCE, 0},
        {"xargs -P 5", "xargs", TOOL_READS_PIPE, TOOL_SCHEDULES, 5},
        {"x86_64-linux-gnu-gcc-12 -j2", "gcc", TOOL_COMPILES_C, 0, 0},
        {"b/build-script-my-gen", "build-script-", TOOL_NAMES_STEP, 0, 0},
        {"python3 head", "python", 0, TOOL_READS_PIPE, 0},
        {"my-make -j2", "my-make", 0, TOOL_SCHEDULES, 0},
    };
    struct build build;

    build_init(&build);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct tool_call call =
            tool_of_program(add_program(&build, NO_PROGRAM, 0, 1, cases[i].command));
        unsigned wrong = 0;

        for (unsigned trait = 1; trait <= (cases[i].has | cases[i].lacks); trait <<= 1)
            wrong |= trait & (tool_has(&call, trait) ? cases[i].lacks : cases[i].has);
        CHECK_TEXT(wrong ? "has other traits" : cases[i].command, cases[i].command);
        CHECK_TEXT(call.name, cases[i].name);
        CHECK_INT(tool_jobs_asked(call), cases[i].jobs);
    }
    build_free(&build);
}

TEST(each_tool_has_its_own_way_to_keep_going)
{
    static const struct {
        const char *command;
        bool keeps_going;
    } cases[] = {
        {"make -skj8", true},  {"make -Ckernel", false},  {"ninja -k 0", true},
        {"ninja -k 1", false}, {"pytest -k slow", false}, {"cargo test --no-fail-fast", true},
    };
    struct build build;

    build_init(&build);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct tool_call call =
            tool_of_program(add_program(&build, NO_PROGRAM, 0, 1, cases[i].command));

        CHECK_INT(tool_keeps_going(&call), cases[i].keeps_going);
    }

    struct tool_call ninja =
        tool_of_program(add_program(&build, NO_PROGRAM, 0, 1, "ninja -d explain -j 2 app"));
    CHECK_TEXT(tool_take_goal(&ninja), "app");
    build_free(&build);
}
