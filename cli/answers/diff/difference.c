#include "cli/answers/diff/difference.h"

#include "cli/answers/command_words.h"
#include "shared/base/hash.h"
#include "shared/base/numbering.h"
#include "shared/base/units.h"
#include "shared/tools/caches.h"
#include "shared/tools/headers.h"
#include "shared/tools/naming.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>
#include <string.h>

#define IGNORED_PATH UINT32_MAX

struct seen_path {
    uint32_t turn; /* in which the step at hand read it */
    uint32_t file;
};

/* One build's step. */
struct view {
    const struct differ_side *side;
    const struct step *step;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared */
#define FOR_EACH_STEP_PROGRAM(name, view)                                         \
    for (const struct program *name = program_at(view, (view).step->first); name; \
         name = program_at(view, (view).side->steps->next_program[name - program_at(view, 0)]))
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct program *program_at(struct view view, uint32_t index)
{
    return index == NO_PROGRAM ? NULL : &view.side->build->programs.items[index];
}

static void number_paths(struct differ *differ, struct differ_side *side, struct map *numbers)
{
    const struct build *build = side->build;

    side->path_of_file = mem_alloc(build->files.count, sizeof *side->path_of_file);
    for (size_t i = 0; i < build->files.count; i++) {
        const struct file *file = &build->files.items[i];

        buffer_truncate(&differ->text, 0);
        side->path_of_file[i] =
            !file->is_cache && !(file->marks & MARK_REMOVED) &&
                    project_file_add_portable(&differ->text, build, file->path)
                ? numbering_of(numbers, hash_bytes(differ->text.data, differ->text.size))
                : IGNORED_PATH;
    }
}

void differ_open(struct differ *differ)
{
    struct map numbers = {0};

    number_paths(differ, &differ->old, &numbers);
    number_paths(differ, &differ->new, &numbers);
    differ->old.paths = mem_alloc(numbers.count, sizeof *differ->old.paths);
    differ->new.paths = mem_alloc(numbers.count, sizeof *differ->new.paths);
    map_free(&numbers);
}

void differ_close(struct differ *differ)
{
    free(differ->old.path_of_file);
    free(differ->new.path_of_file);
    free(differ->old.paths);
    free(differ->new.paths);
    buffer_free(&differ->text);
}

static bool compare_caches(struct buffer *out, struct view old, struct view new)
{
    bool asks[2] = {false}, compiles[2] = {false};

    for (int is_new = 0; is_new <= 1; is_new++) {
        FOR_EACH_STEP_PROGRAM (program, is_new ? new : old) {
            asks[is_new] |= caches_keep_compiles(program);
            compiles[is_new] |=
                asks[is_new] && headers_are_parsed_by((is_new ? new : old).side->build, program);
        }
    }
    if (!asks[0] || !asks[1] || compiles[0] == compiles[1])
        return false;
    buffer_add(out, compiles[1] ? "missed the compiler cache, and hit it before"
                                : "hit the compiler cache, and missed it before");
    return true;
}

static const struct program *find_compiler(struct view view)
{
    const struct program *main = program_at(view, view.step->main);

    return main->exe && tool_compiles_or_links(tool_of_program(main).tool) &&
                   !project_file_is_own(view.side->build, view.step->main, main->exe)
               ? main
               : NULL;
}

/* The first compiler or linker that the step's own command ran; or NULL. */
static const struct program *find_inner_command(struct view view)
{
    FOR_EACH_STEP_PROGRAM (program, view)
        if (!program->forked && tool_compiles_or_links(tool_of_program(program).tool))
            return program == program_at(view, view.step->command) ? NULL : program;
    return NULL;
}

/* A script or a wrapper can pass other flags, and be called as before. */
static void compare_inner_commands(struct buffer *change, struct view old, struct view new)
{
    const struct program *before = find_inner_command(old), *after = find_inner_command(new);

    if (before && after && before->seen == SEEN_PROBE && after->seen == SEEN_PROBE &&
        strcmp(before->name, after->name) == 0)
        command_words_add_change(change, before, after, WORDS_OF_ANY_CHECKOUT);
}

static bool compare_commands(struct buffer *out, struct view old, struct view new)
{
    const struct program *before = find_compiler(old), *after = find_compiler(new);
    struct buffer change = {0};

    command_words_add_change(&change, program_at(old, old.step->command),
                             program_at(new, new.step->command), WORDS_OF_ANY_CHECKOUT);
    if (change.size == 0)
        compare_inner_commands(&change, old, new);
    if (change.size > 0)
        buffer_printf(out, "had another command: %s", change.data);
    else if (before && after && strcmp(before->exe, after->exe) != 0 &&
             tool_of_program(before).tool->work == tool_of_program(after).tool->work)
        buffer_printf(out, "ran %s in place of %s", after->exe, before->exe);
    buffer_free(&change);
    return out->size > 0;
}

static uint64_t hash_tool(const struct program *program)
{
    const char *name = tool_of_program(program).name;

    return hash_text(name);
}

/* The costliest program that the other step did not run; NULL if none took a tenth of its step. */
static const struct program *find_own_program(struct view view, struct view other)
{
    const struct program *own = NULL;
    struct map others = {0};

    FOR_EACH_STEP_PROGRAM (program, other)
        map_put(&others, hash_tool(program), 0);
    FOR_EACH_STEP_PROGRAM (program, view)
        if (program_cpu_us(program) > (own ? program_cpu_us(own) : view.step->cpu_us / 10) &&
            !program->forked && program->seen != SEEN_POLL &&
            map_get(&others, hash_tool(program)) == MAP_ABSENT)
            own = program;
    map_free(&others);
    return own;
}

static bool compare_programs(struct buffer *out, struct view old, struct view new)
{
    const struct program *added = find_own_program(new, old), *gone = find_own_program(old, new);

    if (!added && !gone)
        return false;
    buffer_add(out, added ? "now also ran " : "no longer ran ");
    naming_add_tool(out, added ? added : gone);
    return true;
}

/* Returns whether all its reads are known. */
static bool note_reads(struct view view, uint32_t turn)
{
    const struct differ_side *side = view.side;
    bool is_known = build_origin(side->build, view.step->first)->has_reads;

    FOR_EACH_STEP_PROGRAM (program, view) {
        is_known &= program->seen == SEEN_PROBE || program->forked;
        FOR_EACH_READ (read, side->build, program)
            if (side->path_of_file[read.file] != IGNORED_PATH)
                side->paths[side->path_of_file[read.file]] = (struct seen_path){turn, read.file};
    }
    return is_known;
}

/* Files in a row that only one of the steps read. */
struct stretch {
    const struct program *reader;
    const struct file *first;
    const struct file *through; /* the project's file that led to it, or NULL */
    int64_t bytes;
};

struct survey {
    struct stretch largest;
    const struct file *resized, *resized_from; /* the source that grew most */
    bool has_resized_output;
};

static int64_t growth_of(const struct survey *survey)
{
    return survey->resized ? survey->resized->size - survey->resized_from->size : 0;
}

static void note_size(struct survey *survey, const struct file *file, const struct file *other)
{
    if (file->is_output && !header_is_named_like_one(file->path)) {
        survey->has_resized_output = true;
    } else if (file->size - other->size > growth_of(survey)) {
        survey->resized = file;
        survey->resized_from = other;
    }
}

/* An #include is in a file that was read before the header, and most likely in one that grew. */
static void survey_program(struct survey *survey, struct view view, const struct program *program,
                           const struct differ_side *other, uint32_t turn)
{
    const struct build *build = view.side->build;
    const struct file *last_own = NULL, *last_grown = NULL;
    struct stretch stretch = {0};

    FOR_EACH_READ (read, build, program) {
        const struct file *file = &build->files.items[read.file];
        uint32_t path = view.side->path_of_file[read.file];

        if (path == IGNORED_PATH || caches_hold(program, file->path))
            continue;
        if (other->paths[path].turn != turn) {
            if (!stretch.first)
                stretch = (struct stretch){program, file, last_grown ? last_grown : last_own, 0};
            stretch.bytes += MAX_OF(file->size, 1);
            survey->largest = stretch.bytes > survey->largest.bytes ? stretch : survey->largest;
            continue;
        }

        const struct file *twin = &other->build->files.items[other->paths[path].file];
        if (file->size >= 0 && twin->size >= 0 && file->size != twin->size)
            note_size(survey, file, twin);
        if (!header_is_stable(build, view.step->first, file->path)) {
            last_grown = file->size > twin->size ? file : last_grown;
            last_own = file;
            stretch.first = NULL;
        }
    }
}

static struct survey survey_step(struct view view, const struct differ_side *other, uint32_t turn)
{
    struct survey survey = {0};

    FOR_EACH_STEP_PROGRAM (program, view)
        survey_program(&survey, view, program, other, turn);
    return survey;
}

static void add_stretch(struct buffer *out, struct view view, const struct stretch *stretch)
{
    const struct build *build = view.side->build;
    const char *path = stretch->first->path;
    const char *spelling =
        header_is_named_like_one(path) && header_is_stable(build, view.step->first, path)
            ? header_spelling(stretch->reader, path)
            : NULL;

    if (spelling)
        buffer_printf(out, "<%s>", spelling);
    else
        buffer_add(out, project_file_shown(build, path));
    if (stretch->through && header_is_named_like_one(stretch->through->path))
        buffer_printf(out, ", through %s", project_file_shown(build, stretch->through->path));
}

static void add_resized(struct buffer *out, struct view view, const struct survey *survey,
                        bool grew)
{
    int64_t larger = survey->resized->size, smaller = survey->resized_from->size;

    buffer_printf(out, "read %s, which %s by %s to %s",
                  project_file_shown(view.side->build, survey->resized->path),
                  grew ? "grew" : "shrank", units_size(larger - smaller).text,
                  units_size(grew ? larger : smaller).text);
}

/* Of several changes it names the one with the most bytes. */
static bool compare_inputs(struct buffer *out, struct view old, struct view new, uint32_t turn)
{
    struct survey gained = survey_step(new, old.side, turn),
                  lost = survey_step(old, new.side, turn);
    int64_t most = MAX_OF(MAX_OF(gained.largest.bytes, growth_of(&gained)),
                          MAX_OF(lost.largest.bytes, growth_of(&lost)));

    if (most == 0) {
        buffer_add(out, gained.has_resized_output ? "read other steps' outputs, whose size changed"
                                                  : "");
    } else if (most == gained.largest.bytes || most == lost.largest.bytes) {
        bool is_gain = most == gained.largest.bytes;

        buffer_add(out, is_gain ? "now also read " : "no longer read ");
        add_stretch(out, is_gain ? new : old, is_gain ? &gained.largest : &lost.largest);
    } else if (most == growth_of(&gained)) {
        add_resized(out, new, &gained, true);
    } else {
        add_resized(out, old, &lost, false);
    }
    return out->size > 0;
}

struct difference differ_compare(struct differ *differ, uint32_t old_step, uint32_t new_step)
{
    struct view old = {&differ->old, &differ->old.steps->items[old_step]};
    struct view new = {&differ->new, &differ->new.steps->items[new_step]};
    struct buffer *text = &differ->text;
    enum difference_kind kind = DIFFERENCE_NONE;

    buffer_truncate(text, 0);
    differ->turn++;
    if (compare_caches(text, old, new))
        kind = DIFFERENCE_CACHE;
    else if (compare_commands(text, old, new))
        kind = DIFFERENCE_COMMAND;
    else if (compare_programs(text, old, new))
        kind = DIFFERENCE_STEPS;
    else if (!note_reads(old, differ->turn) || !note_reads(new, differ->turn))
        kind = DIFFERENCE_UNKNOWN;
    else if (compare_inputs(text, old, new, differ->turn))
        kind = DIFFERENCE_INPUTS;
    return (struct difference){kind, pool_intern(differ->pool, buffer_text(text))};
}
