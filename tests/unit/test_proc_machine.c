#include "shared/base/buffer.h"
#include "shared/proc/process.h"
#include "tests/unit/proc_support.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

static const struct machine_options plain = {.page_size = 4096};
static const struct machine_options live = {"/proc", 4096, true};

static void sample_with(struct fake_proc *fake, const char *name, const char *text)
{
    fake_proc_write(fake, name, text);
    fake_proc_sample(fake, 2);
}

TEST(cpu_shares_count_guests_once_and_ignore_a_falling_iowait)
{
    struct fake_proc fake;

    fake_proc_open(&fake, plain);
    sample_with(&fake, "stat", "cpu  0 0 0 0 9 0 0 0 0 0\n");
    CHECK_INT(fake.values.count, 0);
    sample_with(&fake, "stat", "cpu  40 10 10 20 5 3 7 10 15 5\ncpu0 1 1 1 1");
    CHECK_COUNTER(&fake, "cpu.user", 30);
    CHECK_COUNTER(&fake, "cpu.system", 20);
    CHECK_COUNTER(&fake, "cpu.idle", 20);
    CHECK_COUNTER(&fake, "cpu.wait_io", 0);
    CHECK_COUNTER(&fake, "cpu.stolen", 10);
    CHECK_COUNTER(&fake, "cpu.kvm_guest", 20);
    fake_proc_sample(&fake, 1);
    CHECK_INT(fake.values.count, 0);
    sample_with(&fake, "stat", "cpu  90 10 10 20 x\nprocs_running 3");
    CHECK_COUNTER(&fake, "cpu.user", ABSENT);
    CHECK_COUNTER(&fake, "processes.running", 3);
    fake_proc_close(&fake);
}

TEST(a_rate_needs_two_samples_in_a_row_and_no_wrap)
{
    static const struct {
        const char *text;
        double rate;
    } steps[] = {
        {"ctxt 18446744073709551605", ABSENT},
        {"ctxt 18446744073709551615", 5},
        {"ctxt 10", ABSENT},
        {"ctxt 30", 10},
        {NULL, ABSENT},
        {"ctxt 50", ABSENT},
        {"ctxt 18446744073709551716", ABSENT},
        {"ctxt 52", ABSENT},
        {"ctxt 54\nctxt_other 99", 1},
    };
    struct fake_proc fake;

    fake_proc_open(&fake, plain);
    for (size_t i = 0; i < ARRAY_LEN(steps); i++) {
        sample_with(&fake, "stat", steps[i].text);
        CHECK_COUNTER(&fake, "system.context_switches", steps[i].rate);
    }
    fake_proc_close(&fake);
}

TEST(memory_cache_takes_an_absent_key_as_zero_but_not_a_garbled_one)
{
    struct fake_proc fake;

    fake_proc_open(&fake, plain);
    sample_with(&fake, "meminfo", "Cached: 10 kB\nSwapCached: 7 kB\nWritebackTmp: 1 kB\n");
    CHECK_COUNTER(&fake, "memory.cache", 10240);
    CHECK_INT(fake.values.count, 1);
    sample_with(&fake, "meminfo", "Cached: 10 kB\nShmem: 11 kB\n");
    CHECK_COUNTER(&fake, "memory.cache", 0);
    sample_with(&fake, "meminfo", "Cached: 10 kB\nShmem: ? kB\n");
    CHECK_COUNTER(&fake, "memory.cache", ABSENT);
    fake_proc_close(&fake);
}

TEST(available_memory_and_kills_are_extended_counters)
{
    for (int extended = 0; extended < 2; extended++) {
        struct fake_proc fake;

        fake_proc_open(&fake, (struct machine_options){.extended = extended});
        fake_proc_write(&fake, "vmstat", "oom_kill 4\n");
        sample_with(&fake, "meminfo", "MemAvailable: 2 kB\n");
        CHECK_COUNTER(&fake, "memory.available", extended ? 2048 : ABSENT);
        CHECK_COUNTER(&fake, "memory.oom_kills", extended ? 4 : ABSENT);
        fake_proc_close(&fake);
    }
}

TEST(stalls_come_from_totals_and_a_garbled_line_is_skipped)
{
    struct fake_proc fake;

    fake_proc_open(&fake, plain);
    sample_with(&fake, "pressure/io", "some avg10=1.25 total=0\nfull avg10=0.50 total=0\n");
    sample_with(&fake, "pressure/io", "some avg10=2.08 total=500000\nfull avg10=nan total=9\n");
    CHECK_COUNTER(&fake, "pressure.io.some.avg10", 2.08);
    CHECK_COUNTER(&fake, "pressure.io.some.stall", 25);
    CHECK_INT(fake.values.count, 2);
    fake_proc_close(&fake);
}

static void add_interface(struct buffer *text, const char *prefix, int number, int bytes)
{
    buffer_printf(text, "%s%d:%d 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n", prefix, number, bytes);
}

TEST(hundreds_of_interfaces_in_any_order)
{
    struct buffer first = {0}, second = {0};
    struct fake_proc fake;

    for (int i = 0; i < 500; i++) {
        add_interface(&first, "veth", i, 1);
        add_interface(&first, "cali", i, i);
        add_interface(&second, "veth", i, 999);
        add_interface(&second, "cali", 499 - i, 499 - i + 20);
    }
    fake_proc_open(&fake, plain);
    sample_with(&fake, "net/dev", first.data);
    sample_with(&fake, "net/dev", second.data);
    CHECK_INT(fake.values.count, 4 * 500 + 4);
    CHECK_COUNTER(&fake, "network.cali0.rx.bytes", 10);
    CHECK_COUNTER(&fake, "network.rx.bytes", 5000);

    sample_with(&fake, "net/dev", "");
    CHECK_INT(fake.values.count, 4 * 500 + 4);
    CHECK_COUNTER(&fake, "network.cali499.rx.bytes", 0);
    fake_proc_sample(&fake, 1);
    CHECK_INT(fake.values.count, 4);
    sample_with(&fake, "net/dev", NULL);
    sample_with(&fake, "net/dev", second.data);
    CHECK_INT(fake.values.count, 0);
    fake_proc_close(&fake);
    buffer_free(&first);
    buffer_free(&second);
}

TEST(the_description_agrees_with_libc)
{
    struct fake_proc fake;
    struct utsname names;
    struct sysinfo info;
    struct host host;

    CHECK_INT(uname(&names), 0);
    CHECK_INT(sysinfo(&info), 0);
    fake_proc_open(&fake, live);
    machine_describe(fake.machine, &host);
    CHECK_TEXT(host.kernel, names.release);
    CHECK_TEXT(host.architecture, names.machine);
    CHECK_INT(host.machine_cores, sysconf(_SC_NPROCESSORS_ONLN));
    CHECK_INT(host.machine_memory_bytes, (uint64_t)info.totalram * info.mem_unit);
    CU_ASSERT_TRUE(host.cores > 0 && host.cores <= (double)host.machine_cores);
    fake_proc_close(&fake);
}

TEST(files_stay_open_until_descriptors_run_short)
{
    int proc_fd = open("/proc", O_RDONLY | O_CLOEXEC);
    int64_t at_start = process_count_fds(proc_fd, getpid());
    struct rlimit usual;
    struct fake_proc fake;

    fake_proc_open(&fake, live);
    fake_proc_sample(&fake, 1);
    CU_ASSERT_TRUE(process_count_fds(proc_fd, getpid()) > at_start);

    CHECK_INT(getrlimit(RLIMIT_NOFILE, &usual), 0);
    CHECK_INT(setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)proc_fd + 4, usual.rlim_max}), 0);
    for (int i = 0; i < 2; i++) {
        fake_proc_sample(&fake, 1);
        CU_ASSERT_PTR_NOT_NULL(fake_proc_find(&fake, "memory.free"));
        CHECK_INT(process_count_fds(proc_fd, getpid()), at_start);
    }
    CHECK_INT(setrlimit(RLIMIT_NOFILE, &usual), 0);

    fake_proc_sample(&fake, 1);
    fake_proc_close(&fake);
    CHECK_INT(process_count_fds(proc_fd, getpid()), at_start);
    close(proc_fd);
}
