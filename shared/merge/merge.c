#include "shared/merge/merge.h"

#include "shared/merge/copies.h"
#include "shared/merge/invocations.h"
#include "shared/merge/merged_totals.h"
#include "shared/model/bounds.h"
#include "shared/model/profile_edit.h"
#include "shared/model/sorting.h"

#include <stdlib.h>
#include <string.h>

/* Where an invocation of an input goes. */
struct move {
    bool is_kept;
    uint16_t invocation;
    int64_t shift_us;
};

struct merger {
    struct build *merged;
    struct copies copies;
    struct profile_index index;
    uint32_t *next_file; /* by invocation: the place of the next of its files */
};

static void copy_program(struct build *merged, struct program program, const struct move *move,
                         const uint32_t *places)
{
    struct pool *pool = &merged->pool;

    program.name = pool_intern(pool, program.name);
    program.exe = pool_intern(pool, program.exe);
    program.cwd = pool_intern(pool, program.cwd);
    program.label = pool_intern(pool, program.label);
    program.argv = pool_copy(pool, program.argv, program_argv_size(&program));
    if (program.timings)
        program.timings = timings_copy(program.timings->items, program.timings->count, pool);
    program.invocation = move->invocation;
    program_shift(&program, move->shift_us, pool);
    if (program.parent != NO_PROGRAM)
        program.parent = places[program.parent];
    *ARRAY_PUSH(&merged->programs) = program;
}

static void mark_set(uint32_t *owners, struct read_set set, uint32_t owner)
{
    for (struct file_cursor each = read_set_all(set); file_cursor_next(&each);)
        owners[each.file] = owner;
}

/* By file: the merged build's invocation that used it, counted from 1; or 0 if none is kept. */
static uint32_t *find_owners(const struct build *input, const struct move *moves)
{
    uint32_t *owners = mem_alloc(input->files.count, sizeof *owners);

    for (size_t i = 0; i < input->programs.count; i++) {
        const struct program *program = &input->programs.items[i];
        uint32_t owner = moves[program->invocation].invocation + 1U;

        if (!moves[program->invocation].is_kept)
            continue;
        FOR_EACH_ACCESS (access, input, program)
            owners[access->file] = owner;
        mark_set(owners, program_reads(input, program), owner);
        mark_set(owners, program_rule(input, program), owner);
    }
    for (size_t i = 0; i < input->files.count; i++)
        if (owners[i] && input->files.items[i].replaces != NO_FILE)
            owners[input->files.items[i].replaces] = owners[i];
    return owners;
}

/* The caller frees it. */
static uint32_t *move_set(struct read_set set, const uint32_t *places)
{
    uint32_t *files = mem_alloc(set.count + set.miss_count, sizeof *files), *next = files;

    for (struct file_cursor each = read_set_all(set); file_cursor_next(&each);)
        *next++ = places[each.file];
    return files;
}

/* Returns the new index of each file that a kept program used. Their order stays the same. */
static uint32_t *copy_files(struct merger *merger, const struct build *input,
                            const struct move *moves)
{
    uint32_t *owners = find_owners(input, moves);
    uint32_t *places = mem_alloc(input->files.count, sizeof *places);

    for (size_t i = 0; i < input->files.count; i++)
        places[i] = owners[i] ? merger->next_file[owners[i] - 1]++ : NO_FILE;
    for (size_t i = 0; i < input->files.count; i++) {
        struct file file = input->files.items[i];

        if (places[i] == NO_FILE)
            continue;
        file.path = pool_copy(&merger->merged->pool, file.path, strlen(file.path));
        if (file.replaces != NO_FILE)
            file.replaces = places[file.replaces];
        merger->merged->files.items[places[i]] = file;
    }
    free(owners);
    return places;
}

/* This and the next two complete the merged build's last program. */
static void copy_accesses(struct build *merged, const struct build *input,
                          const struct program *program, const uint32_t *file_places)
{
    struct program *copy = &merged->programs.items[merged->programs.count - 1];

    copy->access_count = 0;
    FOR_EACH_ACCESS (access, input, program)
        build_add_access(merged, copy,
                         (struct access){access->time_us, file_places[access->file], access->kind});
}

static void copy_sources(struct build *merged, const struct build *input,
                         const struct program *program, const uint32_t *file_places)
{
    if (program->reads == NO_READS)
        return;

    struct read_set reads = program_reads(input, program), rule = program_rule(input, program);
    uint32_t *sources = &merged->programs.items[merged->programs.count - 1].reads;
    uint32_t *read_files = move_set(reads, file_places), *rule_files = move_set(rule, file_places);

    *sources = build_add_reads(merged, read_files, reads.count, reads.miss_count);
    if (reads.rule != NO_READS)
        build_add_rule(merged, sources, rule_files, rule.count, rule.miss_count);
    free(read_files);
    free(rule_files);
}

static void copy_unknown_keys(struct build *merged, const struct build *input,
                              const struct program *program)
{
    if (program->unknown_keys == NO_UNKNOWN_KEYS)
        return;

    struct unknown_keys keys = input->unknown.slices.items[program->unknown_keys];
    merged->programs.items[merged->programs.count - 1].unknown_keys =
        (uint32_t)merged->unknown.slices.count;
    *ARRAY_PUSH(&merged->unknown.slices) = (struct unknown_keys){
        pool_intern(&merged->pool, keys.of_event), pool_intern(&merged->pool, keys.of_args)};
}

static void copy_unknown_events(struct build *merged, const struct build *input,
                                const struct move *moves)
{
    for (size_t i = 0; i < input->unknown.events.count; i++) {
        struct unknown_event event = input->unknown.events.items[i];
        const struct move *move = &moves[event.invocation];

        if (!move->is_kept)
            continue;
        event.members = pool_copy(&merged->pool, event.members, strlen(event.members));
        event.invocation = move->invocation;
        if (event.time_ns != UNMEASURED)
            event.time_ns = MAX_OF(event.time_ns + move->shift_us * NS_PER_US, 0);
        *ARRAY_PUSH(&merged->unknown.events) = event;
    }
}

/* The names of functions are taken from every copy, as only one may have been symbolized. */
static void copy_programs(struct merger *merger, struct build *input, const struct move *moves)
{
    struct build *merged = merger->merged;
    const struct program *programs = input->programs.items;
    uint32_t *places = mem_alloc(input->programs.count, sizeof *places);
    uint32_t *file_places = copy_files(merger, input, moves);

    for (size_t i = 0; i < input->programs.count; i++) {
        const struct move *move = &moves[programs[i].invocation];

        places[i] = move->is_kept ? (uint32_t)merged->programs.count : NO_PROGRAM;
        if (!move->is_kept)
            continue;
        copy_program(merged, programs[i], move, places);
        copy_accesses(merged, input, &programs[i], file_places);
        copy_sources(merged, input, &programs[i], file_places);
        copy_unknown_keys(merged, input, &programs[i]);
    }
    copy_unknown_events(merged, input, moves);
    declared_append(&merged->declared, &input->declared, places, &merged->pool);
    for (size_t i = 0; i < input->profile.allocations.count; i++) {
        struct allocation *allocation = &input->profile.allocations.items[i];
        int64_t shift_us = moves[programs[allocation->program].invocation].shift_us;

        allocation->made_us = MAX_OF(allocation->made_us + shift_us, 0);
        if (allocation->freed_us != UNMEASURED)
            allocation->freed_us = MAX_OF(allocation->freed_us + shift_us, 0);
    }
    profile_move_programs(&input->profile, places);
    profile_append(merged, &merger->index, &input->profile);
    free(file_places);
    free(places);
}

/* By invocation of the input. The caller frees them. */
static struct move *find_moves(const struct merger *merger, const struct build *input)
{
    struct move *moves = mem_alloc(MAX_OF(input->invocations.count, 1), sizeof *moves);

    for (size_t i = 0; i < merger->copies.list.count; i++) {
        const struct copy *copy = &merger->copies.list.items[i];

        if (copy->input == input)
            moves[copy->invocation] = (struct move){
                true, (uint16_t)i, merger->merged->invocations.items[i].start_us - copy->start_us};
    }
    return moves;
}

/* Files go in order of invocation, so that the result does not depend on how those were grouped. */
static void make_room_for_files(struct merger *merger, const struct build *inputs, size_t count)
{
    size_t invocation_count = merger->copies.list.count;

    merger->next_file = mem_alloc(invocation_count + 1, sizeof *merger->next_file);
    for (size_t i = 0; i < count; i++) {
        struct move *moves = find_moves(merger, &inputs[i]);
        uint32_t *owners = find_owners(&inputs[i], moves);

        for (size_t file = 0; file < inputs[i].files.count; file++)
            merger->next_file[owners[file]] += owners[file] > 0;
        free(owners);
        free(moves);
    }
    for (size_t i = 0; i < invocation_count; i++)
        merger->next_file[i + 1] += merger->next_file[i];
    while (merger->merged->files.count < merger->next_file[invocation_count])
        build_add_file(merger->merged, "");
}

static void take_inputs(struct merger *merger, struct build *inputs, size_t count)
{
    make_room_for_files(merger, inputs, count);
    for (size_t i = 0; i < count; i++) {
        struct move *moves = find_moves(merger, &inputs[i]);

        copy_programs(merger, &inputs[i], moves);
        build_free(&inputs[i]);
        free(moves);
    }
    profile_index_free(&merger->index);
    free(merger->next_file);
}

static int compare_programs(const void *left, const void *right, void *context)
{
    const struct program *programs = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    if (programs[a].start_us != programs[b].start_us)
        return COMPARE(programs[a].start_us, programs[b].start_us);
    return programs[a].invocation != programs[b].invocation
               ? COMPARE(programs[a].invocation, programs[b].invocation)
               : COMPARE(a, b);
}

/* Each invocation's programs keep their order, so that its answers stay the same. */
static void interleave_programs(struct build *merged)
{
    uint32_t count = (uint32_t)merged->programs.count;
    uint32_t *order = mem_alloc(count, sizeof *order), *places = mem_alloc(count, sizeof *places);

    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_programs, merged->programs.items);
    for (uint32_t i = 0; i < count; i++)
        places[order[i]] = i;
    sorting_move_programs(merged, places);
    profile_order(&merged->profile);
    declared_sort_by_invocation(&merged->declared, merged->programs.items, &merged->pool);
    free(order);
    free(places);
}

static bool add_invocations(struct build *merged, const struct copies *copies, struct error *err)
{
    size_t program_count = 0;

    if (copies->list.count > BOUND_INVOCATIONS)
        return error_set(err, "the traces are over the limit of 10,000 invocations");
    for (size_t i = 0; i < copies->list.count; i++) {
        const struct copy *copy = &copies->list.items[i];

        if (merged->start_time_ns == 0)
            merged->start_time_ns = copy->own->start_time_ns;
        program_count += copy->program_count;

        int64_t start_us = (copy->own->start_time_ns - merged->start_time_ns) / NS_PER_US;
        if (invocation_end_us(invocations_add(merged, copy->own, MAX_OF(start_us, 0))) >
            BOUND_TIME_US)
            return error_set(err, "the traces are further apart than the limit of 8.9 years");
    }
    return program_count <= BOUND_PROGRAMS ||
           error_set(err, "the traces are over the limit of 10,000,000 programs");
}

static int compare_starts(const void *left, const void *right)
{
    const struct build *a = left, *b = right;

    return COMPARE(a->start_time_ns, b->start_time_ns);
}

bool merge_builds(struct build *inputs, size_t count, struct build *merged, struct error *err)
{
    mem_sort(inputs, count, sizeof *inputs, compare_starts);
    for (size_t i = 0; i < count; i++)
        if (inputs[i].invocations.count > 0)
            merged_totals_pass_on_warnings(merged, &inputs[i]);

    struct merger merger = {merged, .copies = copies_choose(inputs, count)};
    bool fits = add_invocations(merged, &merger.copies, err);
    if (fits)
        take_inputs(&merger, inputs, count);
    free(merger.copies.list.items);
    if (!fits || !bounds_check_totals(merged, err))
        return false;
    interleave_programs(merged);
    if (merged->invocations.count > 1) {
        merged_totals_settle(merged);
    } else {
        build_take_facts(merged, &merged->invocations.items[0].own);
        build_free(&merged->invocations.items[--merged->invocations.count].own);
    }
    return true;
}
