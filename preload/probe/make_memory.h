/* make_memory: looks at the graph that GNU make holds, from inside make. Only make can expand a
 * Makefile, and asking it to print the result would run commands.
 *
 * make exports its variables for the sake of its `load` directive. Its structures are not public,
 * so they count only if they hold the child's pid and the pointers that we expect. Nothing is
 * written, none of make's code is called, and the kernel vouches for each address first. */
#pragma once

#include "shared/base/common.h"

/* The start of make's `struct dep`. */
struct make_prerequisite {
    const struct make_prerequisite *next;
    const char *name;
    const struct make_file *file;
};

/* The start of make's `struct file`. A target has one for each of its double-colon rules. */
struct make_file {
    const char *name, *hashed_name, *found_path;
    const struct make_prerequisite *prerequisites;
    const void *recipe, *stem;
    const struct make_prerequisite *also_made; /* by the same run of the recipe */
    const struct make_file *next_rule, *last_rule;
    const struct make_file *renamed_to;
    const void *variables, *pattern_variables;
    const struct make_file *wanted_by;
    const struct make_file *first_rule; /* NULL unless it has double-colon rules */
};

/* Whether this program is a make that can be read. Call it before the rest, each time that make has
 * run since. */
bool make_memory_open(void);
/* Whether anything since then was unreadable or endless, so that what was read cannot be trusted.
 */
bool make_memory_failed(void);

/* Each of these gives NULL for NULL, and on failure. */
const struct make_file *make_file_at(const struct make_file *address);
const struct make_prerequisite *make_prerequisite_at(const struct make_prerequisite *address);
const char *make_text_at(const char *address);

/* The target whose recipe that child runs; NULL for any other child. */
const struct make_file *make_target_of_child(int32_t pid);
/* Whether it stands after a `|`. */
bool make_only_orders(const struct make_prerequisite *prerequisite);
/* Whether .WAIT stands before it, as .NOTPARALLEL with prerequisites also arranges. */
bool make_waits_before(const struct make_prerequisite *prerequisite);
bool make_has_waits(void);
bool make_is_not_parallel(void);
bool make_is_remaking_makefiles(void);
