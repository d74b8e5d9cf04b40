#include "shared/base/path.h"
#include "tests/unit/model_support.h"
#include "tests/unit/simulation.h"
#include "tests/unit/trace_check.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

/* Written by the first release. Never replace it: every later one must read it. */
#define REAL_JOURNAL "tests/fuzz/journal.seeds/format-1.journal"

static struct buffer read_real_journal(void)
{
    FILE *file = fopen(REAL_JOURNAL, "rbe");
    struct buffer bytes = {0};

    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    for (int byte; (byte = getc(file)) != EOF;)
        buffer_add_char(&bytes, (char)byte);
    fclose(file);
    return bytes;
}

static size_t record_size(const struct buffer *journal, size_t at)
{
    struct record_header header;

    memcpy(&header, journal->data + at, sizeof header);
    return header.size;
}

static void assemble_valid(const char *bytes, size_t size, struct build *build)
{
    struct error err;

    CU_ASSERT_FATAL(assemble_bytes(bytes, size, build, &err));
    CHECK_TEXT(trace_fault(build), NULL);
}

static bool is_true_program(const struct program *program, const struct true_program *truth)
{
    return program->pid == truth->pid && program->parent == truth->parent &&
           program->start_us == truth->start_us && program_cpu_us(program) == truth->cpu_us &&
           program->ending == truth->ending && program->forked == !truth->command &&
           (program->forked || strcmp(program->argv, truth->command) == 0);
}

static bool gives_the_truth(uint64_t seed)
{
    struct simulation truth;
    struct build build;

    simulation_run(&truth, seed, 40);
    assemble_valid(truth.journal.data, truth.journal.size, &build);

    bool same = build.programs.count == truth.programs.count && build.cpu_attributed == 1;
    for (size_t i = 0; same && i < truth.programs.count; i++)
        same = is_true_program(&build.programs.items[i], &truth.programs.items[i]);
    build_free(&build);
    simulation_free(&truth);
    return same;
}

TEST(a_whole_journal_gives_back_the_simulated_build)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t failing_seed = gives_the_truth(seed) ? 0 : seed;

        CHECK_INT(failing_seed, 0);
    }
}

/* A cut anywhere inside a record is like any other, so one random place stands for them. */
static void check_prefixes(const struct buffer *journal, uint64_t random)
{
    for (size_t at = 0; at < journal->size; at += record_size(journal, at)) {
        size_t cuts[] = {at, at + seeded_below(&random, (uint32_t)record_size(journal, at))};

        for (size_t i = 0; i < ARRAY_LEN(cuts); i++) {
            struct build build;

            assemble_valid(journal->data, cuts[i], &build);
            build_free(&build);
        }
    }
}

static bool same_programs(const struct build *left, const struct build *right)
{
    bool same = left->programs.count == right->programs.count;

    for (size_t i = 0; same && i < left->programs.count; i++) {
        const struct program *a = &left->programs.items[i], *b = &right->programs.items[i];

        same = a->pid == b->pid && a->parent == b->parent && a->start_us == b->start_us &&
               a->end_us == b->end_us && a->user_us == b->user_us && a->ending == b->ending &&
               strcmp(a->name, b->name) == 0;
    }
    return same;
}

static void check_corruption(const struct buffer *journal, uint64_t random)
{
    for (size_t at = 0, size; at < journal->size; at += size) {
        struct buffer bytes = {0};
        struct build corrupt, without;

        size = record_size(journal, at);
        buffer_append(&bytes, journal->data, journal->size);
        bytes.data[at + seeded_below(&random, (uint32_t)size)] ^= 0x55;
        assemble_valid(bytes.data, bytes.size, &corrupt);
        memmove(bytes.data + at, bytes.data + at + size, bytes.size - at - size);
        assemble_valid(bytes.data, bytes.size - size, &without);
        CU_ASSERT(same_programs(&corrupt, &without));
        CHECK_INT(corrupt.warnings.count, without.warnings.count + 1);
        build_free(&corrupt);
        build_free(&without);
        buffer_free(&bytes);
    }
}

static void for_each_journal(void (*check)(const struct buffer *journal, uint64_t random))
{
    struct buffer real = read_real_journal();

    check(&real, 1);
    buffer_free(&real);
    for (uint64_t seed = 1; seed <= 6; seed++) {
        struct simulation simulation;

        simulation_run(&simulation, seed, 20);
        check(&simulation.journal, seed);
        simulation_free(&simulation);
    }
}

TEST(any_prefix_gives_a_valid_trace)
{
    for_each_journal(check_prefixes);
}

TEST(a_corrupt_record_costs_only_itself_and_a_warning)
{
    for_each_journal(check_corruption);
}

TEST(a_journal_of_format_1_opens_whole)
{
    struct buffer real = read_real_journal(), found = {0};
    struct build build;

    assemble_valid(real.data, real.size, &build);
    for (size_t i = 0; i < build.programs.count; i++) {
        const struct program *program = &build.programs.items[i];

        buffer_printf(&found, "%s<%d:%d ", path_base(program->exe), (int)program->parent,
                      program->status);
    }
    CHECK_TEXT(buffer_text(&found), "make<-1:0 sh<0:0 env<0:0 sh<1:0 cat<1:0 sleep<2:0 awk<0:0 "
                                    "sh<6:3 sh<0:9 sh<0:0 ldconfig<9:0 ");
    CHECK_TEXT(build.host.name, "example");
    CHECK_TEXT(build.programs.items[0].cwd, "/tmp/example/src");
    CHECK_INT(build.ending, ENDING_EXIT);
    CU_ASSERT(build.cpu_attributed > 0.99);
    CU_ASSERT_PTR_NOT_NULL(counter_peak(build_find_counter(&build, "memory.free")));
    CU_ASSERT_FATAL(build.warnings.count == 1);
    CU_ASSERT_PTR_NOT_NULL(strstr(build.warnings.items[0], "1 program did not load the probe"));
    build_free(&build);
    buffer_free(&found);
    buffer_free(&real);
}
