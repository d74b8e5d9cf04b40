#include "cli/answers/diff/step_match.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/tools/naming.h"
#include "shared/tools/tool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CHORE_US (25 * US_PER_MS)
/* Past this, repeats are paired in order. */
#define MOST_ALIGNMENT_CELLS ((size_t)1 << 22)

struct side {
    const struct step_keys *keys;
    uint32_t *partner;      /* by step */
    struct map top_folders; /* of its outputs, by hash */
};

struct candidate {
    uint64_t signature;
    uint64_t name; /* its hash */
    int64_t cpu_us;
    uint32_t repeat, step;
};

struct group {
    struct side *side;
    struct candidate *items;
    size_t count;
};

/* Steps with one signature are the same, unless `sign` returns false. */
struct pass {
    bool (*sign)(struct buffer *out, const struct side *side, const struct side *other,
                 uint32_t step);
    bool outputs_may_differ;
};

static uint64_t hash_top_folder(const char *path)
{
    return hash_bytes(path, strcspn(path, "/"));
}

static bool sign_stem(struct buffer *out, const struct side *side, const struct side *other,
                      uint32_t step)
{
    (void)other;
    buffer_add(out, side->keys->identities[step].stem);
    return true;
}

/* For a trace without files. */
static bool sign_command(struct buffer *out, const struct side *side, const struct side *other,
                         uint32_t step)
{
    (void)other;
    step_keys_add_command(out, side->keys, step);
    return true;
}

/* For outputs in a folder that only this build has, as with `make BUILD=out2`. */
static bool sign_moved_output(struct buffer *out, const struct side *side, const struct side *other,
                              uint32_t step)
{
    const struct step_identity *identity = &side->keys->identities[step];

    buffer_add(out, path_base(identity->stem));
    return identity->by_output &&
           map_get(&other->top_folders, hash_top_folder(identity->stem)) == MAP_ABSENT;
}

/* For a command that changed, with no output to go by. */
static bool sign_name(struct buffer *out, const struct side *side, const struct side *other,
                      uint32_t step)
{
    (void)other;
    buffer_add(out, side->keys->steps->items[step].plain_name);
    step_keys_add_folder(out, side->keys, step);
    return true;
}

/* A script's quick calls of sed and expr have dates and pieces of paths for arguments. */
static bool sign_chore(struct buffer *out, const struct side *side, const struct side *other,
                       uint32_t step)
{
    const struct step *item = &side->keys->steps->items[step];
    const struct program *programs = side->keys->build->programs.items;

    (void)other;
    if (item->scheduler == NO_PROGRAM || item->cpu_us > CHORE_US ||
        tool_of_program(&programs[item->scheduler]).tool->style == STYLE_MAKE)
        return false;
    naming_add_tool(out, &programs[side->keys->commanders[step]]);
    return true;
}

static const struct pass passes[] = {
    {sign_stem, true},  {sign_command, true}, {sign_moved_output, true},
    {sign_name, false}, {sign_chore, false},
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;

    if (a->signature != b->signature)
        return COMPARE(a->signature, b->signature);
    return a->repeat != b->repeat ? COMPARE(a->repeat, b->repeat) : COMPARE(a->step, b->step);
}

static struct group find_candidates(const struct pass *pass, struct side *side,
                                    const struct side *other)
{
    const struct steps *steps = side->keys->steps;
    struct group all = {side, mem_alloc(steps->count, sizeof *all.items), 0};
    struct buffer text = {0};

    for (uint32_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];

        buffer_truncate(&text, 0);
        if (side->partner[i] == NO_STEP && pass->sign(&text, side, other, i))
            all.items[all.count++] = (struct candidate){
                .signature = hash_bytes(buffer_text(&text), text.size),
                .name = hash_text(step->plain_name),
                .cpu_us = step->cpu_us,
                .repeat = pass == passes ? side->keys->identities[i].repeat : 0,
                .step = i,
            };
    }
    buffer_free(&text);
    mem_sort(all.items, all.count, sizeof *all.items, compare_candidates);
    return all;
}

/* Takes those with this signature from the front of `rest`. */
static struct group take_group(struct group *rest, uint64_t signature)
{
    struct group group = {rest->side, rest->items, 0};

    while (group.count < rest->count && rest->items[group.count].signature == signature)
        group.count++;
    rest->items += group.count;
    rest->count -= group.count;
    return group;
}

static float unlikeness(const struct candidate *a, const struct candidate *b)
{
    float difference = fabsf((float)a->cpu_us - (float)b->cpu_us);

    return (float)(a->name != b->name) + difference / ((float)a->cpu_us + (float)b->cpu_us + 1);
}

/* For each of the few, how many of the many are passed over before its partner. It keeps their
 * order, and makes the pairs as alike as can be. */
static size_t *align(struct group few, struct group many)
{
    size_t width = many.count - few.count + 1;
    size_t *skips = mem_alloc(few.count, sizeof *skips);

    if (width == 1 || few.count > MOST_ALIGNMENT_CELLS / width)
        return skips;

    /* The least cost of pairing up to `row` with at most `skip` passed over. */
    float *costs = mem_alloc(few.count * width, sizeof *costs);
    for (size_t row = 0; row < few.count; row++) {
        for (size_t skip = 0, cell = row * width; skip < width; skip++, cell++) {
            float cost = unlikeness(&few.items[row], &many.items[row + skip]) +
                         (row > 0 ? costs[cell - width] : 0);

            costs[cell] = skip > 0 ? MIN_OF(cost, costs[cell - 1]) : cost;
        }
    }
    for (size_t row = few.count, skip = width - 1; row-- > 0;) {
        while (skip > 0 && costs[row * width + skip - 1] <= costs[row * width + skip])
            skip--;
        skips[row] = skip;
    }
    free(costs);
    return skips;
}

static void pair_groups(const struct pass *pass, struct group few, struct group many)
{
    if (few.count == 0)
        return;

    size_t *skips = align(few, many);
    for (size_t i = 0; i < few.count; i++) {
        uint32_t a = few.items[i].step, b = many.items[i + skips[i]].step;

        if (pass->outputs_may_differ || !few.side->keys->identities[a].by_output ||
            !many.side->keys->identities[b].by_output) {
            few.side->partner[a] = b;
            many.side->partner[b] = a;
        }
    }
    free(skips);
}

static void run_pass(const struct pass *pass, struct side *old, struct side *new)
{
    struct group all_old = find_candidates(pass, old, new), rest_old = all_old;
    struct group all_new = find_candidates(pass, new, old), rest_new = all_new;

    while (rest_old.count > 0 && rest_new.count > 0) {
        uint64_t signature = MIN_OF(rest_old.items->signature, rest_new.items->signature);
        struct group a = take_group(&rest_old, signature), b = take_group(&rest_new, signature);

        pair_groups(pass, a.count <= b.count ? a : b, a.count <= b.count ? b : a);
    }
    free(all_old.items);
    free(all_new.items);
}

static struct side side_of(const struct step_keys *keys)
{
    struct side side = {keys, mem_alloc(keys->steps->count, sizeof *side.partner), {0}};

    for (size_t i = 0; i < keys->steps->count; i++) {
        const struct step_identity *identity = &keys->identities[i];

        side.partner[i] = NO_STEP;
        if (identity->by_output && strchr(identity->stem, '/'))
            map_put(&side.top_folders, hash_top_folder(identity->stem), 0);
    }
    return side;
}

uint32_t *step_match(const struct step_keys *old, const struct step_keys *new)
{
    struct side old_side = side_of(old), new_side = side_of(new);

    for (size_t i = 0; i < ARRAY_LEN(passes); i++)
        run_pass(&passes[i], &old_side, &new_side);
    map_free(&old_side.top_folders);
    map_free(&new_side.top_folders);
    free(old_side.partner);
    return new_side.partner;
}
