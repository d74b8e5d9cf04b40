#include "shared/assembly/assemble.h"

#include "shared/assembly/actions.h"
#include "shared/assembly/arrivals.h"
#include "shared/assembly/command.h"
#include "shared/assembly/files.h"
#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"
#include "shared/assembly/usage.h"
#include "shared/base/stop_signals.h"
#include "shared/tools/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Two clocks that are read one after the other can differ by a stall, but not by this much. */
#define CLOCK_JUMP_NS (900 * NS_PER_MS)

enum {
    RECORDS_PER_REPORT = 65536,
    MAX_WARNINGS = 64,
    KEPT_IN_OWN_FOLDER = 200,
};

static int64_t difference(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

/* When a record's clocks disagree with those before it, either the wall clock has stepped or its
 * monotonic clock is that of a time namespace. Records arrive nearly in order of time, so the clock
 * that keeps the order is the true one. */
static void set_time(struct assembly *assembly, const struct record_header *header)
{
    int64_t offset_ns = difference(header->wall_ns, header->time_ns);
    int64_t shift_ns = difference(assembly->wall_offset_ns, offset_ns);

    assembly->shift_ns = 0;
    if (shift_ns > CLOCK_JUMP_NS || shift_ns < -CLOCK_JUMP_NS) {
        int64_t own_ns = difference(header->time_ns, assembly->origin_ns);

        if (llabs(own_ns / NS_PER_US - assembly->latest_us) <=
            llabs(difference(own_ns, shift_ns) / NS_PER_US - assembly->latest_us))
            assembly->wall_offset_ns = offset_ns;
        else
            assembly->shift_ns = shift_ns;
    }
    assembly->now_us = assembly_time_us(assembly, header->time_ns);
    if (header->type != RECORD_PLACED)
        assembly->latest_us = MAX_OF(assembly->latest_us, assembly->now_us);
}

/* The root starts as a fork named after its tool, which its first real program replaces. */
static void add_root(struct assembly *assembly, const struct record_header *header,
                     const char *tool)
{
    struct command_text command = {"", "", tool, strlen(tool) + 1, 1};

    assembly->root = header->origin.self;
    assembly->origin_ns = header->time_ns;
    assembly->wall_offset_ns = difference(header->wall_ns, header->time_ns);
    assembly->build->start_time_ns = MAX_OF(header->wall_ns, 0);
    arrivals_add(assembly, assembly->root, 0);
    lifecycle_begin_fork(assembly, 0, SEEN_PARENT);
    command_store(assembly, &command, process_program(assembly, 0));
}

/* The user's own items are set last, so that they win. */
static void take_metadata(struct build *build, struct record *record, const char *from_user)
{
    for (const char *key; *(key = record_take_text(record));)
        build_set_metadata(build, key, record_take_text(record));
    build_parse_metadata(build, from_user);
}

static bool apply_begin(struct assembly *assembly, struct record *record, struct error *err)
{
    struct journal_facts *facts = &assembly->facts;
    struct record_begin body;

    record_read_body(record, &body, sizeof body);
    if (body.version > JOURNAL_VERSION)
        return error_set(err, "the journal '%s' has format %u, which needs a newer proctrace",
                         assembly->path, body.version);

    struct begin_texts texts = record_take_begin_texts(record);
    add_root(assembly, &record->header, texts.tool);
    if (*texts.output && body.placement < PLACE_AUTOMATIC) {
        facts->output = pool_intern(&assembly->build->pool, texts.output);
        facts->placement = body.placement;
    }
    facts->keep = body.keep;
    if (body.prune && body.keep.count == 0 && body.keep.bytes == 0)
        facts->keep.count = KEPT_IN_OWN_FOLDER;
    facts->detail_limit_bytes = assembly_bounded(body.detail_limit_bytes);
    assembly->build->has_files = body.records_files;
    assembly->build->has_reads = body.records_files >= RECORDS_EVERY_READ;
    assembly->stacks.wanted = body.wants_stacks;
    facts->interval_us = MAX_OF(assembly_bounded(body.interval_ns) / NS_PER_US, US_PER_MS);
    take_metadata(assembly->build, record, texts.metadata);

    struct account *root = process_account(assembly, 0);
    root->used = root->used_before = assembly->root_before = usage_plus(body.self, root->used);
    root->children = assembly->root_children_before = usage_plus(body.children, root->children);
    return true;
}

static void apply_stop_request(struct assembly *assembly, const struct record *record)
{
    struct record_stop_request body;

    record_read_body(record, &body, sizeof body);
    if (signal_asks_to_stop(body.signal))
        assembly->build->stop_request = (struct stop_request){(int)body.signal, assembly->now_us};
}

static void apply(struct assembly *assembly, struct record *record)
{
    struct build *build = assembly->build;

    set_time(assembly, &record->header);
    if (record->header.type == RECORD_WARNING && build->warnings.count < MAX_WARNINGS)
        build_warn(build, "%s", record_take_text(record));
    if (record->header.type == RECORD_PLACED && record->tail_size > 1)
        assembly->facts.placed = pool_intern(&build->pool, record_take_text(record));
    if (record->header.type == RECORD_STOP_REQUEST)
        apply_stop_request(assembly, record);
    assembly->process_record_count += record->header.type <= RECORD_CONFINED;
    assembly->file_record_count +=
        record->header.type == RECORD_FILE || record->header.type == RECORD_SOURCE ||
        (record->header.type >= RECORD_READS && record->header.type <= RECORD_RULE);
    probe_records_apply(assembly, record);
    child_records_apply(assembly, record);
    sampler_records_apply(assembly, record);
    stack_records_apply(assembly, record);
}

static bool starts_like_a_journal(int fd)
{
    const uint32_t magic = RECORD_MAGIC;
    char start[sizeof magic];
    ssize_t length = pread(fd, start, sizeof start, 0);

    return length >= 0 && memcmp(start, &magic, (size_t)length) == 0;
}

struct assembly *assemble_open(int fd, const char *path)
{
    struct assembly *assembly = mem_alloc(1, sizeof *assembly);

    *assembly = (struct assembly){
        .path = path,
        .build = mem_alloc(1, sizeof *assembly->build),
        .facts = {.placement = PLACE_AUTOMATIC, .interval_us = US_PER_S / 10},
        .kernel_cpu_us = UNMEASURED,
    };
    build_init(assembly->build);
    journal_reader_init(&assembly->reader, fd);
    return assembly;
}

static bool apply_first(struct assembly *assembly, struct record *record, struct error *err)
{
    if (record->header.type == RECORD_BEGIN)
        return apply_begin(assembly, record, err);
    add_root(assembly, &record->header, "unknown");
    assembly->facts.damaged = true;
    apply(assembly, record);
    return true;
}

bool assemble_feed(struct assembly *assembly, const struct progress *progress, struct error *err)
{
    struct journal_reader *reader = &assembly->reader;
    struct record record;

    journal_reader_resume(reader);
    for (size_t count = 1; journal_reader_next(reader, &record); count++) {
        if (assembly->processes.count > 0)
            apply(assembly, &record);
        else if (!apply_first(assembly, &record, err))
            return false;
        if (count % RECORDS_PER_REPORT == 0)
            progress_report(progress, "reading the journal", reader->file_offset,
                            reader->file_size);
    }
    return assembly->processes.count > 0 || starts_like_a_journal(reader->fd) ||
           error_set(err, "'%s' is not a journal: it has no readable record", assembly->path);
}

/* The last sample is taken just after the root's end. */
static void clip_counters(struct build *build)
{
    for (size_t i = 0; i < build->counters.count; i++) {
        struct counter *counter = &build->counters.items[i];

        for (size_t at = counter->points.count;
             at-- > 0 && counter->points.items[at].time_us > build->end_us;)
            counter->points.items[at].time_us = build->end_us;
    }
}

void assemble_finish(struct assembly *assembly, struct build *build, struct journal_facts *facts)
{
    if (assembly->processes.count == 0)
        add_root(assembly, &(struct record_header){0}, "unknown");
    /* What follows needs the most memory. */
    journal_reader_free(&assembly->reader);
    map_free(&assembly->process_by_pid);
    for (uint32_t i = 0; i < assembly->processes.count; i++)
        lifecycle_settle(assembly, i, ENDING_UNFINISHED);
    process_program(assembly, 0)->forked = false;
    if (assembly->reader.damaged_bytes > 0) {
        assembly->facts.damaged = true;
        build_warn(assembly->build,
                   "%llu bytes of the journal were torn or corrupt, so processes may be missing",
                   (unsigned long long)assembly->reader.damaged_bytes);
    }
    assembly->facts.process_count = assembly->processes.count;
    totals_fill(assembly);
    files_store(assembly);
    stack_records_store(assembly);
    actions_store(assembly);
    tree_arrange(assembly);
    jobs_settle(assembly->build);
    profile_order(&assembly->build->profile);
    clip_counters(assembly->build);

    *facts = assembly->facts;
    *build = *assembly->build;
    build_init(assembly->build);
    assemble_close(assembly);
}

void assemble_close(struct assembly *assembly)
{
    for (uint32_t i = 0; i < assembly->processes.count; i++)
        lifecycle_drop_account(process_at(assembly, i));
    journal_reader_free(&assembly->reader);
    files_free(assembly);
    stacks_free(&assembly->stacks);
    map_free(&assembly->process_by_pid);
    map_free(&assembly->counter_by_id);
    map_free(&assembly->target_by_number);
    buffer_free(&assembly->scratch);
    free(assembly->processes.items);
    free(assembly->start_costs_ns.items);
    free(assembly->action_words.items);
    build_free(assembly->build);
    free(assembly->build);
    free(assembly);
}

bool assemble_build(int fd, const char *path, const struct progress *progress, struct build *build,
                    struct journal_facts *facts, struct error *err)
{
    struct assembly *assembly = assemble_open(fd, path);
    bool fed = assemble_feed(assembly, progress, err);

    if (fed)
        assemble_finish(assembly, build, facts);
    else
        assemble_close(assembly);
    return fed;
}
