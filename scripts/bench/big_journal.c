/* usage: big_journal PROCESSES ARGUMENT_BYTES SAMPLES READS > JOURNAL
 * Makes up the journal of a make -j8 whose steps are gcc, cc1 and as, with their files. Each
 * command has about that many bytes of options. One sample in the middle has a peak of PEAK_VALUE.
 * Each cc1 reads READS headers, in short runs from all over a tree of HEADERS.
 */
#include "shared/base/common.h"
#include "shared/journal/file_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROOT = 100,
    JOBS = 8,
    COUNTERS = 65,
    PEAK_VALUE = 1000000007,
    MAX_OPTION_BYTES = 60000,
    HEADERS = 50000,
    HEADERS_IN_A_RUN = 5,
};

static struct record_origin origin;
static int64_t now_ns;
static char options[MAX_OPTION_BYTES + 64];
static size_t options_size;
static long reads;

static void put(enum record_type type, const void *body, size_t body_size, const void *tail,
                size_t tail_size)
{
    static _Alignas(struct record_header) char bytes[MAX_OPTION_BYTES + 4096];
    struct record_header *header = (void *)bytes;
    size_t size = sizeof *header + body_size + tail_size;

    now_ns += 50 * NS_PER_US;
    *header = (struct record_header){RECORD_MAGIC,        0,      (uint32_t)size, (uint16_t)type,
                                     (uint16_t)body_size, origin, now_ns,         now_ns};
    memcpy(bytes + sizeof *header, body, body_size);
    memcpy(bytes + sizeof *header + body_size, tail, tail_size);
    header->checksum = record_checksum(bytes, size);
    fwrite(bytes, 1, size, stdout);
}

static void act_as(int32_t pid, int32_t parent)
{
    origin = (struct record_origin){{pid, 0}, {parent, 0}};
}

static void put_command(enum record_type type, const void *body, size_t size, const char *tool,
                        long step)
{
    static char tail[MAX_OPTION_BYTES + 1024];
    size_t length = (size_t)sprintf(tail, "/usr/bin/%s%c/src/out%c%s%c-c%c../lib%ld/file%ld.c%c",
                                    tool, 0, 0, tool, 0, 0, step / 100, step, 0);

    memcpy(tail + length, options, options_size);
    put(type, body, size, tail, length + options_size);
}

static void use_file(enum file_use use, long step, char suffix)
{
    char path[64];
    int length = sprintf(path, "/src/out/lib%ld/file%ld.%c", step / 100, step, suffix);
    struct record_file body = {.id = (uint64_t)step << 8 | (uint64_t)suffix, .use = use};

    put(RECORD_FILE, &body, sizeof body, path, use == FILE_READ ? 0 : (size_t)length + 1);
}

static void read_headers(long step)
{
    static uint8_t entries[MAX_OPTION_BYTES];
    struct listed_file last = {0}, file;
    size_t size = 0;

    for (long i = 0; i < reads; i++) {
        uint64_t run = hash_mix(hash_mix(1, (uint64_t)step / 10), (uint64_t)i / HEADERS_IN_A_RUN);
        uint64_t header = (run + (uint64_t)i) % HEADERS;

        file.facts = (struct record_file){.inode = header + 1, .modified_ns = 1, .size = 1000};
        sprintf(file.path, "/src/lib%u/header%u.h", (unsigned)header / 100, (unsigned)header);
        size += file_list_put(entries + size, &last, &file);
        if (i + 1 < reads && size + FILE_LIST_ENTRY_ROOM <= sizeof entries)
            continue;
        put(RECORD_READS, "", 0, entries, size);
        last = (struct listed_file){0};
        size = 0;
    }
}

static void start(int32_t pid, int32_t parent, const char *tool, long step)
{
    struct record_launch launch = {.begun_ns = now_ns, .child_pid = pid};

    act_as(parent, ROOT);
    put_command(RECORD_SPAWN, &launch, sizeof launch, tool, step);
    act_as(pid, parent);
    put_command(RECORD_START, &(struct record_start){0}, sizeof(struct record_start), tool, step);
}

static void end(int32_t pid, int32_t parent, int64_t children_us)
{
    struct record_usage own = {.user_us = 200, .system_us = 100};
    struct record_exit exit = {
        .snapshot = {own, {.user_us = children_us}, 5 * MIB + pid, pid % 97}};
    struct record_wait wait = {.child_pid = pid, .total = own};

    wait.total.user_us += children_us;
    act_as(pid, parent);
    put(RECORD_EXIT, &exit, sizeof exit, "", 0);
    act_as(parent, ROOT);
    put(RECORD_WAIT, &wait, sizeof wait, "", 0);
}

static int32_t driver_of(long step)
{
    return (int32_t)(ROOT + 1 + 3 * step);
}

static void run_step(long step)
{
    int32_t driver = driver_of(step);

    start(driver + 1, driver, "cc1", step);
    use_file(FILE_WRITTEN, step, 's');
    if (step >= 2L * JOBS)
        use_file(FILE_READ, step / 2 - JOBS, 'o');
    read_headers(step);
    end(driver + 1, driver, 0);
    start(driver + 2, driver, "as", step);
    use_file(FILE_READ, step, 's');
    use_file(FILE_WRITTEN, step, 'o');
    end(driver + 2, driver, 0);
    end(driver, ROOT, 600);
}

static void put_samples(long count)
{
    struct record_value values[COUNTERS];
    uint64_t noise = 1;

    for (uint32_t id = 0; id < COUNTERS && count > 0; id++) {
        char tail[64];
        int length = sprintf(tail, "pressure.memory.n%u%csystem%cbytes_per_second", id, 0, 0);

        put(RECORD_COUNTER, &(struct record_counter){id, false}, sizeof(struct record_counter),
            tail, (size_t)length + 1);
    }
    for (long sample = 0; sample < count; sample++) {
        for (uint32_t id = 0; id < COUNTERS; id++) {
            noise = hash_mix(noise, id + 1);
            values[id] = (struct record_value){
                id, sample == count / 2 + id ? PEAK_VALUE : (double)(noise % 1000000) / 7};
        }
        now_ns += 100 * NS_PER_MS;
        put(RECORD_SAMPLE, &(struct record_sample){0}, sizeof(struct record_sample), values,
            sizeof values);
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;

    long steps = strtol(argv[1], NULL, 10) / 3;
    size_t wanted = MIN_OF(strtoul(argv[2], NULL, 10), MAX_OPTION_BYTES);
    struct record_begin begin = {JOURNAL_VERSION, PLACE_AUTOMATIC, .interval_ns = 100 * NS_PER_MS,
                                 .records_files = RECORDS_EVERY_READ};

    reads = strtol(argv[4], NULL, 10);
    while (options_size < wanted)
        options_size += (size_t)sprintf(options + options_size, "-I../src/third_party/p%zu/include",
                                        options_size) +
                        1;
    act_as(ROOT, 1);
    put(RECORD_BEGIN, &begin, sizeof begin, "make", sizeof "make");
    put_command(RECORD_START, &(struct record_start){0}, sizeof(struct record_start), "make", 0);
    for (long step = 0; step < steps + JOBS - 1; step++) {
        if (step < steps)
            start(driver_of(step), ROOT, "gcc", step);
        if (step >= JOBS - 1)
            run_step(step - (JOBS - 1));
    }
    act_as(ROOT, 1);
    put_samples(strtol(argv[3], NULL, 10));
    put(RECORD_EXIT, &(struct record_exit){0}, sizeof(struct record_exit), "", 0);
    return fflush(stdout) != 0;
}
