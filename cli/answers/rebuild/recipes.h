/* recipes: a build as its tool sees it when it decides what to run again. A recipe is the steps
 * that run or are skipped together: the lines of one make rule, or else a single step, with the
 * steps of any script that those run. A feed says that one recipe made an input of another.
 *
 * The graph's edges would not do, as most of them only order two steps. */
#pragma once

#include "shared/graph/graph.h"

#define NO_RECIPE UINT32_MAX
#define NO_FEED UINT32_MAX

struct recipe {
    uint32_t first_step, last_step;
    uint32_t first_line, last_line; /* programs, which the tool started for it */
    uint32_t scheduler;             /* the tool; NO_PROGRAM if none could have skipped it */
    uint32_t main_step;             /* the one with the most CPU time */
    uint32_t step_count;
    int64_t cpu_us;
    /* A file that it wrote and that lasts: its rule's output, else the last that is no side output.
     * Or NO_FILE. */
    uint32_t product;
    uint32_t missing; /* a product that was not there before, or NO_FILE */
    uint32_t unmade;  /* an output of its rule that is absent even afterwards, or NO_FILE */
    /* The mtimes that its outputs had before the build; UNMEASURED if one was missing, or none is
     * known. */
    int64_t oldest_ns, newest_ns;
    uint32_t last_feed;       /* of those that leave it, or NO_FEED */
    bool has_rule;            /* the files that its rule lists are known */
    bool lists_all;           /* and the tool heeds no others */
    bool keeps_old;           /* it left an output of its rule as it was */
    bool writes_dependencies; /* in a file, from which the tool learns what it read */
    bool wraps_scheduler;
    bool is_shell_call; /* make runs it for its output, on every build */
};

struct feed {
    uint32_t from, to;
    uint32_t file;    /* NO_FILE if the tool only declared that one needs the other */
    uint32_t earlier; /* the feed before it that leaves the same recipe, or NO_FEED */
    bool is_listed;   /* in the rule */
};

struct recipes {
    const struct graph *graph;
    ARRAY(struct recipe) list; /* in order of start */
    uint32_t *of_step;
    uint32_t *next_step; /* by step: the next in its recipe, or NO_STEP */
    size_t producer_count,
        replacer_count; /* those with a product, and with one that was there before */
    /* These are empty until recipes_add_feeds. */
    ARRAY(struct feed) feeds;
    uint32_t *maker; /* by file: the last recipe that made it, or NO_RECIPE */
};

/* The graph must outlive them. */
void recipes_find(const struct graph *graph, struct recipes *recipes);
void recipes_add_feeds(struct recipes *recipes);
void recipes_free(struct recipes *recipes);

/* Whether at least half of the recipes that made something had made it before. */
bool recipes_are_incremental(const struct recipes *recipes);
/* Whether it makes anything, so that a change to its input matters. It needs the feeds. */
bool recipe_has_effect(const struct recipe *recipe);
const struct step *recipe_step(const struct recipes *recipes, uint32_t step);
/* The program that has its rule's inputs. */
const struct program *recipe_first_program(const struct recipes *recipes,
                                           const struct recipe *recipe);
/* Goes through the programs of all its steps. NO_PROGRAM at the end. */
uint32_t recipe_next_program(const struct recipes *recipes, uint32_t program);
/* Whether the build wrote the file, and it is of use to the next build. */
bool file_lasts(const struct file *file);
/* Whether the file changed once that program's invocation had begun. */
bool file_is_new(const struct build *build, uint32_t program, const struct file *file);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared */
#define FOR_EACH_RECIPE_PROGRAM(name, recipes, recipe)                                          \
    for (uint32_t name = recipe_step(recipes, (recipe)->first_step)->first; name != NO_PROGRAM; \
         name = recipe_next_program(recipes, name))
/* NOLINTEND(bugprone-macro-parentheses) */
