#include "shared/assembly/author.h"

#include "shared/assembly/lifecycle.h"
#include "shared/assembly/processes.h"

uint32_t author_find(struct assembly *assembly, const struct record *record, int64_t age_us)
{
    const struct record_header *header = &record->header;
    uint32_t author = processes_find(assembly, header->origin.self);
    const struct live *live = author == NO_PROCESS ? NULL : process_at(assembly, author)->live;
    bool begins = header->type == RECORD_START || header->type == RECORD_EXEC;

    if (!live || live->gone || (live->exited && begins))
        author = processes_add(assembly, header->origin.self, MAX_OF(assembly->now_us - age_us, 0));
    processes_adopt(assembly, author, header->origin);
    process_at(assembly, author)->live->last_seen_us = assembly->now_us;
    return author;
}

uint32_t author_find_running(struct assembly *assembly, const struct record *record, int64_t age_us)
{
    uint32_t author = author_find(assembly, record, age_us);
    struct program *program = process_program(assembly, author);

    if (!program) {
        lifecycle_begin_fork(assembly, author, SEEN_PROBE);
    } else if (program->forked) {
        program->seen = SEEN_PROBE;
        process_at(assembly, author)->live->silent = false;
    }
    return author;
}
