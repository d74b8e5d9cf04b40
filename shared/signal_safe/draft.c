#include "shared/signal_safe/draft.h"

#include "shared/signal_safe/sys.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_MAPPING_SIZE = 64 * 1024
};

void draft_discard(struct draft *draft)
{
    if (draft->bytes != draft->small)
        SYS(munmap, draft->bytes, draft->capacity);
    draft->bytes = draft->small;
}

static bool reserve(struct draft *draft, size_t extra)
{
    if (extra <= draft->capacity - draft->size)
        return true;
    if (extra > RECORD_MAX_SIZE - draft->size)
        return false;

    size_t capacity = MIN_OF(2 * (draft->size + extra) + FIRST_MAPPING_SIZE, RECORD_MAX_SIZE);
    char *bytes = sys_map(capacity);
    if (!bytes)
        return false;
    memcpy(bytes, draft->bytes, draft->size);
    draft_discard(draft);
    draft->bytes = bytes;
    draft->capacity = capacity;
    return true;
}

void draft_add(struct draft *draft, const void *bytes, size_t size)
{
    if (!reserve(draft, size)) {
        draft->failed = true;
    } else if (size > 0) {
        memcpy(draft->bytes + draft->size, bytes, size);
        draft->size += size;
    }
}

static void add_head(struct draft *draft, enum record_type type, const struct record_origin *origin,
                     const void *body, size_t body_size)
{
    struct record_header header = {
        .magic = RECORD_MAGIC,
        .type = (uint16_t)type,
        .body_size = (uint16_t)body_size,
        .origin = *origin,
        .time_ns = sys_now_ns(),
        .wall_ns = sys_clock_ns(CLOCK_REALTIME),
    };

    draft->start = draft->size;
    draft_add(draft, &header, sizeof header);
    draft_add(draft, body, body_size);
}

void draft_begin(struct draft *draft, enum record_type type, const struct record_origin *origin,
                 const void *body, size_t body_size)
{
    draft->bytes = draft->small;
    draft->size = 0;
    draft->capacity = sizeof draft->small;
    draft->failed = false;
    add_head(draft, type, origin, body, body_size);
}

void draft_add_text(struct draft *draft, const char *text)
{
    draft_add(draft, text ? text : "", text ? strlen(text) + 1 : 1);
}

void draft_add_cwd(struct draft *draft)
{
    long size = SYS(getcwd, draft->bytes + draft->size, draft->capacity - draft->size);

    if (size == -ERANGE && reserve(draft, PATH_MAX))
        size = SYS(getcwd, draft->bytes + draft->size, PATH_MAX);
    /* Outside its root folder, a process gets "(unreachable)". */
    if (size > 0 && draft->bytes[draft->size] == '/')
        draft->size += (size_t)size;
    else
        draft_add_text(draft, "");
}

void draft_add_link(struct draft *draft, const char *path)
{
    size_t room = draft->capacity - draft->size;
    long length = SYS(readlinkat, AT_FDCWD, path, draft->bytes + draft->size, room);

    if (length == (long)room && reserve(draft, PATH_MAX))
        length = SYS(readlinkat, AT_FDCWD, path, draft->bytes + draft->size, PATH_MAX);
    draft->size += (size_t)MAX_OF(length, 0);
    draft_add_text(draft, "");
}

void draft_add_strings_file(struct draft *draft, const char *path)
{
    int fd = sys_open(AT_FDCWD, path, O_RDONLY);
    size_t start = draft->size;

    if (fd < 0)
        return;
    for (long length = 1; length > 0 && reserve(draft, 1);) {
        length = SYS(read, fd, draft->bytes + draft->size, draft->capacity - draft->size);
        draft->size += (size_t)MAX_OF(length, 0);
    }
    SYS(close, fd);
    if (draft->size > start && draft->bytes[draft->size - 1] != '\0')
        draft_add_text(draft, "");
}

size_t draft_add_command(struct draft *draft, const char *path, char *const *argv)
{
    size_t start = draft->size;

    draft_add_text(draft, path);
    draft_add_cwd(draft);
    for (; argv && *argv; argv++)
        draft_add_text(draft, *argv);
    return start;
}

void draft_mask_known(struct draft *draft, size_t start, const struct fingerprints *secrets)
{
    draft->size = start + fingerprints_mask(secrets, draft->bytes + start, draft->size - start);
}

void draft_mask(struct draft *draft, size_t start, char *const *environment)
{
    struct fingerprints secrets;

    while (environment) {
        secrets.count = 0;
        environment = fingerprints_add_environment(&secrets, environment);
        draft_mask_known(draft, start, &secrets);
    }
}

/* Writing at or past `ulimit -f` raises SIGXFSZ, which the program must never get. */
static long write_below_limit(int fd, const char *bytes, size_t size, rlim_t limit)
{
    if ((rlim_t)SYS(lseek, fd, 0, SEEK_END) + size > limit)
        return -EFBIG;

    /* Another process can still get there first. */
    uint64_t old_mask = sys_mask_signals(SIG_BLOCK, SYS_SIGNAL_BIT(SIGXFSZ));
    long written = SYS(write, fd, bytes, size);
    if (written == -EFBIG)
        sys_take_signal(SIGXFSZ);
    sys_mask_signals(SIG_SETMASK, old_mask);
    return written;
}

bool draft_seal(struct draft *draft)
{
    struct record_header header;
    char *record = draft->bytes + draft->start;

    if (draft->failed)
        return false;
    memcpy(&header, record, sizeof header);
    header.size = (uint32_t)(draft->size - draft->start);
    memcpy(record, &header, sizeof header);
    header.checksum = record_checksum(record, header.size);
    memcpy(record, &header, sizeof header);
    return true;
}

void draft_begin_another(struct draft *draft, enum record_type type,
                         const struct record_origin *origin, const void *body, size_t body_size)
{
    draft_seal(draft);
    add_head(draft, type, origin, body, body_size);
}

static int append(int fd, const char *bytes, size_t size)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYS(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);

    long written = limit.rlim_cur == RLIM_INFINITY
                       ? SYS(write, fd, bytes, size)
                       : write_below_limit(fd, bytes, size, limit.rlim_cur);
    if (written < 0)
        return (int)written;
    return (size_t)written == size ? 0 : -ENOSPC;
}

/* How large the journal may be for this record to be added. The root's own end always is. */
static int64_t limit_for(const char *record, const struct ticket *ticket)
{
    struct record_header header;

    memcpy(&header, record, sizeof header);
    if (header.type == RECORD_READS || header.type == RECORD_MISSES || header.type == RECORD_RULE)
        return ticket_reads_limit(ticket->detail_limit_bytes);
    if ((header.type >= RECORD_FILE && header.type <= RECORD_SOURCE) ||
        header.type == RECORD_DISPLACED)
        return ticket->detail_limit_bytes;
    if (header.type == RECORD_EXIT && header.origin.self.pid == ticket->root_pid)
        return INT64_MAX;
    return TICKET_FULL_LIMIT_FACTOR * ticket->detail_limit_bytes;
}

int draft_send_sealed(const char *bytes, size_t size, const struct ticket *ticket)
{
    int fd = sys_open(AT_FDCWD, ticket->journal, O_WRONLY | O_APPEND | O_NONBLOCK);

    if (fd < 0)
        return fd;

    int result =
        SYS(lseek, fd, 0, SEEK_END) > limit_for(bytes, ticket) ? 0 : append(fd, bytes, size);
    SYS(close, fd);
    return result;
}

int draft_send(struct draft *draft, int fd)
{
    int result = draft_seal(draft) ? append(fd, draft->bytes, draft->size) : -ENOMEM;

    draft_discard(draft);
    return result;
}

int draft_send_to(struct draft *draft, const struct ticket *ticket)
{
    int result = draft_seal(draft) ? draft_send_sealed(draft->bytes, draft->size, ticket) : -ENOMEM;

    draft_discard(draft);
    return result;
}
