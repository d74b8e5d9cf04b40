/* tool_table: the tools, and the files of theirs, that are known by name. A new toolchain is rows
 * in tool_table.c and, if rows cannot say it all, one file in toolchains/. */
#pragma once

#include "shared/tools/work.h"

struct reading;

/* A step, for the toolchain of the scheduler that ran it. */
struct untitled_step {
    const struct program *command;
    struct tool_call call;
    const char *name;    /* of the command, without wrappers */
    const char *product; /* the file that the step is for, or NULL */
};

/* How much a title says. Without one, a step is named for its longest program. */
enum title {
    TITLE_NONE,
    TITLE_WHOLE,
    TITLE_IN_FOLDER, /* the step's package or folder is to be added */
    TITLE_OF_WORKER, /* likewise, and its command does not tell it from others */
};

/* The code for a tool. Each function may be NULL. */
struct toolchain {
    /* The traits that hold for this command line, given those of its row. */
    unsigned (*traits)(struct tool_call call, unsigned traits);
    /* Takes the place of its style in subject_add. */
    bool (*add_subject)(struct buffer *out, struct tool_call call);
    /* Appends its step's key, if it knows a better one than the step's output or command. */
    bool (*add_key)(struct buffer *out, struct tool_call call, const struct program *program);
    /* NULL leaves it to the advice for its kind of work. */
    const char *(*advise)(const struct work *work, enum advice_goal goal);
    /* For an interpreter: whether it runs a tool in its own right, which `script` then is. */
    bool (*find_script)(struct tool_call call, struct tool_call *script);
    /* For a scheduler: appends the title of one of its steps, which is its name and its key. */
    enum title (*add_title)(struct buffer *out, const struct untitled_step *step);
    /* For a scheduler: labels its children from its files, when the trace is written. It may also
     * declare their order. */
    void (*label_children)(struct build *build, const struct program *scheduler,
                           const uint32_t *children, size_t count, struct reading *reading);
};

enum file_role {
    FILE_SCRATCH,            /* it is of no use once its step has ended */
    FILE_SIDE_OUTPUT,        /* it comes and goes with a flag, beside what its step is for */
    FILE_READY_EARLY,        /* others may read it while its writer still runs */
    FILE_MAY_BE_CACHE,       /* a quick test, which each row's `cache_folders` must pass */
    FILE_BESIDE_CACHE,       /* a compiler cache keeps it in its folder, whatever that is called */
    FILE_MARKS_BUILD_FOLDER, /* it is written at the top of the build folder */
};

struct tool_file {
    enum file_role role;
    enum {
        MATCH_END,
        MATCH_ANYWHERE,
        MATCH_START_OF_NAME,
        MATCH_EXTENSIONS, /* a list */
    } match;
    const char *text;
};

/* What is known of the place of a name. */
enum clue {
    CLUE_ANY = 1,
    CLUE_FOLDER = 2,
    CLUE_ELSEWHERE = 4, /* outside the build folder, or in a folder for temporary files */
    CLUE_JUMBLED = 8,   /* it has no extension, and does not look like a word */
};

/* A prefix and random letters. Where real names have the same shape, it takes another clue. */
struct random_name {
    const char *prefix;
    uint8_t shortest, longest;
    uint8_t clues;
};

/* Each ends with an entry of zeros. */
extern const struct tool tool_table[];
extern const struct random_name random_names[];
/* The variables that can put a wrapper in front of a build's compiler. */
extern const char *const wrapper_variables[];

bool tool_file_is(const char *path, enum file_role role);
