/* Records of file use, on their way to the model's files and accesses. */
#include "tests/unit/journal_support.h"
#include "tests/unit/model_support.h"
#include "tests/unit/trace_check.h"
#include "tests/unit/unit.h"

#include <stdio.h>
#include <string.h>

enum {
    CHILD_PID = ROOT_PID + 1
};

static struct test_journal journal;
static struct build build;

static struct test_journal *root_at(int64_t time_us)
{
    if (journal.bytes.size == 0)
        journal_begin(&journal);
    return journal_at(&journal, time_us, ROOT_PID, 1);
}

static struct test_journal *child_at(int64_t time_us)
{
    return journal_at(&journal, time_us, CHILD_PID, ROOT_PID);
}

static void start_child(int64_t time_us)
{
    journal_spawn(root_at(time_us), CHILD_PID, time_us, "cc", false);
    journal_start(child_at(time_us), "cc", 0);
}

static void use(struct test_journal *user, uint64_t id, enum file_use how, const char *path)
{
    journal_file(user, (struct record_file){.id = id, .use = how}, path);
}

static void assemble(void)
{
    struct error err;

    journal_exit(root_at(1000), 0, 0, 0);
    build_free(&build);
    CU_ASSERT(assemble_bytes(journal.bytes.data, journal.bytes.size, &build, &err));
    buffer_free(&journal.bytes);
}

/* As "PROGRAM reads|writes PATH at TIME". */
static void expect(const char *accesses)
{
    struct buffer found = {0};

    assemble();
    for (size_t i = 0; i < build.programs.count; i++) {
        FOR_EACH_ACCESS (access, &build, &build.programs.items[i])
            buffer_printf(&found, "%s%s %s %s at %d", found.size > 0 ? ", " : "",
                          build.programs.items[i].argv,
                          access->kind == ACCESS_READ ? "reads" : "writes",
                          build.files.items[access->file].path, (int)access->time_us);
    }
    CHECK_TEXT(buffer_text(&found), accesses);
    CHECK_TEXT(trace_fault(&build), NULL);
    buffer_free(&found);
}

TEST(a_renamed_folder_renames_the_files_below_it_and_no_others)
{
    use(root_at(1), 1, FILE_WRITTEN, "/src/tmp/deep/x");
    use(root_at(2), 2, FILE_WRITTEN, "/src/tmp2/y");
    journal_move_folder(root_at(3), "tmp/", "out");
    expect("make writes /src/out/deep/x at 1, make writes /src/tmp2/y at 2");
}

TEST(a_file_follows_each_move_of_any_folder_above_it)
{
    use(root_at(1), 1, FILE_WRITTEN, "/src/a/b/x");
    journal_move_folder(root_at(2), "a/b", "a/c");
    journal_move_folder(root_at(3), "a", "d");
    journal_move_folder(root_at(4), "d", "e");
    journal_move_folder(root_at(5), "a/c", "too-late");
    expect("make writes /src/e/c/x at 1");
}

TEST(a_folder_name_can_be_used_again_any_number_of_times)
{
    const uint32_t rounds = 5000;
    char name[32];

    for (uint32_t i = 0; i < rounds; i++) {
        snprintf(name, sizeof name, "%u", i);
        use(root_at(1), 1 + i, FILE_WRITTEN, "/src/tmp/x");
        journal_move_folder(root_at(1), "tmp", name);
    }
    use(root_at(2), 1 + rounds, FILE_WRITTEN, "/src/tmp/x");
    assemble();
    CU_ASSERT_FATAL(build.files.count == rounds + 1);
    CHECK_TEXT(build.files.items[0].path, "/src/0/x");
    CHECK_TEXT(build.files.items[rounds - 1].path, "/src/4999/x");
    CHECK_TEXT(build.files.items[rounds].path, "/src/tmp/x");
}

TEST(two_files_that_had_one_path_stay_apart)
{
    use(root_at(1), 1, FILE_WRITTEN, "/src/x");
    use(root_at(2), 2, FILE_WRITTEN, "/src/x");
    start_child(10);
    use(child_at(11), 2, FILE_READ, NULL);
    expect("make writes /src/x at 1, make writes /src/x at 2, cc reads /src/x at 1");
    CHECK_INT(build.files.items[build.accesses.items[2].file].identity, 2);
}

TEST(a_nameless_file_counts_only_once_it_is_linked)
{
    use(root_at(1), 1, FILE_WRITTEN, "/src/#1 (deleted)");
    use(root_at(2), 2, FILE_WRITTEN, "/src/#2 (deleted)");
    use(root_at(3), 2, FILE_LINKED, "/src/first");
    use(root_at(4), 2, FILE_LINKED, "/src/second");
    start_child(10);
    use(child_at(11), 1, FILE_READ, NULL);
    use(child_at(12), 2, FILE_READ, NULL);
    expect("make writes /src/first at 2, cc reads /src/first at 2");
    CHECK_INT(build.files.count, 1);
}

TEST(a_file_that_is_opened_after_its_removal_keeps_its_name)
{
    use(root_at(1), 1, FILE_WRITTEN, "/src/x");
    start_child(10);
    use(child_at(11), 1, FILE_WRITTEN, "/src/x (deleted)");
    expect("make writes /src/x at 1, cc writes /src/x at 1");
}

TEST(size_and_mtime_are_those_of_the_last_read_unless_a_write_followed)
{
    for (uint64_t id = 1; id <= 3; id++)
        journal_file(root_at(1), (struct record_file){id, FILE_WRITTEN, 5, .size = 6}, "/src/x");
    start_child(10);
    journal_file(child_at(11), (struct record_file){1, FILE_READ, 70, .size = 80}, NULL);
    journal_file(child_at(12), (struct record_file){1, FILE_READ, 71, .size = 81}, NULL);
    journal_file(child_at(13), (struct record_file){2, FILE_READ, 72, .size = 82}, NULL);
    journal_file(root_at(14), (struct record_file){2, FILE_WRITTEN, 73, .size = 83}, "/src/x");
    /* Reproducible builds date their outputs to the epoch. */
    journal_file(child_at(15), (struct record_file){3, FILE_READ, 0, .size = 84}, NULL);
    assemble();
    CHECK_INT(build.files.items[0].modified_ns, 71);
    CHECK_INT(build.files.items[0].size, 81);
    CHECK_INT(build.files.items[1].modified_ns, UNMEASURED);
    CHECK_INT(build.files.items[1].size, UNMEASURED);
    CHECK_INT(build.files.items[2].modified_ns, 0);
    CHECK_INT(build.files.items[2].size, 84);
}

TEST(a_program_has_its_first_access_of_each_kind_in_order_of_time)
{
    use(root_at(1), 1, FILE_WRITTEN, "/src/x");
    start_child(10);
    use(child_at(15), 1, FILE_READ, NULL);
    use(child_at(14), 1, FILE_WRITTEN, "/src/x");
    use(root_at(20), 1, FILE_WRITTEN, "/src/x");
    use(child_at(25), 1, FILE_WRITTEN, "/src/x");
    expect("make writes /src/x at 1, cc reads /src/x at 5, cc writes /src/x at 5");
}

TEST(a_silent_program_reads_its_own_file_when_it_starts)
{
    struct record_launch exec = {.silent = true, .given.program = 1};

    use(root_at(1), 1, FILE_WRITTEN, "/src/gen");
    journal_fork(child_at(10), 10);
    journal_put_command(child_at(11), RECORD_EXEC, &exec, sizeof exec, "gen");
    journal_wait(root_at(500), CHILD_PID, 0, 0);
    expect("make writes /src/gen at 1, gen reads /src/gen at 0");
}

TEST(the_first_release_recorded_no_size_or_mtime)
{
    const uint64_t written[] = {1, FILE_WRITTEN}, read[] = {1, FILE_READ};

    journal_put(root_at(1), RECORD_FILE, written, sizeof written, "/src/x", sizeof "/src/x");
    start_child(10);
    journal_put(child_at(12), RECORD_FILE, read, sizeof read, NULL, 0);
    expect("make writes /src/x at 1, cc reads /src/x at 2");
    CHECK_INT(build.files.items[0].modified_ns, UNMEASURED);
    CHECK_INT(build.files.items[0].size, UNMEASURED);
}

static void read_source(int64_t time_us, uint64_t id, const char *path)
{
    struct record_file body = {.id = id, .use = FILE_READ, .modified_ns = 70, .size = 80};

    journal_put(child_at(time_us), RECORD_SOURCE, &body, sizeof body, path, strlen(path) + 1);
}

TEST(a_source_is_a_file_that_the_build_had_not_written)
{
    uint32_t sources[4];

    use(root_at(1), 1, FILE_WRITTEN, "/src/made.c");
    start_child(10);
    read_source(11, 1, "/src/made.c");
    read_source(12, 2, "/src/a.c");
    read_source(13, 2, "/alias/a.c");
    use(child_at(14), 2, FILE_READ, NULL); /* it changed just before the build */
    assemble();
    CU_ASSERT_FATAL(program_sources(&build, &build.programs.items[1], sources) == 2);
    CU_ASSERT(build.files.items[sources[0]].is_output && !build.files.items[sources[1]].is_output);
    CHECK_TEXT(build.files.items[sources[1]].path, "/src/a.c");
    CHECK_INT(build.files.items[sources[1]].size, 80);
    CHECK_INT(build.programs.items[1].access_count, 0);
    CHECK_INT(build.programs.items[0].reads, NO_READS);
}
