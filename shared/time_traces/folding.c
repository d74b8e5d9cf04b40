#include "shared/time_traces/folding.h"

#include "shared/base/hash.h"
#include "shared/base/numbering.h"
#include "shared/base/path.h"
#include "shared/base/ranking.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/time_flags.h"
#include "shared/time_traces/digest.h"
#include "shared/tools/time_options.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The clocks of a time trace and of the journal are read apart. */
#define CLOCK_SLACK_US (50 * US_PER_MS)

enum {
    /* While they are read, all programs' timings are in memory. */
    TIMINGS_IN_MEMORY = 1000000,
    LEAST_OF_A_KIND_IN_MEMORY = 100,
    /* The trace keeps the names that cost the whole build most, and each program's own first. */
    NAMES_PER_PROGRAM = 10,
    LEAST_NAMES = 15,
    MOST_NAMES = 250,
    OWN_NAMES = 2,
};

struct trace_file {
    const char *path;
    uint32_t program; /* NO_PROGRAM for a file beside the journal, which goes by `pid` */
    int32_t pid;
    bool is_expected; /* so it is worth a warning if it is no time trace */
};

struct folding {
    struct build *build;
    struct digester digester;
    ARRAY(struct trace_file) files;
    bool *has_children;
    struct map last_by_pid; /* of the programs with our options */
    uint32_t *earlier;      /* by such a program: the one before it with its pid */
    size_t fault_counts[TIME_TRACE_FAULT_COUNT];
    const char *fault_examples[TIME_TRACE_FAULT_COUNT];
};

static const char *const fault_words[TIME_TRACE_FAULT_COUNT] = {
    [TIME_TRACE_MISSING] = "missing",
    [TIME_TRACE_STALE] = "from another run",
    [TIME_TRACE_CUT] = "cut short",
    [TIME_TRACE_FOREIGN] = "not in Clang's format",
    [TIME_TRACE_TOO_LARGE] = "over the limit of 1 GiB or 4,000,000 events",
};

static void drop_our_options(struct build *build, struct program *program)
{
    const char *first = program_next_arg(program->argv);
    const char *rest = program_next_arg(program_next_arg(first));
    size_t head = (size_t)(first - program->argv);
    size_t tail = program_argv_size(program) - (size_t)(rest - program->argv);
    char *argv = pool_alloc(&build->pool, head + tail, 1);

    memcpy(argv, program->argv, head);
    memcpy(argv + head, rest, tail);
    program->argv = argv;
    program->argc -= TIME_FLAGS_COUNT;
}

/* Returns whether it has them. A driver passes them on to a compiler of its own, in another place.
 */
static bool note_our_options(struct folding *folding, uint32_t index)
{
    struct program *program = &folding->build->programs.items[index];
    struct words words = {program->argv, program->argc};
    const char *word;

    while ((word = words_take(&words)) && !time_flags_is_mark(word))
        continue;
    if (!word)
        return false;
    folding->earlier[index] = map_get(&folding->last_by_pid, (uint64_t)program->pid);
    map_put(&folding->last_by_pid, (uint64_t)program->pid, index);
    if (program->argc - words.count == 1 + TIME_FLAGS_COUNT)
        drop_our_options(folding->build, program);
    return true;
}

static void find_own_file(struct folding *folding, uint32_t index)
{
    const struct build *build = folding->build;
    const struct program *program = &build->programs.items[index];
    struct buffer path = {0};
    size_t count = folding->files.count;
    bool is_asked = program->ending == ENDING_EXIT && program->status == 0 &&
                    time_options_find_output(program, &path);

    FOR_EACH_ACCESS (access, build, program) {
        const char *written = build->files.items[access->file].path;

        if (access->kind == ACCESS_WRITE && time_flags_name_output(written))
            *ARRAY_PUSH(&folding->files) = (struct trace_file){
                written, index, .is_expected = is_asked && !strcmp(written, path.data)};
    }
    if (is_asked && count == folding->files.count && !folding->has_children[index])
        *ARRAY_PUSH(&folding->files) = (struct trace_file){
            pool_intern(&folding->digester.pool, path.data), index, .is_expected = true};
    buffer_free(&path);
}

static void visit_files(const char *journal, void (*visit)(void *context, const char *path),
                        void *context)
{
    char *name = mem_printf("%s" TIME_FLAGS_FOLDER_SUFFIX, journal);
    DIR *entries = opendir(name);

    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char *path = mem_printf("%s/%s", name, entry->d_name);

        if (chars_is_digit(*entry->d_name))
            visit(context, path);
        free(path);
    }
    if (entries)
        closedir(entries);
    free(name);
}

static void add_diverted_file(void *context, const char *path)
{
    struct folding *folding = context;
    const char *digits = path_base(path);

    *ARRAY_PUSH(&folding->files) =
        (struct trace_file){pool_intern(&folding->digester.pool, path), NO_PROGRAM,
                            (int32_t)chars_take_number(&digits), true};
}

static void find_files(struct folding *folding, const char *journal)
{
    const struct build *build = folding->build;
    const struct program *programs = build->programs.items;

    for (uint32_t i = 0; i < build->programs.count; i++)
        if (programs[i].parent != NO_PROGRAM)
            folding->has_children[programs[i].parent] = true;
    for (uint32_t i = 0; i < build->programs.count; i++) {
        if (!programs[i].forked && !note_our_options(folding, i) &&
            time_options_apply_to(&programs[i]))
            find_own_file(folding, i);
    }
    visit_files(journal, add_diverted_file, folding);
}

static bool ran_at(const struct program *program, int64_t time_us)
{
    return time_us >= program->start_us - CLOCK_SLACK_US &&
           time_us <= program->end_us + CLOCK_SLACK_US;
}

static enum time_trace_fault fold(struct folding *folding, const struct trace_file *file,
                                  const struct time_trace *trace)
{
    struct program *programs = folding->build->programs.items;
    int64_t start_us = trace->start_time_us - folding->build->start_time_ns / NS_PER_US;
    uint32_t index = file->program;

    if (index == NO_PROGRAM)
        for (index = map_get(&folding->last_by_pid, (uint64_t)file->pid);
             index != NO_PROGRAM && trace->start_time_us > 0 &&
             !ran_at(&programs[index], start_us);)
            index = folding->earlier[index];
    if (index == NO_PROGRAM || (trace->start_time_us > 0 && !ran_at(&programs[index], start_us)))
        return TIME_TRACE_STALE;
    programs[index].timings =
        digest_make(&folding->digester, trace, &programs[index],
                    MAX_OF(start_us - programs[index].start_us, 0), !folding->has_children[index]);
    return TIME_TRACE_WHOLE;
}

static void read_trace_file(struct folding *folding, const struct trace_file *file)
{
    struct time_trace trace;
    enum time_trace_fault fault = time_trace_read(file->path, &trace);

    if (fault == TIME_TRACE_WHOLE)
        fault = fold(folding, file, &trace);
    if (file->is_expected && folding->fault_counts[fault]++ == 0)
        folding->fault_examples[fault] = file->path;
    time_trace_free(&trace);
}

static uint64_t key_of(const struct timing *timing)
{
    return hash_mix(hash_mix(0, (uintptr_t)timing->name), timing->kind);
}

/* Puts in `kept` the key of each name of that kind that is among the costliest. */
static void choose_names(const struct folding *folding, enum timing_kind kind, struct map *kept)
{
    const struct build *build = folding->build;
    size_t limit = MIN_OF(NAMES_PER_PROGRAM * folding->files.count, MOST_NAMES);
    struct ranking costliest = {.limit = MAX_OF(limit, LEAST_NAMES)};
    ARRAY(struct timing) totals = {0};
    struct map numbers = {0};

    for (size_t i = 0; i < build->programs.count; i++) {
        FOR_EACH_TIMING (timing, &build->programs.items[i]) {
            if (timing->kind != kind)
                continue;

            uint32_t number = numbering_of(&numbers, (uintptr_t)timing->name);
            if (number >= totals.count)
                *ARRAY_PUSH(&totals) = *timing;
            else
                totals.items[number].length_us += timing->length_us;
        }
    }
    for (size_t i = 0; i < totals.count; i++)
        ranking_offer(&costliest, i, totals.items[i].length_us);
    ranking_finish(&costliest);
    for (size_t i = 0; totals.items && i < costliest.top.count; i++)
        map_put(kept, key_of(&totals.items[costliest.top.items[i].index]), 0);
    ranking_free(&costliest);
    map_free(&numbers);
    free(totals.items);
}

static void keep_costliest(struct folding *folding)
{
    struct build *build = folding->build;
    struct map kept = {0};

    for (enum timing_kind kind = TIMING_HEADER; kind < TIMING_KIND_COUNT; kind++)
        choose_names(folding, kind, &kept);
    for (size_t i = 0; i < build->programs.count; i++) {
        struct program *program = &build->programs.items[i];
        size_t count = 0, of_kind[TIMING_KIND_COUNT] = {0};

        FOR_EACH_TIMING (timing, program)
            if (timing->kind < TIMING_HEADER || of_kind[timing->kind]++ < OWN_NAMES ||
                map_get(&kept, key_of(timing)) != MAP_ABSENT)
                program->timings->items[count++] = *timing;
        if (program->timings)
            program->timings = timings_copy(program->timings->items, count, &build->pool);
    }
    map_free(&kept);
}

static void warn_of_faults(const struct folding *folding)
{
    for (size_t fault = TIME_TRACE_MISSING; fault < TIME_TRACE_FAULT_COUNT; fault++) {
        if (folding->fault_counts[fault] == 1)
            build_warn(folding->build, "the time trace '%s' is %s, so it was left out",
                       folding->fault_examples[fault], fault_words[fault]);
        else if (folding->fault_counts[fault] > 1)
            build_warn(
                folding->build, "%zu time traces, such as '%s', are %s, so they were left out",
                folding->fault_counts[fault], folding->fault_examples[fault], fault_words[fault]);
    }
}

void folding_add_time_traces(struct build *build, const char *journal)
{
    struct folding folding = {build, .has_children = mem_alloc(build->programs.count, sizeof(bool)),
                              .earlier = mem_alloc(build->programs.count, sizeof(uint32_t))};

    find_files(&folding, journal);
    folding.digester.most_of_a_kind =
        MAX_OF(TIMINGS_IN_MEMORY / MAX_OF(folding.files.count, 1), LEAST_OF_A_KIND_IN_MEMORY);
    for (size_t i = 0; i < folding.files.count; i++)
        read_trace_file(&folding, &folding.files.items[i]);
    if (folding.files.count > 0)
        keep_costliest(&folding);
    warn_of_faults(&folding);
    digester_free(&folding.digester);
    map_free(&folding.last_by_pid);
    free(folding.files.items);
    free(folding.has_children);
    free(folding.earlier);
}

static void remove_file(void *context, const char *path)
{
    (void)context;
    unlink(path);
}

void folding_remove_files(const char *journal)
{
    char *name = mem_printf("%s" TIME_FLAGS_FOLDER_SUFFIX, journal);

    visit_files(journal, remove_file, NULL);
    rmdir(name);
    free(name);
}
