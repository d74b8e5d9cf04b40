#include "shared/proc/machine.h"

#include "shared/proc/cgroup.h"
#include "shared/proc/network.h"
#include "shared/proc/system_counters.h"

#include <sched.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    MAX_CORES = 8192, /* the most that a kernel can be built for */
};

static const struct {
    const char *name;
    void (*parse)(const char *text, struct system_state *state);
    bool describes_host;
    bool changes_slowly; /* beside a build, it is read once a second */
} system_files[] = {
    {"stat", system_parse_stat, true, false},
    {"meminfo", system_parse_meminfo, true, false},
    {"vmstat", system_parse_vmstat, false, false},
    {"sys/fs/file-nr", system_parse_file_nr, false, true},
    {"loadavg", system_parse_loadavg, false, true},
    {"pressure/cpu", system_parse_cpu_pressure, false, false},
    {"pressure/memory", system_parse_memory_pressure, false, false},
    {"pressure/io", system_parse_io_pressure, false, false},
};

struct machine {
    struct region region; /* that holds this struct */
    struct machine_options options;
    int64_t before_ns; /* UNMEASURED until the first sample */
    int64_t next_slow_ns;
    struct system_state before;
    struct kept_file files[ARRAY_LEN(system_files)], network_file;
    struct network network;
    struct file_reader reader;
    struct cgroup cgroup;
    char proc_dir[];
};

struct machine *machine_open(const struct machine_options *options)
{
    size_t proc_dir_size = strlen(options->proc_dir) + 1;
    struct region region = {0};

    if (!region_reserve(&region, sizeof(struct machine) + proc_dir_size))
        return NULL;

    struct machine *machine = region.data;
    machine->region = region;
    machine->options = *options;
    machine->options.proc_dir = memcpy(machine->proc_dir, options->proc_dir, proc_dir_size);
    machine->before_ns = UNMEASURED;
    return machine;
}

static const char *read_proc(struct machine *machine, struct kept_file *file, const char *name)
{
    return file_reader_read(&machine->reader, file, machine->proc_dir, name);
}

static void read_system_file(struct machine *machine, size_t index, struct system_state *state)
{
    const char *text = read_proc(machine, &machine->files[index], system_files[index].name);

    if (text)
        system_files[index].parse(text, state);
}

void machine_sample(struct machine *machine, int64_t now_ns, const struct counter_sink *sink)
{
    struct emitter emitter = {.sink = sink};
    struct system_state now = {0};

    if (machine->before_ns != UNMEASURED)
        emitter.elapsed_s = (double)(now_ns - machine->before_ns) / NS_PER_S;
    file_reader_check_limit(&machine->reader);

    bool read_all = !machine->options.extended || now_ns >= machine->next_slow_ns;
    if (read_all)
        machine->next_slow_ns = now_ns + NS_PER_S;
    for (size_t i = 0; i < ARRAY_LEN(system_files); i++)
        if (read_all || !system_files[i].changes_slowly)
            read_system_file(machine, i, &now);
    system_counters_emit(&emitter, machine->options.page_size, machine->options.extended,
                         &machine->before, &now);
    network_sample(&machine->network, read_proc(machine, &machine->network_file, "net/dev"),
                   &emitter);
    if (machine->options.extended)
        cgroup_sample(&machine->cgroup, &machine->reader, machine->proc_dir, now_ns, &emitter);
    machine->before = now;
    machine->before_ns = now_ns;
}

static void copy_cut(char *out, size_t capacity, const char *text)
{
    span_copy((struct span){text, strnlen(text, capacity - 1)}, out, capacity);
}

static void describe_kernel(struct host *host)
{
    struct utsname names;

    if (uname(&names) != 0)
        return;
    copy_cut(host->name, sizeof host->name, names.nodename);
    copy_cut(host->kernel, sizeof host->kernel, names.release);
    copy_cut(host->architecture, sizeof host->architecture, names.machine);
}

static int64_t allowed_cores(int64_t otherwise)
{
    cpu_set_t mask[MAX_CORES / CPU_SETSIZE];

    return sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask)
                                                        : otherwise;
}

/* 0 stands for no limit. */
static double tighter(double a, double b)
{
    return a > 0 && b > 0 ? MIN_OF(a, b) : MAX_OF(a, b);
}

void machine_describe(struct machine *machine, struct host *host)
{
    struct system_state state = {0};

    *host = (struct host)HOST_UNKNOWN;
    describe_kernel(host);
    file_reader_check_limit(&machine->reader);
    for (size_t i = 0; i < ARRAY_LEN(system_files); i++) {
        if (system_files[i].describes_host)
            read_system_file(machine, i, &state);
    }
    if (state.online_cores > 0)
        host->machine_cores = state.online_cores;
    if (state.total_kib.known && state.total_kib.value <= INT64_MAX / KIB / 2)
        host->machine_memory_bytes = (int64_t)state.total_kib.value * KIB;

    cgroup_survey(&machine->cgroup, &machine->reader, machine->proc_dir);
    host->cores = tighter((double)allowed_cores(state.online_cores), machine->cgroup.quota_cores);

    double bytes = tighter((double)host->machine_memory_bytes, machine->cgroup.limit_bytes);
    if (bytes > 0)
        host->memory_bytes = (int64_t)bytes;
}

void machine_close(struct machine *machine)
{
    if (!machine)
        return;

    struct region region = machine->region;
    for (size_t i = 0; i < ARRAY_LEN(system_files); i++)
        kept_file_close(&machine->files[i]);
    kept_file_close(&machine->network_file);
    cgroup_close(&machine->cgroup);
    network_free(&machine->network);
    file_reader_free(&machine->reader);
    region_free(&region);
}
