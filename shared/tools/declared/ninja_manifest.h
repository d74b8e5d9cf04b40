/* ninja_manifest: parses build.ninja and the files that it includes. ninja has already accepted
 * them, so this refuses only what it cannot make sense of.
 *
 * Besides the limits of the reading, files nest and rules' variables refer to each other to a depth
 * of at most 64. Paths and names go by their 64-bit hashes. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/tools/declared/reading.h"
#include "shared/tools/declared/rules.h"

/* A `build` statement. */
struct ninja_edge {
    uint32_t scope;      /* of its own variables */
    uint32_t rule_scope; /* of its rule's; NO_SCOPE if it is phony */
    uint32_t first_path; /* its outputs, and then its inputs of all kinds */
    uint32_t output_count, input_count;
    uint32_t named_outputs, named_inputs; /* the first so many are in $out and $in */
    uint32_t timed_inputs;                /* the first so many are not order-only */
};

#define NO_SCOPE UINT32_MAX

/* Set `reading`, and zero the rest. */
struct ninja_manifest {
    struct reading *reading;
    ARRAY(struct ninja_edge) edges;
    struct rules rules; /* rule i is edge i, with its pool and all that it needs */
    ARRAY(const char *) paths, values;
    ARRAY(uint32_t) scope_parents;
    struct map edge_by_output, pool_by_name;
    struct map value_by_name, rule_by_name; /* by scope and name */
};

/* If it fails, the reading has the fault. */
bool ninja_manifest_parse(struct ninja_manifest *manifest, const char *path);
/* Adds the needs that an edge's dyndep file gives. */
bool ninja_manifest_add_dyndep(struct ninja_manifest *manifest, const char *path);
/* Replaces `out` with a variable as an edge sees it, such as "command". */
void ninja_manifest_evaluate(struct ninja_manifest *manifest, uint32_t edge, const char *name,
                             struct buffer *out);
/* The edge that makes the path, or NO_RULE. */
uint32_t ninja_manifest_maker(struct ninja_manifest *manifest, const char *path);
/* Once all files are parsed: gives each rule its needs. */
void ninja_manifest_link(struct ninja_manifest *manifest);
void ninja_manifest_free(struct ninja_manifest *manifest);
