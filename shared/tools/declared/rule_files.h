/* rule_files: gives a scheduler's children the files that it decides by, as those are now. A
 * command need not open them. No dependency rests on these, so they are left out in silence when
 * the reading's time is up. */
#pragma once

#include "shared/tools/declared/readers.h"

/* Set `run`, and leave the rest zero. */
struct rule_files {
    struct run *run;
    struct map file_by_path;
    struct buffer path;
    ARRAY(uint32_t) list; /* of the rule at hand: its inputs, and then its outputs */
};

/* Whether another rule should be listed. */
bool rule_files_are_wanted(const struct rule_files *files);
/* `name` is relative to `folder`, and need not exist. */
void rule_files_add(struct rule_files *files, const char *folder, const char *name);
/* Gives the list to the program, and empties it. */
void rule_files_give(struct rule_files *files, uint32_t program, uint32_t output_count);
void rule_files_free(struct rule_files *files);
