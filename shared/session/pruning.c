#include "shared/session/pruning.h"

#include "shared/base/pool.h"
#include "shared/trace/start_time.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGITS_2 "[0-9][0-9]"
#define DIGITS_6 DIGITS_2 DIGITS_2 DIGITS_2
/* What follows the tool's name in that of an automatic trace. */
#define STAMP_AND_PID_GLOB "-" DIGITS_2 DIGITS_6 "T" DIGITS_6 "Z-+([0-9])?(-+([0-9])).json"
#define STAMP_LENGTH (sizeof "-20260301T081959Z" - 1)

struct kept_trace {
    const char *path;
    const char *stamp; /* within the path: the second in which its build started */
    int64_t start_ns;  /* 0 unless the stamp did not decide */
    int64_t size;
};

struct kept_traces {
    ARRAY(struct kept_trace) list;
    struct pool pool;
};

/* NULL if it is not the name of an automatic trace. */
static const char *find_stamp(const char *name)
{
    for (const char *dash = name; (dash = strchr(dash, '-')); dash++)
        if (fnmatch(STAMP_AND_PID_GLOB, dash, FNM_EXTMATCH) == 0)
            return dash;
    return NULL;
}

static void list_traces(const char *folder, struct kept_traces *traces)
{
    DIR *entries = opendir(folder);
    struct stat info;

    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *stamp = find_stamp(entry->d_name);

        if (!stamp || fstatat(dirfd(entries), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(info.st_mode) || info.st_uid != geteuid())
            continue;

        const char *path = pool_printf(&traces->pool, "%s%s", folder, entry->d_name);
        *ARRAY_PUSH(&traces->list) =
            (struct kept_trace){path, path + strlen(path) - strlen(stamp), 0, info.st_size};
    }
    closedir(entries);
}

static int compare_stamps(const struct kept_trace *a, const struct kept_trace *b)
{
    return strncmp(a->stamp, b->stamp, STAMP_LENGTH);
}

static int latest_first(const void *left, const void *right)
{
    const struct kept_trace *a = left, *b = right;
    int order = compare_stamps(b, a);

    return order != 0 ? order : COMPARE(b->start_ns, a->start_ns);
}

/* Sorts them, and returns how many stay. */
static size_t count_kept(struct kept_traces *traces, struct record_keep keep)
{
    size_t count = 0;

    mem_sort(traces->list.items, traces->list.count, sizeof(struct kept_trace), latest_first);
    for (int64_t bytes = 0; count < traces->list.count; count++) {
        bytes += traces->list.items[count].size;
        if (count > 0 && ((keep.count > 0 && (int64_t)count >= keep.count) ||
                          (keep.bytes > 0 && bytes > keep.bytes)))
            break;
    }
    return count;
}

void pruning_run(const char *folder, struct record_keep keep)
{
    struct kept_traces traces = {0};

    list_traces(folder, &traces);

    struct kept_trace *items = traces.list.items;
    size_t count = traces.list.count, kept = count_kept(&traces, keep);
    /* A build is waiting, so only those from the second in which the cut falls are opened. */
    if (kept < count && compare_stamps(&items[kept - 1], &items[kept]) == 0) {
        for (size_t i = 0; i < count; i++)
            if (compare_stamps(&items[i], &items[kept]) == 0)
                items[i].start_ns = trace_start_time_ns(items[i].path);
        kept = count_kept(&traces, keep);
    }
    for (size_t i = kept; i < count; i++)
        unlink(items[i].path);
    free(items);
    pool_free(&traces.pool);
}
