/* A journal that is followed as it grows, against one that is read at once. */
#include "shared/assembly/running.h"
#include "shared/secrets/secrets.h"
#include "shared/tools/naming.h"
#include "tests/unit/model_support.h"
#include "tests/unit/simulation.h"
#include "tests/unit/trace_check.h"
#include "tests/unit/trace_text.h"
#include "tests/unit/unit.h"

#include <string.h>
#include <unistd.h>

struct follower {
    int fd;
    size_t size;
    struct assembly *assembly;
};

static struct follower follower_open(void)
{
    int fd = file_of_bytes(NULL, 0);

    return (struct follower){fd, 0, assemble_open(fd, "test.journal")};
}

static void grow_to(struct follower *follower, const struct buffer *journal, size_t size)
{
    struct error err;

    CHECK_INT(write(follower->fd, journal->data + follower->size, size - follower->size),
              size - follower->size);
    follower->size = size;
    CU_ASSERT_FATAL(assemble_feed(follower->assembly, NULL, &err));
}

/* Frees the build. Its trace has all that it knew. */
static struct buffer trace_of(struct build *build)
{
    struct buffer text = {0};

    secrets_mask_build(build, NULL);
    naming_name_programs(build);
    write_text(build, &text);
    build_free(build);
    return text;
}

static void check_same_as_read_at_once(struct build *build, const char *bytes, size_t size)
{
    struct build at_once;
    struct error err;

    CU_ASSERT_FATAL(assemble_bytes(bytes, size, &at_once, &err));

    struct buffer found = trace_of(build), expected = trace_of(&at_once);
    CU_ASSERT(strcmp(buffer_text(&found), buffer_text(&expected)) == 0);
    buffer_free(&found);
    buffer_free(&expected);
}

static void follow_at_random_cuts(const struct buffer *journal, uint64_t random)
{
    struct follower follower = follower_open();
    struct journal_facts facts;
    struct build build;

    while (follower.size < journal->size) {
        size_t size = follower.size;
        uint32_t most = seeded_below(&random, 3) == 0 ? 100 : (uint32_t)journal->size / 8;
        size_t next = size + seeded_below(&random, most);

        grow_to(&follower, journal, MIN_OF(next, journal->size));
    }
    assemble_finish(follower.assembly, &build, &facts);
    CU_ASSERT(!facts.damaged && build.complete && build.accesses.count > 0 &&
              build.counters.count > 0);
    CU_ASSERT(build.profile.cpu_samples.count > 0 && build.profile.allocations.count > 0);
    check_same_as_read_at_once(&build, journal->data, journal->size);
    close(follower.fd);
}

TEST(a_journal_fed_in_pieces_gives_the_same_build)
{
    for (uint64_t seed = 1; seed <= 12; seed++) {
        struct simulation simulation;

        simulation_run_detailed(&simulation, seed, 20);
        follow_at_random_cuts(&simulation.journal, seed);
        simulation_free(&simulation);
    }
}

TEST(a_record_that_is_never_completed_is_damage_at_the_finish)
{
    struct follower follower = follower_open();
    struct test_journal journal = {0};
    struct journal_facts facts;
    struct build build;

    journal_begin(&journal);
    grow_to(&follower, &journal.bytes, journal.bytes.size - 1);
    assemble_finish(follower.assembly, &build, &facts);
    CU_ASSERT(facts.damaged);
    check_same_as_read_at_once(&build, journal.bytes.data, follower.size);
    close(follower.fd);
    buffer_free(&journal.bytes);
}

TEST(a_long_torn_record_does_not_hold_up_those_after_it)
{
    static const char long_text[4096];
    struct follower follower = follower_open();
    struct test_journal journal = {0};
    struct journal_facts facts;
    struct build build;

    journal_begin(&journal);
    journal_put(&journal, RECORD_WARNING, NULL, 0, long_text, sizeof long_text);
    buffer_truncate(&journal.bytes, journal.bytes.size - 4000);
    grow_to(&follower, &journal.bytes, journal.bytes.size);
    journal_exit(&journal, 0, 0, 0);
    grow_to(&follower, &journal.bytes, journal.bytes.size);

    struct running running = {0};
    running_update(&running, follower.assembly);
    CHECK_INT(running.build.programs.count, 0);
    running_free(&running);
    assemble_finish(follower.assembly, &build, &facts);
    CU_ASSERT(facts.damaged && build.complete);
    check_same_as_read_at_once(&build, journal.bytes.data, journal.bytes.size);
    close(follower.fd);
    buffer_free(&journal.bytes);
}

TEST(feeding_reads_nothing_twice)
{
    struct follower follower = follower_open();
    struct test_journal journal = {0};
    struct journal_facts facts;
    struct build build;

    journal_begin(&journal);
    grow_to(&follower, &journal.bytes, journal.bytes.size);
    CHECK_INT(pwrite(follower.fd, "spoilt", 6, 0), 6);
    journal_exit(&journal, 0, 0, 0);
    grow_to(&follower, &journal.bytes, journal.bytes.size);
    assemble_finish(follower.assembly, &build, &facts);
    check_same_as_read_at_once(&build, journal.bytes.data, journal.bytes.size);
    close(follower.fd);
    buffer_free(&journal.bytes);
}
