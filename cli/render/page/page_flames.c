#include "cli/render/page/page_flames.h"

#include "cli/answers/report/report.h"
#include "cli/support/width.h"
#include "shared/base/numbering.h"

#include <stdlib.h>

enum {
    MAX_CALLS = 20000, /* in a flame graph, however much was sampled */
    /* The first two levels of a bottom-up tree are what the tables list, so they go first. */
    FUNCTION_PRECEDENCE = 1000,
};

/* An amount on its way up from the call that had it. */
struct climber {
    uint32_t call; /* in the tree that is being inverted */
    uint32_t node; /* in the result */
    int64_t amount;
};

struct inverter {
    struct call_tree result; /* its calls have no `end` */
    struct map numbers_of_names, nodes;
};

static uint32_t add_amount(struct inverter *inverter, uint32_t parent, const char *name,
                           int64_t amount)
{
    uint32_t node = numbering_of(&inverter->nodes,
                                 (uint64_t)parent << 32 |
                                     numbering_of(&inverter->numbers_of_names, (uintptr_t)name));

    if (node >= inverter->result.calls.count)
        *ARRAY_PUSH(&inverter->result.calls) = (struct call){.name = name, .caller = parent};
    inverter->result.calls.items[node].total += amount;
    return node;
}

/* Beneath each program are its functions, by their own amounts, and beneath those their callers.
 * Callers too small to be drawn are left out. */
static struct call_tree invert(const struct call_tree *tree, enum profile_measure measure)
{
    const struct call *calls = tree->calls.items;
    struct inverter inverter = {.result.total = tree->total};
    ARRAY(struct climber) climbers = {0};

    for (uint32_t top = 0; top < tree->calls.count; top = calls[top].end) {
        uint32_t program = add_amount(&inverter, NO_CALL, calls[top].name, calls[top].total);

        inverter.result.calls.items[program].self = calls[top].self;
        for (uint32_t i = top + 1; i < calls[top].end; i++)
            if (calls[i].self > 0)
                *ARRAY_PUSH(&climbers) =
                    (struct climber){measure == MEASURE_CPU_NS ? i : functions_asker(tree, i),
                                     program, calls[i].self};
    }
    while (climbers.count > 0) {
        size_t kept = 0;

        for (struct climber *at = climbers.items; at < climbers.items + climbers.count; at++)
            at->node = add_amount(&inverter, at->node, calls[at->call].name, at->amount);
        for (size_t i = 0; i < climbers.count; i++) {
            struct climber climber = climbers.items[i];
            struct call *node = &inverter.result.calls.items[climber.node];

            climber.call = calls[climber.call].caller;
            if (calls[climber.call].caller == NO_CALL)
                node->self += climber.amount;
            else if (node->total >= tree->total / MAX_CALLS)
                climbers.items[kept++] = climber;
        }
        climbers.count = kept;
    }
    free(climbers.items);
    map_free(&inverter.numbers_of_names);
    map_free(&inverter.nodes);
    return inverter.result;
}

static void fill_call(struct row *row, void *context, size_t index)
{
    const struct call *call = &((const struct call_tree *)context)->calls.items[index];

    width_add_cut(row_scratch(row), call->name, PAGE_FUNCTION_WIDTH);
    page_add_text(row, "name", buffer_text(&row->scratch));
    page_add_number(row, "id", (int64_t)index);
    page_add_number(row, "caller", page_index(call->caller));
    page_add_number(row, "self", call->self);
    page_add_number(row, "total", call->total);
}

/* A call comes after the one above it and is no larger, so the largest calls form a tree. */
static void write_tree(struct page *page, struct answer *answer, struct call_tree *tree,
                       bool is_inverted)
{
    struct table table = {.count = tree->calls.count, .fill = fill_call, .context = tree};
    struct ranking largest = {.limit = MAX_CALLS};
    const struct call *calls = tree->calls.items;

    for (size_t i = 0; i < tree->calls.count; i++) {
        bool goes_first =
            is_inverted && (calls[i].caller == NO_CALL || calls[calls[i].caller].caller == NO_CALL);

        ranking_offer(&largest, i,
                      MIN_OF(calls[i].total, INT64_MAX / FUNCTION_PRECEDENCE) *
                          (goes_first ? FUNCTION_PRECEDENCE : 1));
    }
    page_write_table(page, is_inverted ? "bottomUp" : "topDown",
                     answer_excerpt(answer, table, 0, &largest), FOR_SCRIPTS);
}

void page_flames_write(struct page *page, struct answer *answer)
{
    json_begin_array(&page->writer, "flames");
    for (enum profile_measure measure = 0; measure < PROFILE_MEASURE_COUNT; measure++) {
        struct call_tree *tree = &answer->report->call_trees[measure];

        if (tree->total == 0)
            continue;

        struct call_tree inverted = invert(tree, measure);
        json_begin_object(&page->writer, NULL);
        json_write_integer(&page->writer, "measure", measure);
        json_write_integer(&page->writer, "sum", tree->total);
        write_tree(page, answer, tree, false);
        write_tree(page, answer, &inverted, true);
        json_end(&page->writer);
        call_tree_free(&inverted);
    }
    json_end(&page->writer);
}
