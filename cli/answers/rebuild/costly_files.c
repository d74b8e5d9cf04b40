/* Each recipe gets a row of bits, one for each file that would make it run. */
#include "cli/answers/rebuild/costly_files.h"

#include "shared/base/hash.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>
#include <string.h>

#define MOST_BYTES_OF_BITS (64 * MIB)
#define WORD_BITS 64

struct matrix {
    const struct recipes *recipes;
    uint32_t *place_of_file; /* in the result, or NO_FILE */
    uint64_t *bits;
    size_t row_words;
    struct costly_file *files; /* that have a bit in this round */
    size_t first, count;
};

static uint32_t *choose_files(const struct build *build, struct costly_files *files)
{
    uint32_t *places = mem_alloc(build->files.count, sizeof *places);
    struct map place_by_path = {0};

    /* The old version of an output is not for people to edit. */
    for (size_t i = 0; i < build->files.count; i++)
        if (build->files.items[i].replaces != NO_FILE)
            places[build->files.items[i].replaces] = NO_FILE;
    for (size_t i = 0; i < build->files.count; i++) {
        const struct file *file = &build->files.items[i];

        if (places[i] == NO_FILE || file->is_absent || file_is_new(build, 0, file) ||
            !project_file_is_own(build, 0, file->path)) {
            places[i] = NO_FILE;
            continue;
        }

        uint64_t key = hash_text(file->path);
        if ((places[i] = map_get(&place_by_path, key)) == MAP_ABSENT) {
            map_put(&place_by_path, key, places[i] = (uint32_t)files->count);
            ARRAY_PUSH(files)->path = file->path;
        }
    }
    map_free(&place_by_path);
    return places;
}

static void mark(struct matrix *matrix, uint64_t *row, uint32_t file)
{
    size_t bit = matrix->place_of_file[file] - matrix->first;

    if (bit >= matrix->count || row[bit / WORD_BITS] >> bit % WORD_BITS & 1)
        return;
    row[bit / WORD_BITS] |= UINT64_C(1) << bit % WORD_BITS;
    matrix->files[bit].readers++;
}

static void mark_readers(struct matrix *matrix)
{
    const struct recipes *recipes = matrix->recipes;
    const struct build *build = recipes->graph->build;

    for (size_t i = 0; i < recipes->list.count; i++) {
        const struct recipe *recipe = &recipes->list.items[i];
        uint64_t *row = matrix->bits + i * matrix->row_words;

        if (recipe->unmade == NO_FILE || recipe_has_effect(recipe))
            FOR_EACH_RULE_INPUT (input, build, recipe_first_program(recipes, recipe))
                mark(matrix, row, input.file);
        if (!recipe_has_effect(recipe))
            continue;
        FOR_EACH_RECIPE_PROGRAM (program, recipes, recipe)
            FOR_EACH_READ (read, build, &build->programs.items[program])
                mark(matrix, row, read.file);
    }
}

/* Feeds are in the order of the recipes that they lead to. Few lead back, so a second pass is rare.
 * Returns whether one is needed. */
static bool spread(struct matrix *matrix)
{
    bool changed_any = false, leads_back = false;

    for (size_t i = 0; i < matrix->recipes->feeds.count; i++) {
        const struct feed *feed = &matrix->recipes->feeds.items[i];
        const uint64_t *from = matrix->bits + feed->from * matrix->row_words;
        uint64_t *to = matrix->bits + feed->to * matrix->row_words, gained = 0;

        for (size_t word = 0; word < matrix->row_words; word++) {
            gained |= from[word] & ~to[word];
            to[word] |= from[word];
        }
        changed_any |= gained != 0;
        leads_back |= feed->from > feed->to;
    }
    return changed_any && leads_back;
}

static void add_costs(struct matrix *matrix)
{
    for (size_t i = 0; i < matrix->recipes->list.count; i++) {
        const struct recipe *recipe = &matrix->recipes->list.items[i];

        for (size_t word = 0; word < matrix->row_words; word++) {
            for (uint64_t left = matrix->bits[i * matrix->row_words + word]; left;
                 left &= left - 1) {
                struct costly_file *file =
                    &matrix->files[word * WORD_BITS + (size_t)__builtin_ctzll(left)];

                file->step_count += recipe->step_count;
                file->cpu_us += recipe->cpu_us;
            }
        }
    }
}

static int compare_files(const void *left, const void *right)
{
    const struct costly_file *a = left, *b = right;

    if ((a->readers > 0) != (b->readers > 0))
        return COMPARE(b->readers, a->readers);
    return a->cpu_us != b->cpu_us ? COMPARE(b->cpu_us, a->cpu_us) : strcmp(a->path, b->path);
}

struct costly_files costly_files_find(const struct recipes *recipes)
{
    struct costly_files files = {0};
    struct matrix matrix = {recipes, .place_of_file = choose_files(recipes->graph->build, &files)};
    size_t rows = MAX_OF(recipes->list.count, 1);

    matrix.row_words =
        1 + MIN_OF(files.count / WORD_BITS, MOST_BYTES_OF_BITS / sizeof *matrix.bits / rows);
    for (; matrix.first < files.count; matrix.first += matrix.count) {
        matrix.count = MIN_OF(files.count - matrix.first, matrix.row_words * WORD_BITS);
        matrix.files = files.items + matrix.first;
        matrix.bits = mem_alloc(rows * matrix.row_words, sizeof *matrix.bits);
        mark_readers(&matrix);
        while (spread(&matrix))
            continue;
        add_costs(&matrix);
        free(matrix.bits);
    }
    free(matrix.place_of_file);
    mem_sort(files.items, files.count, sizeof *files.items, compare_files);
    while (files.count > 0 && files.items[files.count - 1].readers == 0)
        files.count--;
    return files;
}
