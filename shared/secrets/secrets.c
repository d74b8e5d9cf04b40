#include "shared/secrets/secrets.h"

#include "shared/base/buffer.h"
#include "shared/base/hash.h"
#include "shared/secrets/build_names.h"
#include "shared/secrets/secret_scan.h"
#include "shared/secrets/secret_set.h"
#include "shared/secrets/secret_shapes.h"

#include <stdlib.h>
#include <string.h>

struct masker {
    struct build *build;
    struct build_names names;
    struct secret_set known; /* those that are secrets everywhere */
    struct plain_arguments plain;
    struct suspects found;
    struct buffer result;
};

/* Leaves the secrets of the text in the masker's `found`. */
typedef void find_function(struct masker *masker, const char *text, size_t size);

static void find_known(struct masker *masker, const char *text, size_t size)
{
    secret_set_find(&masker->known, text, size, &masker->found);
}

/* A file of the build explains a value, unless both its name and its form say that it is a secret.
 */
static enum secrecy secrecy_in_build(struct masker *masker, const struct suspect *suspect)
{
    size_t length = span_length(suspect->span);
    enum secrecy secrecy = secrecy_of(suspect->hint, suspect->kind, length);
    bool is_evident = suspect->kind > VALUE_HASH
                          ? suspect->hint > HINT_FAINT
                          : suspect->kind == VALUE_HASH && suspect->hint > HINT_DOUBTFUL;

    if (is_evident || !build_names_has(&masker->names, suspect->span.start, length))
        return secrecy;
    return suspect->hint == HINT_SURE ? SECRET_HERE : SECRET_NOWHERE;
}

/* Drops the suspects that are no secrets, and learns those that are secrets everywhere. */
static void settle_found(struct masker *masker)
{
    size_t kept = 0;

    for (size_t i = 0; i < masker->found.list.count; i++) {
        struct suspect suspect = masker->found.list.items[i];
        enum secrecy secrecy = secrecy_in_build(masker, &suspect);

        if (secrecy == SECRET_EVERYWHERE)
            secret_set_add(&masker->known, suspect.span.start, span_length(suspect.span));
        if (secrecy != SECRET_NOWHERE)
            masker->found.list.items[kept++] = suspect;
    }
    masker->found.list.count = kept;
}

static void find_new(struct masker *masker, const char *text, size_t size)
{
    secret_scan(text, size, &masker->found);
    secret_shapes_find(&masker->plain, text, size, &masker->found);
    settle_found(masker);
}

static int by_start(const void *left, const void *right)
{
    const struct suspect *a = left, *b = right;

    return COMPARE(a->span.start, b->span.start);
}

/* Returns the text itself if it has no secrets. */
static const char *masked(struct masker *masker, find_function *find, const char *text, size_t size)
{
    struct suspects *found = &masker->found;
    const char *rest = text;

    find(masker, text, size);
    if (found->list.count == 0)
        return text;
    mem_sort(found->list.items, found->list.count, sizeof *found->list.items, by_start);
    buffer_truncate(&masker->result, 0);
    for (size_t i = 0; i < found->list.count; i++) {
        struct secret_span span = found->list.items[i].span;

        if (i == 0 || span.start > rest) {
            buffer_append(&masker->result, rest, (size_t)(span.start - rest));
            buffer_add(&masker->result, SECRET_MASK);
        }
        rest = MAX_OF(rest, span.end);
    }
    buffer_append(&masker->result, rest, (size_t)(text + size - rest));
    found->list.count = 0;
    return pool_copy(&masker->build->pool, masker->result.data, masker->result.size);
}

static void mask_text(struct masker *masker, find_function *find, const char **text)
{
    *text = masked(masker, find, *text, strlen(*text) + 1);
}

static void mask_commands(struct masker *masker, find_function *find)
{
    struct program *programs = masker->build->programs.items;
    struct map changed = {0}; /* from an old argv to a program that has the new one */

    for (uint32_t i = 0; i < masker->build->programs.count; i++) {
        struct program *program = &programs[i];
        const char *old = program->argv;
        uint32_t twin = map_get(&changed, (uintptr_t)old);

        if (twin == MAP_ABSENT && program->parent < i && programs[program->parent].argv == old)
            twin = program->parent;
        if (twin != MAP_ABSENT && programs[twin].argc == program->argc) {
            program->argv = programs[twin].argv;
            continue;
        }
        program->argv = masked(masker, find, old, program_argv_size(program));
        if (program->argv != old)
            map_put(&changed, (uintptr_t)old, i);
    }
    map_free(&changed);
}

static void mask_texts(struct masker *masker, find_function *find)
{
    struct build *build = masker->build;

    mask_commands(masker, find);
    for (size_t i = 0; i < build->metadata.count; i++)
        mask_text(masker, find, &build->metadata.items[i].value);
    for (size_t i = 0; i < build->warnings.count; i++)
        mask_text(masker, find, &build->warnings.items[i]);
}

/* The paths that programs share, each of which is masked once. */
struct shared_paths {
    struct map index_of_old;
    ARRAY(const char *) masked;
};

static void mask_shared_path(struct masker *masker, struct shared_paths *paths, const char **path)
{
    if (!*path)
        return;

    uint32_t index = map_get(&paths->index_of_old, (uintptr_t)*path);
    if (index >= paths->masked.count) { /* MAP_ABSENT */
        const char *new = masked(masker, find_known, *path, strlen(*path) + 1);

        index = (uint32_t)paths->masked.count;
        map_put(&paths->index_of_old, (uintptr_t)*path, index);
        *ARRAY_PUSH(&paths->masked) = new == *path ? new : pool_intern(&masker->build->pool, new);
    }
    *path = paths->masked.items[index];
}

static void mask_paths(struct masker *masker)
{
    struct build *build = masker->build;
    struct shared_paths shared = {0};

    for (size_t i = 0; i < build->programs.count; i++) {
        mask_shared_path(masker, &shared, &build->programs.items[i].exe);
        mask_shared_path(masker, &shared, &build->programs.items[i].cwd);
        mask_shared_path(masker, &shared, &build->programs.items[i].label);
        FOR_EACH_TIMING (timing, &build->programs.items[i]) {
            mask_shared_path(masker, &shared, &timing->name);
            mask_shared_path(masker, &shared, &timing->includer);
        }
    }
    map_free(&shared.index_of_old);
    free(shared.masked.items);
    for (size_t i = 0; i < build->files.count; i++)
        mask_text(masker, find_known, &build->files.items[i].path);
    for (size_t i = 0; i < build->declared.targets.count; i++)
        if (build->declared.targets.items[i].name)
            mask_text(masker, find_known, &build->declared.targets.items[i].name);
    for (size_t i = 0; i < build->profile.modules.count; i++)
        mask_text(masker, find_known, &build->profile.modules.items[i].path);
}

/* Masks the known secrets everywhere, and forgets them. */
static void mask_known(struct masker *masker)
{
    if (secret_set_is_empty(&masker->known))
        return;
    mask_texts(masker, find_known);
    mask_paths(masker);
    secret_set_free(&masker->known);
}

static void mask_named_metadata(struct masker *masker)
{
    for (size_t i = 0; i < masker->build->metadata.count; i++) {
        struct metadata_item *item = &masker->build->metadata.items[i];

        suspects_judge(&masker->found, (struct secret_span){item->value, strchr(item->value, '\0')},
                       secret_name_hint(item->key, strlen(item->key)));
        settle_found(masker);
        if (masker->found.list.count > 0)
            item->value = SECRET_MASK;
        masker->found.list.count = 0;
    }
}

/* Here or in the probe, two files may have come to the same path. The second gets ***(2). One that
 * is absent or gone shares its path with another as it is. */
static void number_masked_files(struct build *build)
{
    struct map count_of_path = {0};
    bool *is_replaced = mem_alloc(build->files.count, sizeof *is_replaced);

    for (size_t i = 0; i < build->files.count; i++)
        if (build->files.items[i].replaces != NO_FILE)
            is_replaced[build->files.items[i].replaces] = true;
    for (size_t i = 0; i < build->files.count; i++) {
        const char *path = build->files.items[i].path, *mask = strstr(path, SECRET_MASK);

        if (!mask || is_replaced[i] || build->files.items[i].is_absent ||
            build->files.items[i].marks & MARK_REMOVED)
            continue;

        uint64_t hash = hash_text(path);
        uint32_t earlier = map_get(&count_of_path, hash);
        uint32_t number = earlier == MAP_ABSENT ? 1 : earlier + 1;
        const char *rest = mask + strlen(SECRET_MASK);
        map_put(&count_of_path, hash, number);
        if (number > 1)
            build->files.items[i].path =
                pool_printf(&build->pool, "%.*s(%u)%s", (int)(rest - path), path, number, rest);
    }
    free(is_replaced);
    map_free(&count_of_path);
}

static void learn_variables(struct masker *masker, char *const *environment)
{
    for (; environment && *environment; environment++) {
        size_t length;
        const char *value = secret_value_of(*environment, &length);

        if (value)
            secret_set_add(&masker->known, value, length);
    }
}

static void masker_free(struct masker *masker)
{
    secret_set_free(&masker->known);
    build_names_free(&masker->names);
    free(masker->found.list.items);
    buffer_free(&masker->result);
}

void secrets_mask_warnings(struct build *build, char *const *environment)
{
    struct masker masker = {.build = build, .names.build = build};

    learn_variables(&masker, environment);
    for (size_t i = 0; i < build->warnings.count && !secret_set_is_empty(&masker.known); i++)
        mask_text(&masker, find_known, &build->warnings.items[i]);
    masker_free(&masker);
}

void secrets_mask_build(struct build *build, char *const *environment)
{
    struct masker masker = {.build = build, .names.build = build};

    learn_variables(&masker, environment);
    mask_named_metadata(&masker);
    /* These go first, since the scan could take a part of one and leave the rest unknown. */
    mask_known(&masker);
    mask_texts(&masker, find_new);
    mask_known(&masker);
    number_masked_files(build);
    masker_free(&masker);
}
