#include "cli/answers/profile/functions.h"

#include "shared/base/numbering.h"

#include <stdlib.h>
#include <string.h>

/* Functions that only pass a request for memory on. Each may have arguments after it. */
static const char *const wrappers[] = {
    "operator new", "operator new[]",     "malloc",        "calloc",
    "realloc",      "reallocarray",       "strdup",        "strndup",
    "__strdup",     "__strndup",          "__GI___strdup", "xmalloc",
    "xcalloc",      "xrealloc",           "xstrdup",       "xstrndup",
    "xmemdup",      "g_malloc",           "g_malloc0",     "g_realloc",
    "__rdl_alloc",  "__rdl_alloc_zeroed", "__rdl_realloc",
};
static const char *const wrapper_prefixes[] = {
    "std::allocator<", "std::allocator_traits<",    "std::__new_allocator<",
    "alloc::alloc::",  "__gnu_cxx::new_allocator<", "alloc::raw_vec::",
    "<alloc::alloc::",
};

struct lister {
    struct functions *functions;
    struct map by_key;
    struct map number_of_name;
};

static bool is_wrapper(const char *name)
{
    size_t length = strcspn(name, "(");

    for (size_t i = 0; i < ARRAY_LEN(wrappers); i++)
        if (strncmp(name, wrappers[i], length) == 0 && wrappers[i][length] == '\0')
            return true;
    for (size_t i = 0; i < ARRAY_LEN(wrapper_prefixes); i++)
        if (strncmp(name, wrapper_prefixes[i], strlen(wrapper_prefixes[i])) == 0)
            return true;
    return false;
}

static uint32_t find_function(struct lister *lister, const char *program, const char *name)
{
    uint64_t program_number = numbering_of(&lister->number_of_name, (uintptr_t)program);
    uint64_t name_number = numbering_of(&lister->number_of_name, (uintptr_t)name);
    uint32_t index = numbering_of(&lister->by_key, program_number << 32 | name_number);

    if (index == lister->functions->count)
        *ARRAY_PUSH(lister->functions) = (struct function_total){.name = name, .program = program};
    return index;
}

static int compare_functions(const void *left, const void *right)
{
    const struct function_total *a = left;
    const struct function_total *b = right;

    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->name != b->name ? strcmp(a->name, b->name) : strcmp(a->program, b->program);
}

static void finish(struct lister *lister)
{
    struct functions *functions = lister->functions;

    mem_sort(functions->items, functions->count, sizeof *functions->items, compare_functions);
    map_free(&lister->by_key);
    map_free(&lister->number_of_name);
}

void functions_find_hot(const struct call_tree *cpu, struct functions *functions)
{
    const struct call *calls = cpu->calls.items;
    struct lister lister = {.functions = functions};
    /* By function: the end of its latest outermost call. Calls before there are recursive. */
    uint32_t *counted_until = mem_alloc(cpu->calls.count, sizeof *counted_until);

    *functions = (struct functions){0};
    for (uint32_t top = 0; top < cpu->calls.count; top = calls[top].end) {
        for (uint32_t i = top + 1; i < calls[top].end; i++) {
            uint32_t index = find_function(&lister, calls[top].name, calls[i].name);

            functions->items[index].self += calls[i].self;
            if (i >= counted_until[index]) {
                functions->items[index].total += calls[i].total;
                counted_until[index] = calls[i].end;
            }
        }
    }
    free(counted_until);
    finish(&lister);
}

uint32_t functions_asker(const struct call_tree *tree, uint32_t call)
{
    const struct call *calls = tree->calls.items;

    while (calls[calls[call].caller].caller != NO_CALL && is_wrapper(calls[call].name))
        call = calls[call].caller;
    return call;
}

static void add_allocators(struct lister *lister, const struct call_tree *tree, bool is_peak)
{
    const struct call *calls = tree->calls.items;

    for (uint32_t top = 0; top < tree->calls.count; top = calls[top].end) {
        for (uint32_t i = top + 1; i < calls[top].end; i++) {
            if (calls[i].self == 0)
                continue;

            uint32_t index =
                find_function(lister, calls[top].name, calls[functions_asker(tree, i)].name);
            struct function_total *function = &lister->functions->items[index];
            *(is_peak ? &function->peak : &function->self) += calls[i].self;
        }
    }
}

void functions_find_allocators(const struct call_tree *allocated, const struct call_tree *peak,
                               struct functions *functions)
{
    struct lister lister = {.functions = functions};

    *functions = (struct functions){0};
    add_allocators(&lister, allocated, false);
    add_allocators(&lister, peak, true);
    finish(&lister);
}
