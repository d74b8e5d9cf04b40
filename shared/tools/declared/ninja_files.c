#include "shared/tools/declared/ninja_files.h"

#include "shared/tools/declared/rule_files.h"

#include <stdlib.h>

struct lister {
    struct ninja_manifest *manifest;
    struct rule_files files;
    ARRAY(uint32_t) edges;  /* whose inputs are still to be listed */
    uint32_t *last_listers; /* by edge: the last one whose list it was part of, counted from 1 */
};

/* A phony edge stands for its inputs, if it has any. */
static void list_inputs(struct lister *lister, uint32_t index)
{
    struct ninja_manifest *manifest = lister->manifest;

    for (*ARRAY_PUSH(&lister->edges) = index; lister->edges.count > 0;) {
        const struct ninja_edge *edge =
            &manifest->edges.items[lister->edges.items[--lister->edges.count]];

        for (uint32_t i = 0; i < edge->timed_inputs; i++) {
            const char *name = manifest->paths.items[edge->first_path + edge->output_count + i];
            uint32_t maker = ninja_manifest_maker(manifest, name);

            if (maker == NO_RULE || manifest->edges.items[maker].rule_scope != NO_SCOPE ||
                manifest->edges.items[maker].input_count == 0) {
                rule_files_add(&lister->files, manifest->reading->folder, name);
            } else if (lister->last_listers[maker] != index + 1) {
                lister->last_listers[maker] = index + 1;
                *ARRAY_PUSH(&lister->edges) = maker;
            }
        }
    }
}

void ninja_files_add(struct run *run, struct ninja_manifest *manifest)
{
    struct lister lister = {
        manifest, {.run = run}, .last_listers = mem_alloc(manifest->edges.count, sizeof(uint32_t))};

    for (uint32_t i = 0; i < manifest->edges.count; i++) {
        const struct ninja_edge *edge = &manifest->edges.items[i];
        uint32_t program = manifest->rules.list.items[i].program;

        if (program == NO_PROGRAM)
            continue;
        if (!rule_files_are_wanted(&lister.files))
            break;
        list_inputs(&lister, i);
        for (uint32_t output = 0; output < edge->output_count; output++)
            rule_files_add(&lister.files, manifest->reading->folder,
                           manifest->paths.items[edge->first_path + output]);
        rule_files_give(&lister.files, program, edge->output_count);
    }
    rule_files_free(&lister.files);
    free(lister.edges.items);
    free(lister.last_listers);
}
