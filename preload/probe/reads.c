#include "preload/probe/reads.h"

#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "shared/journal/file_list.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/sys.h"

enum {
    READS_SIZE = 64 * 1024,
    MISSES_SIZE = 16 * 1024,
    /* The holder of the lists may be the code that this signal handler interrupted. */
    MOST_YIELDS = 100,
};

/* What most programs use of it lies in two pages. */
struct lists {
    struct listed_file file, last_read, last_miss;
    size_t reads_size, misses_sizes[2];
    /* The last misses that have one stem, as a/z.h.gch, a/z.h and b/z.h do. */
    uint64_t search_stem;
    size_t search_start;
    unsigned newer;     /* of the two lists of misses, which take turns */
    int32_t misser_pid; /* a vfork child may have left its own */
    uint8_t reads[READS_SIZE];
    uint8_t misses[2][MISSES_SIZE];
};

static struct lists *lists;
static bool is_in_use;
static bool is_inherited; /* from before a fork, and not yet cleared: most forks never use them */

static bool try_to_take(void)
{
    return !__atomic_exchange_n(&is_in_use, true, __ATOMIC_ACQUIRE);
}

static void give_back(void)
{
    __atomic_store_n(&is_in_use, false, __ATOMIC_RELEASE);
}

static void clear_reads(void)
{
    lists->last_read.facts = (struct record_file){0};
    lists->last_read.path[0] = '\0';
    lists->reads_size = 0;
}

static bool add_folder(struct chars *out, int at)
{
    char link[32];
    long length;

    if (at == AT_FDCWD) {
        length = SYS(getcwd, out->text, out->capacity) - 1;
    } else {
        struct chars name = chars_in(link, sizeof link);

        chars_add(&name, "/proc/self/fd/");
        chars_add_number(&name, (unsigned)at);
        length = SYS(readlinkat, AT_FDCWD, link, out->text, out->capacity - 1);
    }
    out->length = (size_t)MAX_OF(length, 0);
    chars_add(out, "/");
    return length > 0 && out->text[0] == '/';
}

/* Fills `lists->file`. Links are not followed, which would cost twenty times as much. */
static bool describe(int at, const char *path, const struct record_file *facts)
{
    if (!lists && !(lists = sys_map(sizeof *lists)))
        return false;
    if (is_inherited)
        clear_reads();
    is_inherited = false;

    struct chars out = chars_in(lists->file.path, sizeof lists->file.path);
    if (*path != '/' && !add_folder(&out, at))
        return false;
    chars_add(&out, path);
    out.text[fingerprints_mask(probe.preload.secrets, out.text, out.length)] = '\0';
    lists->file.facts = *facts;
    return !out.overflowed;
}

static void send_list(enum record_type type, const uint8_t *entries, size_t size)
{
    struct draft draft;

    if (size == 0)
        return;
    recorder_begin(&draft, type, NULL, 0);
    draft_add(&draft, entries, size);
    recorder_send(&draft);
}

static void send_reads(void)
{
    send_list(RECORD_READS, lists->reads, lists->reads_size);
    clear_reads();
}

bool reads_hold(int at, const char *path, const struct record_file *facts)
{
    if (sys_getpid() != probe.origin.self.pid || !try_to_take())
        return false;

    bool is_held = describe(at, path, facts);
    if (is_held && lists->reads_size + FILE_LIST_ENTRY_ROOM > READS_SIZE)
        send_reads();
    if (is_held)
        lists->reads_size +=
            file_list_put(lists->reads + lists->reads_size, &lists->last_read, &lists->file);
    give_back();
    return is_held;
}

static uint64_t hash_stem(const char *path)
{
    const char *name = chars_base_name(path), *dot = strchr(name, '.');

    return hash_bytes(name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

static void add_miss(void)
{
    uint64_t stem = hash_stem(lists->file.path);
    int32_t pid = sys_getpid();

    if (pid != lists->misser_pid)
        lists->misses_sizes[0] = lists->misses_sizes[1] = 0;
    lists->misser_pid = pid;
    if (lists->misses_sizes[lists->newer] + FILE_LIST_ENTRY_ROOM > MISSES_SIZE) {
        lists->newer = !lists->newer;
        lists->misses_sizes[lists->newer] = 0;
    }

    size_t *size = &lists->misses_sizes[lists->newer];
    if (*size == 0 || stem != lists->search_stem) {
        lists->search_stem = stem;
        lists->search_start = *size;
        lists->last_miss.path[0] = '\0';
    }
    *size += file_list_put(lists->misses[lists->newer] + *size, &lists->last_miss, &lists->file);
}

void reads_end_search(const char *path)
{
    if (!__atomic_load_n(&lists, __ATOMIC_RELAXED) || !try_to_take())
        return;
    if (lists->search_stem && lists->search_stem == hash_stem(path)) {
        lists->misses_sizes[lists->newer] = lists->search_start;
        lists->search_stem = 0;
    }
    give_back();
}

void reads_hold_miss(int at, const char *path)
{
    if (!try_to_take())
        return;
    if (describe(at, path, &(struct record_file){0}))
        add_miss();
    give_back();
}

void reads_send(bool has_failed)
{
    if (!__atomic_load_n(&lists, __ATOMIC_RELAXED) || is_inherited)
        return;

    int32_t pid = sys_getpid();
    bool owns_reads = pid == probe.origin.self.pid;
    if (!owns_reads && !has_failed)
        return;
    for (int yields = 0; !try_to_take(); yields++) {
        if (yields == MOST_YIELDS)
            return;
        SYS(sched_yield);
    }
    if (owns_reads)
        send_reads();
    if (has_failed && pid == lists->misser_pid) {
        send_list(RECORD_MISSES, lists->misses[!lists->newer], lists->misses_sizes[!lists->newer]);
        send_list(RECORD_MISSES, lists->misses[lists->newer], lists->misses_sizes[lists->newer]);
        lists->misser_pid = 0;
    }
    give_back();
}

/* The lists stay where they are, as a signal handler may have forked while they were in use. */
void reads_forget(void)
{
    is_inherited = lists != NULL;
    give_back();
}
