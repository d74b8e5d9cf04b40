#include "cli/answers/diff/job.h"

#include "cli/answers/invocation_title.h"
#include "shared/base/hash.h"
#include "shared/tools/naming.h"
#include "shared/tools/portable.h"
#include "shared/tools/servers.h"

#include <stdlib.h>
#include <string.h>

struct root {
    uint64_t key;
    uint32_t program;
};

struct roots {
    struct root *items;
    size_t count, capacity;
};

const char *job_find_gap(const struct build *build, struct pool *pool)
{
    if (build->omission)
        return pool_printf(pool, "lacks a trace: %s", build->omission);
    if (build->programs.count == 0)
        return "has counters only, and no steps";
    if (servers_hide_work(build))
        return "is partial: a server outside it did some of the work";
    return build->complete ? NULL : "is incomplete: its end was not recorded";
}

const char *job_find_failure(const struct build *build, struct pool *pool)
{
    if (!build_failed(build))
        return NULL;
    return pool_printf(pool,
                       build->ending == ENDING_SIGNAL ? "was killed by signal %d"
                                                      : "failed with exit code %d",
                       build->status);
}

/* Its tool and goals. Options and settings are left out, as a change may well alter them. */
static uint64_t key_of(const struct build *build, uint32_t root, bool by_folder)
{
    const struct program *program = naming_root(build, root);
    struct tool_call call = tool_of_program(program);
    const char *folder = tool_folder_option(&call);
    struct buffer text = {0};

    buffer_printf(&text, "%s\n%s\n", call.name, by_folder ? invocation_folder(build, root) : "");
    if (folder)
        portable_add_path(&text, &(struct origin){0}, folder);
    for (const char *word; (word = tool_take_goal(&call));) {
        buffer_add_char(&text, '\n');
        portable_add_path(&text, &(struct origin){0}, word);
    }

    uint64_t key = hash_bytes(text.data, text.size);
    buffer_free(&text);
    return key;
}

static int compare_roots(const void *left, const void *right)
{
    const struct root *a = left, *b = right;

    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->program, b->program);
}

static struct roots roots_of(const struct build *build, bool by_folder)
{
    struct roots roots = {0};

    for (uint32_t i = 0; i < build->programs.count; i++)
        if (build_starts_invocation(build, i))
            *ARRAY_PUSH(&roots) = (struct root){key_of(build, i, by_folder), i};
    mem_sort(roots.items, roots.count, sizeof *roots.items, compare_roots);
    return roots;
}

uint64_t job_key(const struct build *build)
{
    struct roots roots = roots_of(build, true);
    uint64_t key = 0;

    for (size_t i = 0; i < roots.count; i++)
        key = hash_mix(key, roots.items[i].key);
    free(roots.items);
    return key;
}

static size_t count_key(const struct roots *roots, uint64_t key)
{
    size_t count = 0;

    for (size_t i = 0; i < roots->count; i++)
        count += roots->items[i].key == key;
    return count;
}

static const char *times(size_t count, struct pool *pool)
{
    return count == 0 ? "never" : count == 1 ? "once" : pool_printf(pool, "%zu times", count);
}

static const char *find_mismatch(const struct build *old, const struct build *new, bool by_folder,
                                 struct pool *pool)
{
    struct roots before = roots_of(old, by_folder), after = roots_of(new, by_folder);
    const char *sentence = NULL;
    size_t same = 0;

    while (same < MIN_OF(before.count, after.count) &&
           before.items[same].key == after.items[same].key)
        same++;
    if (same < MAX_OF(before.count, after.count) && MAX_OF(before.count, after.count) > 1) {
        bool is_old = same == after.count ||
                      (same < before.count && before.items[same].key < after.items[same].key);
        struct root root = (is_old ? before : after).items[same];
        struct buffer title = {0};

        invocation_add_title(&title, is_old ? old : new, root.program);
        if (by_folder)
            buffer_printf(&title, "` in `%s", invocation_folder(is_old ? old : new, root.program));
        sentence = pool_printf(pool, "`%s` ran %s in the old build, and %s in the new one",
                               buffer_text(&title), times(count_key(&before, root.key), pool),
                               times(count_key(&after, root.key), pool));
        buffer_free(&title);
    }
    free(before.items);
    free(after.items);
    return sentence;
}

/* Folders are relative to the one that holds all of a job, which one more command can move. */
const char *job_find_mismatch(const struct build *old, const struct build *new, struct pool *pool)
{
    const char *sentence = find_mismatch(old, new, false, pool);

    return sentence ? sentence : find_mismatch(old, new, true, pool);
}

bool job_is_part_of(const struct build *part, const struct build *whole)
{
    struct roots few = roots_of(part, false), many = roots_of(whole, false);
    size_t found = 0;

    for (size_t i = 0; i < many.count && found < few.count; i++)
        found += many.items[i].key == few.items[found].key;
    free(few.items);
    free(many.items);
    return found == few.count || MAX_OF(few.count, many.count) == 1;
}
