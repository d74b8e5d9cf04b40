/* uses: who wrote each path and when, for finding races.
 *
 * A place is a path that the build wrote. It stands for all the files that had that path, and for
 * the source that they replaced. A recipe is the steps that one target ran, and goes by the first.
 */
#pragma once

#include "cli/answers/findings/context.h"
#include "shared/graph/order.h"
#include "shared/tools/sharing.h"

#define NO_PLACE UINT32_MAX

struct use {
    int64_t time_us; /* on the build's clock */
    uint32_t program, file, place;
    bool is_elsewhere; /* a write that may have been made under another name, before a rename */
};

struct place {
    const char *path;
    uint32_t first_write, write_count; /* in `writes` */
    enum sharing sharing;
    bool is_exempt;    /* steps are meant to share it */
    bool had_source;   /* a file was there when the build began */
    bool has_conflict; /* which explains whatever else went wrong with it */
};

enum race_kind {
    RACE_MISSED,    /* `own` looked for the file in vain and failed, before `other` wrote it */
    RACE_NAMED,     /* likewise, but all that shows is that its command names the file */
    RACE_UNORDERED, /* `own` read what `other` wrote */
    RACE_STALE,     /* `own` read it, and then `other` rewrote it */
    RACE_CONFLICT,  /* `own` wrote it, and then `other` did */
    RACE_CLOBBERED, /* likewise, and `own` then read it back */
};

struct race {
    enum race_kind kind;
    struct use own, other;
    struct order order; /* between them, in that order */
};

struct uses {
    const struct finding_context *context;
    const struct program *programs;
    struct order_search search;
    ARRAY(struct place) places;
    ARRAY(struct use) writes; /* each place's together, in order of time */
    uint32_t *place_of_file;
    uint32_t
        *step_of_program; /* a tool like `meson --internal exe` counts for the step around it */
    uint32_t *recipe_of_program; /* NO_STEP for a program whose files do not count */
    struct map place_by_path;
    struct map written; /* has each recipe and place that it wrote */
    ARRAY(struct race) races;
};

void uses_open(struct uses *uses, const struct finding_context *context);
void uses_close(struct uses *uses);

/* NO_PLACE unless the build wrote that absolute path. */
uint32_t uses_place_at(const struct uses *uses, const char *path);
struct use uses_of_access(const struct uses *uses, uint32_t program, const struct access *access);
/* Whether the program's recipe wrote the place, at any time. */
bool uses_recipe_wrote(const struct uses *uses, uint32_t program, uint32_t place);
/* The index in `writes` of the place's first write after that time, or else the end of its writes.
 */
uint32_t uses_write_after(const struct uses *uses, uint32_t place, int64_t time_us);
bool uses_is_renamed(const struct uses *uses, const struct use *use);
/* For sorting by place, and then by time. */
int uses_compare(const void *left, const void *right);
/* Whether the file may be the private affair of a tool that both steps ran, such as a cache that we
 * do not know: neither step names it, and its name says nothing. */
bool uses_may_be_private(const struct uses *uses, const struct use *write, uint32_t other_program);
const struct step *uses_step_of(const struct uses *uses, uint32_t program);

/* Each appends to `races`. Conflicts must be found first. */
void races_find_conflicts(struct uses *uses);
void races_find_failures(struct uses *uses);
void races_find_reads(struct uses *uses);
