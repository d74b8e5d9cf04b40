/* completion: all that a build needs between its assembly and its first use. */
#pragma once

#include "shared/assembly/assemble.h"

struct completion {
    const char *journal;
    int fd;                   /* the journal, open for reading */
    char *const *environment; /* its secrets are masked; may be NULL */
    bool is_at_end; /* so the files of the build's tools are there to be read, and final */
};

/* Warns of what the journal lost, masks secrets, names the programs and adds the build's counters.
 */
void completion_apply(const struct completion *completion, const struct journal_facts *facts,
                      struct build *build);
