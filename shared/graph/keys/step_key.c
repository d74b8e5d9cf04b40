#include "shared/graph/keys/step_key.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/graph/keys/build_folder.h"
#include "shared/model/paths.h"
#include "shared/tools/tool_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_STEM = 200,
    /* Searching a command for each of very many outputs would take quadratic time. */
    MOST_OUTPUTS_SEARCHED = 32,
};

struct repeat {
    uint32_t step;
    const char *stem;
    const char *detail; /* what the stem left out */
};

static const struct program *program_at(const struct step_keys *keys, uint32_t index)
{
    return &keys->build->programs.items[index];
}

static const struct program *commander(const struct step_keys *keys, uint32_t step)
{
    return program_at(keys, keys->commanders[step]);
}

/* A subshell has its parent's words, so the first command that it starts speaks for it. The parts
 * of a pipeline race to exec, and so do their children, but one shell's get their pids in order. */
static uint32_t *find_commanders(const struct step_keys *keys, struct pool *pool)
{
    const struct steps *steps = keys->steps;
    uint32_t *commanders = pool_alloc(pool, steps->count, sizeof *commanders);
    /* For a subshell: its first child that leads to a command, or 0, which is no one's child. */
    uint32_t *first_child = mem_alloc(keys->build->programs.count, sizeof *first_child);

    for (uint32_t i = (uint32_t)keys->build->programs.count; i-- > 0;) {
        const struct program *program = program_at(keys, i);
        uint32_t parent = program->parent;

        if (parent == NO_PROGRAM || !program_at(keys, parent)->forked ||
            steps->of_program[parent] != steps->of_program[i] ||
            (program->forked && !first_child[i]))
            continue;
        if (!first_child[parent] || program->pid <= program_at(keys, first_child[parent])->pid)
            first_child[parent] = i;
    }
    for (size_t i = 0; i < steps->count; i++)
        for (commanders[i] = steps->items[i].command; first_child[commanders[i]];)
            commanders[i] = first_child[commanders[i]];
    free(first_child);
    return commanders;
}

static const char *build_folder_of(const struct step_keys *keys, uint32_t step)
{
    return keys->build_folders[program_at(keys, keys->steps->items[step].first)->invocation];
}

static struct origin origin_of(const struct step_keys *keys, uint32_t step)
{
    const struct step *item = &keys->steps->items[step];

    return (struct origin){
        .build_folder = build_folder_of(keys, step),
        .pids = {program_at(keys, item->first)->pid, commander(keys, step)->pid,
                 item->scheduler == NO_PROGRAM ? 0 : program_at(keys, item->scheduler)->pid},
    };
}

static int rank_output(const struct step_keys *keys, uint32_t step, const char *path, bool searches)
{
    const struct program *program = commander(keys, step);
    const char *name = path_base(path);
    bool is_main = !tool_file_is(name, FILE_SIDE_OUTPUT);
    bool is_named =
        searches && memmem(program->argv, program_argv_size(program), name, strlen(name));
    bool is_inside =
        portable_inside(&(struct origin){.build_folder = build_folder_of(keys, step)}, path);

    /* Far away and never mentioned, it is a tool's own state, in HOME or TMPDIR. */
    return is_named || is_inside ? 1 + 4 * is_main + 2 * is_named + is_inside : 0;
}

/* The output that a step goes by, or NULL. */
static const char *choose_output(const struct step_keys *keys, uint32_t step,
                                 struct buffer *scratch)
{
    struct origin origin = origin_of(keys, step);
    const char *best = NULL;
    int best_rank = 0, seen = 0;

    for (uint32_t i = keys->steps->items[step].first; i != NO_PROGRAM;
         i = keys->steps->next_program[i]) {
        FOR_EACH_ACCESS (access, keys->build, program_at(keys, i)) {
            const char *path = access_path(keys->build, access, ACCESS_WRITE);

            buffer_truncate(scratch, 0);
            if (!path || !portable_add_path(scratch, &origin, path))
                continue;

            int rank = rank_output(keys, step, path, seen++ < MOST_OUTPUTS_SEARCHED);
            if (rank > best_rank || (rank == best_rank && best && strcmp(path, best) < 0)) {
                best = path;
                best_rank = rank;
            }
        }
    }
    return best;
}

static bool add_toolchain_key(struct buffer *out, const struct step_keys *keys, uint32_t step)
{
    const struct program *program = commander(keys, step);
    struct tool_call call = tool_of_program(program);

    if (call.tool->style == STYLE_WRAPPER)
        call = tool_of_program(program = program_at(keys, keys->steps->items[step].main));

    const struct toolchain *toolchain = call.tool->toolchain;
    return toolchain && toolchain->add_key && toolchain->add_key(out, call, program);
}

void step_keys_add_folder(struct buffer *out, const struct step_keys *keys, uint32_t step)
{
    struct origin origin = origin_of(keys, step);
    const char *cwd = commander(keys, step)->cwd;
    const char *inside = cwd ? portable_inside(&origin, cwd) : NULL;

    if (inside && *inside) {
        buffer_add(out, " in ");
        portable_add_path(out, &origin, cwd);
    }
}

void step_keys_add_command(struct buffer *out, const struct step_keys *keys, uint32_t step)
{
    struct origin origin = origin_of(keys, step);

    if (add_toolchain_key(out, keys, step))
        return;
    buffer_add(out, "$ ");
    if (commander(keys, step)->forked)
        buffer_add(out, "(fork)");
    else
        portable_add_command(out, &origin, commander(keys, step));
    step_keys_add_folder(out, keys, step);
}

static void shorten_stem(struct buffer *stem)
{
    if (stem->size <= LONGEST_STEM)
        return;

    uint64_t hash = hash_bytes(stem->data, stem->size);
    size_t size = LONGEST_STEM / 2;
    while (size > 0 && (stem->data[size] & 0xc0) == 0x80) /* within a UTF-8 character */
        size--;
    buffer_truncate(stem, size);
    buffer_printf(stem, "...%016" PRIx64, hash);
}

static struct step_identity identify(const struct step_keys *keys, uint32_t step,
                                     const char *output, struct buffer *text, struct pool *pool)
{
    struct origin origin = origin_of(keys, step);
    const struct step *item = &keys->steps->items[step];
    bool by_output = false;

    buffer_truncate(text, 0);
    if (item->title) {
        if (!add_toolchain_key(text, keys, step))
            buffer_add(text, item->title);
        if (item->title_needs_folder)
            step_keys_add_folder(text, keys, step);
        shorten_stem(text);
    } else if (!output) {
        step_keys_add_command(text, keys, step);
        shorten_stem(text);
    } else if (!add_toolchain_key(text, keys, step)) {
        portable_add_path(text, &origin, output);
        by_output = true;
    }
    return (struct step_identity){pool_intern(pool, buffer_text(text)), 0, by_output};
}

/* Which shard starts first is chance, and so are host names and trace contexts. */
static void add_invocation(struct buffer *text, const struct step_keys *keys, uint32_t step,
                           const struct origin *origin)
{
    const struct invocation *invocation =
        &keys->build->invocations.items[commander(keys, step)->invocation];

    buffer_add_char(text, '\n');
    portable_add_command(text, origin, program_at(keys, invocation->root));
    for (size_t i = 0; i < invocation->own.metadata.count; i++)
        if (strcmp(invocation->own.metadata.items[i].key, "traceparent") != 0)
            buffer_printf(text, "\n%s", invocation->own.metadata.items[i].value);
}

static const char *detail_of(const struct step_keys *keys, uint32_t step, const char *output,
                             struct buffer *text, struct pool *pool)
{
    struct origin origin = origin_of(keys, step);
    const struct program *program = commander(keys, step);

    origin.keeps_folders = true;
    buffer_truncate(text, 0);
    if (keys->identities[step].by_output) {
        portable_add_path(text, &origin, output);
    } else {
        portable_add_path(text, &origin, program->cwd ? program->cwd : "");
        portable_add_command(text, &origin, program);
    }
    if (keys->build->invocations.count > 0)
        add_invocation(text, keys, step, &origin);
    return pool_intern(pool, buffer_text(text));
}

/* The order of start changes with -j, so it decides only between true repeats. */
static int compare_repeats(const void *left, const void *right)
{
    const struct repeat *a = left, *b = right;

    if (a->stem != b->stem)
        return strcmp(a->stem, b->stem);
    return a->detail != b->detail ? strcmp(a->detail, b->detail) : COMPARE(a->step, b->step);
}

static void number_repeats(struct step_keys *keys, const char *const *outputs,
                           const struct map *uses, struct pool *pool)
{
    ARRAY(struct repeat) repeats = {0};
    struct pool details = {0};
    struct buffer text = {0};

    for (uint32_t i = 0; i < keys->steps->count; i++)
        if (map_get(uses, (uintptr_t)keys->keys[i]) > 1)
            *ARRAY_PUSH(&repeats) =
                (struct repeat){i, keys->keys[i], detail_of(keys, i, outputs[i], &text, &details)};
    mem_sort(repeats.items, repeats.count, sizeof *repeats.items, compare_repeats);

    for (uint32_t i = 1, number = 1; i < repeats.count; i++) {
        const struct repeat *item = &repeats.items[i];

        if (item->stem != item[-1].stem) {
            number = 1;
            continue;
        }
        keys->identities[item->step].repeat = keys->identities[item[-1].step].repeat + 1;
        do { /* a file may really be called "x#2" */
            buffer_truncate(&text, 0);
            buffer_printf(&text, "%s#%" PRIu32, item->stem, ++number);
            keys->keys[item->step] = pool_intern(pool, buffer_text(&text));
        } while (map_get(uses, (uintptr_t)keys->keys[item->step]) != MAP_ABSENT);
    }
    free(repeats.items);
    pool_free(&details);
    buffer_free(&text);
}

struct step_keys step_keys_find(const struct build *build, const struct steps *steps,
                                struct pool *pool)
{
    struct step_keys keys = {
        .build = build,
        .steps = steps,
        .keys = pool_alloc(pool, steps->count, sizeof *keys.keys),
        .identities = pool_alloc(pool, steps->count, sizeof *keys.identities),
    };
    struct buffer text = {0};
    struct map uses = {0};

    keys.commanders = find_commanders(&keys, pool);
    keys.build_folders = build_folders_find(build, steps, pool);

    const char **outputs = mem_alloc(steps->count, sizeof *outputs);
    for (uint32_t i = 0; i < steps->count; i++) {
        outputs[i] = steps->items[i].title ? NULL : choose_output(&keys, i, &text);
        keys.identities[i] = identify(&keys, i, outputs[i], &text, pool);
        keys.keys[i] = keys.identities[i].stem;

        uint32_t count = map_get(&uses, (uintptr_t)keys.keys[i]);
        map_put(&uses, (uintptr_t)keys.keys[i], count == MAP_ABSENT ? 1 : count + 1);
    }
    number_repeats(&keys, outputs, &uses, pool);
    free(outputs);
    map_free(&uses);
    buffer_free(&text);
    return keys;
}
