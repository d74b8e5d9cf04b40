/* tool: what is known of the programs that builds run, and which of them a command is. Code in
 * other folders asks for a trait, and never for a name. */
#pragma once

#include "shared/base/words.h"
#include "shared/model/build.h"

#define TOOL_MAX_ARGUMENTS 4096

/* What sort of command line a tool has, and so how to find what it works on. */
enum tool_style {
    STYLE_OTHER,       /* its output, or the first operand that looks like a name */
    STYLE_BARE,        /* nothing worth showing */
    STYLE_FILES,       /* a small utility: the last operand that looks like a name */
    STYLE_FILTER,      /* likewise, but the first operand is an expression */
    STYLE_COMPILER,    /* its source, else its output */
    STYLE_LINKER,      /* its output */
    STYLE_ARCHIVER,    /* the archive */
    STYLE_MAKE,        /* the folder or target, as for make and ninja */
    STYLE_SUBCOMMAND,  /* the first operand */
    STYLE_INTERPRETER, /* the script or module */
    STYLE_SHELL,       /* the script, or the main command of its -c string */
    STYLE_WRAPPER,     /* the command that it runs */
};

enum tool_trait {
    TOOL_SCHEDULES = 1 << 0,         /* it hands out work */
    TOOL_IN_SEQUENCE = 1 << 1,       /* it waits for each command before it starts the next */
    TOOL_CONFIGURES = 1 << 2,        /* it runs checks, many of which are meant to fail */
    TOOL_IN_BUILD_FOLDER = 1 << 3,   /* its steps run among the outputs, and not the sources */
    TOOL_OBEYS_JOBS = 1 << 4,        /* a larger -j is all it takes to run more steps at once */
    TOOL_SERIAL_BY_DEFAULT = 1 << 5, /* without -j it runs one job */
    TOOL_FILLS_SLOTS = 1 << 6,       /* it leaves a job slot idle only if no step is ready */
    TOOL_SPLITS_RECIPES = 1 << 7,    /* each line of a recipe is a process of its own */
    TOOL_MAKES_PASSES = 1 << 8,      /* it returns to a skipped target only after the rest */
    TOOL_NAMES_STEP = 1 << 9,        /* only it says what its children work for */
    TOOL_CHORE = 1 << 10,            /* it tidies up around the real work of a command */
    TOOL_FINISHES = 1 << 11,         /* it finishes another tool's product, as an assembler does */
    TOOL_REWRITES = 1 << 12,         /* and takes as long as that tool, as it copies it all */
    TOOL_COMPILES_C = 1 << 13,       /* a driver that takes GCC's options */
    TOOL_READS_PIPE = 1 << 14,       /* its result may depend on its standard input */
    TOOL_SAME_ANYWHERE = 1 << 15,    /* its result does not depend on its folder */
    TOOL_WAITS_ON_PIPE = 1 << 16,    /* it does nothing else while it reads a child's output */
    TOOL_COMPILES_D = 1 << 17,       /* a .d file is its source, and no list of dependencies */
    TOOL_DRIVES = 1 << 18,           /* a scheduler that also does much of the work itself */
    TOOL_RUNS_SCRIPTS = 1 << 19,     /* each `sh -c` that it starts is a list of commands */
    TOOL_LABELS_JOBS = 1 << 20,      /* a child's label is the whole name of that child */
    TOOL_STANDS_IN = 1 << 21,        /* it only starts the real command, as a sandbox does */
    TOOL_TAKES_SLOTS = 1 << 22,      /* it runs threads in whatever job slots are free */
    TOOL_READS_NINJA_FILES = 1 << 23,
};

/* The kind of work, which decides the advice. */
enum tool_work {
    WORK_OTHER,
    WORK_COMPILE,
    WORK_LINK,
    WORK_PARALLEL_LINK,
    WORK_LTO,
    WORK_ARCHIVE,
    WORK_COMPRESS,
    WORK_DOWNLOAD,
    WORK_SLEEP,
};

/* A program that does the work of its clients, and may outlive them. */
struct server {
    const char *name;   /* as in a sentence */
    const char *remedy; /* how to get its work into a trace */
    const char *mark;   /* starts one of its words; NULL if it is the client with no arguments */
    const char *idle_words; /* with any of these a client gives it no work */
    const char *own_file;   /* a part of a path that a client writes only when it does the work */
    bool is_remote;         /* it is never a part of the build, and nor are its jobs */
};

/* A row of the table, for all the tools that are alike. Lists are separated by spaces, and any
 * member but `names` may be left out. */
struct tool {
    const char *names; /* one that ends in '-' or '_' stands for all that start so */
    enum tool_style style;
    unsigned traits; /* enum tool_trait; ask tool_has, since a command line can change them */
    enum tool_work work;
    const char *valued_options; /* those whose value is the next word */
    struct {
        const char *short_option, *long_option; /* each is the text before the number */
        const char *bundled;                    /* letters that may come first, as in -kj8 */
        bool may_be_unlimited;                  /* when the number is left out */
    } jobs;                                     /* all of it or none */
    const char *cache_folders[2];               /* parts of paths, besides .cache/NAME */
    const struct server *server;                /* of which it is a client */
    const struct toolchain *toolchain;          /* its code, if it needs any */
};

struct tool_call {
    const struct tool *tool; /* never NULL: an unknown program is of STYLE_OTHER */
    /* "gcc" for aarch64-linux-gnu-gcc-12; for an unknown program, the last part of its path. */
    const char *name;
    const char *path;       /* of the program or script */
    struct words arguments; /* those after it; the far end of a huge command is left out */
    const char *label;      /* the program's; NULL for a mere command */
    /* What it is shown as, if that is not the last part of its path: "vite" for bin/vite.js. */
    const char *title;
    size_t title_length;
};

/* The row with exactly that name, or NULL. */
const struct tool *tool_named(const char *name);
/* Makes the call one of the tool with that name, and shows it so. False, with the call left as it
 * was, if no scheduler or wrapper has the name. */
bool tool_call_become(struct tool_call *call, const char *name, size_t length);
/* The program that an interpreter was asked to run, as one that is not known. */
struct tool_call tool_call_of_script(const char *path, struct words arguments);
/* A known script counts as itself, whether it is run as `./configure` or `sh configure`. */
struct tool_call tool_of_program(const struct program *program);
/* The same for a command, whose first word is the program. */
struct tool_call tool_of_command(struct words command);

bool tool_has(const struct tool_call *call, enum tool_trait trait);
bool program_has_trait(const struct program *program, enum tool_trait trait);
bool program_only_sleeps(const struct program *program);
bool tool_compiles_or_links(const struct tool *tool);
/* Whether it is a scheduler that was told to go on after a failure. */
bool tool_keeps_going(const struct tool_call *call);
bool tool_may_read_pipe(const struct tool_call *call);
bool tool_answers_same_anywhere(const struct tool_call *call);
/* The last number of jobs that it was given, which may be JOBS_UNLIMITED; 0 if none. */
uint32_t tool_jobs_asked(struct tool_call call);

/* Whether any argument is in `list`, whose words are separated by spaces. */
bool tool_has_argument(const struct tool_call *call, const char *list);
/* Whether a single-letter option is given, alone or with others as in -dc. It is not looked for
 * after a letter in `valued`, since the rest of that word is a value. */
bool tool_has_letter(const struct tool_call *call, char letter, const char *valued);
/* Whether some of its arguments are in a file, as in `cc @flags`, and so unknown. */
bool tool_has_response_file(const struct tool_call *call);
/* Takes words up to the next that is not an option or an option's value; NULL if there is none. */
const char *tool_take_operand(struct tool_call *call);
/* Likewise for the next that is no assignment, and no number left over from an option. */
const char *tool_take_goal(struct tool_call *call);
/* The folder that it was told to work in, as by -C; NULL if none. */
const char *tool_folder_option(const struct tool_call *call);
/* The value of the first `option VALUE` or `option=VALUE`, or for a single letter `-oVALUE`. */
const char *tool_option_value(const struct tool_call *call, const char *option);
/* The string that a shell was given with -c; NULL if none. */
const char *tool_shell_string(const struct tool_call *call);
