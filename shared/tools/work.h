/* work: a program with the whole command that it is part of, for those who advise on it. Under
 * `gcc -flto=auto`, lto1 does the work, but only gcc's words have the option. */
#pragma once

#include "shared/tools/advice.h"

struct work {
    const struct build *build;
    const struct program *program;
    struct tool_call call;
    const struct program *driver; /* the outermost compiler or linker above it; else itself */
    struct tool_call driver_call;
    struct pool *pool; /* for the advice */
};

struct work work_of(const struct build *build, const struct program *program, struct pool *pool);
/* NULL for a root. */
const struct program *work_parent_of(const struct work *work, const struct program *program);
/* The last argument that holds `text`, of the outermost program from the driver down that has one;
 * else NULL. */
const char *work_find_argument(const struct work *work, const char *text);
/* Likewise for one that starts so. */
const char *work_find_option(const struct work *work, const char *prefix);
/* The nearest program above it that is that tool; else NULL. */
const struct program *work_find_ancestor(const struct work *work, const char *name);

/* Of the driver and its descendants, those that are that tool and have that argument. */
struct passes {
    const struct program *first; /* NULL if there is none */
    uint32_t count;
};

/* `names` is a list. `argument` may be NULL, for any. */
struct passes work_find_passes(const struct work *work, const char *names, const char *argument);

/* By kind of work. Each returns NULL if it knows no remedy. */
const char *advise_on_compile(const struct work *work, enum advice_goal goal);
const char *advise_on_link(const struct work *work, enum advice_goal goal);
const char *advise_on_rust_link(const struct work *work, enum advice_goal goal);
const char *advise_on_archive(const struct work *work, enum advice_goal goal);
const char *advise_on_compression(const struct work *work, enum advice_goal goal);
/* Whether it is a linker that works on one thread, and no faster one in disguise. */
bool work_is_serial_link(const struct work *work);
