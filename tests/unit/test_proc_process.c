#include "cli/sample/process_tree.h"
#include "shared/proc/process.h"
#include "tests/unit/proc_support.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const char odd_stat[] = "42 (a) (b\n\xff) S 7 42 42 0 -1 4194368 1 2 3 4 14 15 16 17 -2 -5 "
                               "20 0 22 23000 24 18446744073709551615 1 2 140000 0\n";

TEST(stat_is_parsed_after_the_last_parenthesis)
{
    struct process_stat stat;

    CU_ASSERT_TRUE(process_stat_parse(odd_stat, strlen(odd_stat), &stat));
    CHECK_INT(stat.pid, 42);
    CHECK_TEXT(stat.name, "a) (b\n\xff");
    CHECK_INT(stat.state, 'S');
    CHECK_INT(stat.parent_pid, 7);
    CHECK_INT(stat.never_execed, true);
    CHECK_INT(stat.user_ticks, 14);
    CHECK_INT(stat.system_ticks, 15);
    CHECK_INT(stat.child_user_ticks, 16);
    CHECK_INT(stat.child_system_ticks, 17);
    CHECK_INT(stat.threads, 20);
    CHECK_INT(stat.start_ticks, 22);
    CHECK_INT(stat.virtual_bytes, 23000);
    CHECK_INT(stat.rss_pages, 24);
    CHECK_INT(stat.stack_address, 140000);
}

TEST(stat_cut_before_the_resident_size_is_refused)
{
    struct process_stat stat;

    for (size_t size = 0; odd_stat + size <= strstr(odd_stat, " 24 "); size++) {
        char text[sizeof odd_stat] = "";

        memcpy(text, odd_stat, size);
        CU_ASSERT_FALSE(process_stat_parse(text, size, &stat));
    }
}

static void look_for_self(void *context, int32_t pid)
{
    *(int *)context += pid == getpid();
}

TEST(this_process_is_listed_read_and_counted)
{
    int proc_fd = open("/proc", O_RDONLY | O_CLOEXEC), times_listed = 0;
    struct process_stat stat;

    CU_ASSERT_TRUE(process_list(proc_fd, ".", look_for_self, &times_listed));
    CHECK_INT(times_listed, 1);
    CU_ASSERT_TRUE(process_stat_read(proc_fd, getpid(), &stat));
    CHECK_INT(stat.parent_pid, getppid());
    CHECK_INT(stat.never_execed, false);
    CU_ASSERT_FALSE(process_stat_read(proc_fd, INT32_MAX, &stat));
    CHECK_INT(process_count_fds(proc_fd, INT32_MAX), UNMEASURED);

    int64_t before = process_count_fds(proc_fd, getpid());
    int extra = fcntl(proc_fd, F_DUPFD_CLOEXEC, 0);
    CHECK_INT(process_count_fds(proc_fd, getpid()), before + 1);
    close(extra);
    close(proc_fd);
}

static void add_process(struct fake_proc *fake, int pid, int parent, int start_ticks, int fds)
{
    fake_proc_write(fake, pool_printf(&fake->pool, "%d/stat", pid),
                    pool_printf(&fake->pool, "%d (x) S %d 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 %d 0 0",
                                pid, parent, start_ticks));
    for (int fd = 0; fd < fds; fd++)
        fake_proc_write(fake, pool_printf(&fake->pool, "%d/fd/%d", pid, fd), "");
}

static void check_tree(struct fake_proc *fake, struct process_tree *tree, double expected)
{
    fake->values.count = 0;
    process_tree_sample(tree, fake->folder, &fake->sink);
    CHECK_COUNTER(fake, "fds.process", expected);
}

TEST(a_tree_is_followed_until_its_root_is_replaced)
{
    struct process_tree tree = {.root_pid = 50};
    struct fake_proc fake;

    fake_proc_open(&fake, (struct machine_options){0});
    add_process(&fake, 50, 3, 100, 0); /* a loop, as a race with pid reuse can show */
    check_tree(&fake, &tree, ABSENT);
    add_process(&fake, 60, 50, 100, 1);
    add_process(&fake, 3, 60, 100, 2);
    add_process(&fake, 70, 1, 100, 4);
    check_tree(&fake, &tree, 3);
    add_process(&fake, 50, 1, 999, 1);
    check_tree(&fake, &tree, 0);
    check_tree(&fake, &tree, ABSENT);
    fake_proc_close(&fake);
}
