#include "shared/assembly/actions.h"

#include "shared/assembly/processes.h"
#include "shared/journal/action_record.h"
#include "shared/tools/toolchains/go.h"

#include <stdlib.h>

/* In `action_words`, each action is these and then its products. */
enum {
    WORD_PROCESS,
    WORD_FOLDER,
    WORD_PACKAGE, /* a text in the build's pool */
    WORD_PRODUCT_COUNT,
    WORD_PRODUCTS,
};

void actions_note(struct assembly *assembly, struct record *record)
{
    size_t start = assembly->action_words.count;
    struct record_action body;

    record_read_body(record, &body, sizeof body);

    uint32_t process = processes_find(assembly, body.subject), product;
    if (process == NO_PROCESS)
        return;
    *ARRAY_PUSH(&assembly->action_words) = process;
    *ARRAY_PUSH(&assembly->action_words) = body.folder;
    *ARRAY_PUSH(&assembly->action_words) =
        (uintptr_t)pool_intern(&assembly->build->pool, record_take_text(record));
    *ARRAY_PUSH(&assembly->action_words) = 0;
    while (record_take_entry(record, &product, sizeof product)) {
        *ARRAY_PUSH(&assembly->action_words) = product;
        assembly->action_words.items[start + WORD_PRODUCT_COUNT]++;
    }
}

static struct map index_by_process(const struct assembly *assembly)
{
    const uint64_t *words = assembly->action_words.items;
    struct map places = {0};

    for (size_t at = 0; at < assembly->action_words.count;
         at += WORD_PRODUCTS + words[at + WORD_PRODUCT_COUNT])
        map_put(&places, words[at + WORD_PROCESS], (uint32_t)at);
    return places;
}

void actions_store(struct assembly *assembly)
{
    const struct program *programs = assembly->build->programs.items;
    struct map places = index_by_process(assembly);
    ARRAY(struct go_child) children = {0};

    for (uint32_t i = 1; i < assembly->processes.count && assembly->action_words.count > 0; i++) {
        const struct process *process = process_at(assembly, i);
        const struct program *first = process_first_program(assembly, i);
        uint32_t parent = processes_program_at(assembly, process->parent, process->born_us);
        uint32_t place = map_get(&places, i);

        if (!first || first->forked || parent == NO_PROGRAM ||
            !go_is_the_command(&programs[parent]))
            continue;

        struct go_child *child = ARRAY_PUSH(&children);
        *child =
            (struct go_child){parent, (uint32_t)(first - programs), .start_us = first->start_us};
        if (place != MAP_ABSENT) {
            const uint64_t *words = assembly->action_words.items + place;

            child->folder = (uint32_t)words[WORD_FOLDER];
            child->package = (const char *)(uintptr_t)words[WORD_PACKAGE];
            child->products = words + WORD_PRODUCTS;
            child->product_count = words[WORD_PRODUCT_COUNT];
        }
    }
    go_declare(assembly->build, children.items, children.count);
    free(children.items);
    map_free(&places);
}
