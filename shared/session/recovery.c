#include "shared/session/recovery.h"

#include "shared/base/clock.h"
#include "shared/base/path.h"
#include "shared/base/timespec.h"
#include "shared/journal/lock.h"
#include "shared/journal/reader.h"
#include "shared/proc/process.h"
#include "shared/session/finish.h"
#include "shared/session/folder.h"
#include "shared/session/leftovers.h"
#include "shared/session/session.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* How long a doubt is given to clear. Killed processes take a moment to let go of their locks, and
 * none is held before a journal's first record or across an exec of the root. */
#define GRACE_NS (2 * NS_PER_S)
#define RETRY_NS (5 * NS_PER_MS)

enum root_state {
    ROOT_ALIVE,
    ROOT_DYING,
    ROOT_DEAD,
    ROOT_UNKNOWN,
};

/* What a journal's first record says of where it was made. */
struct birthplace {
    int32_t root_pid; /* 0 where it means nothing, as on another machine or in another container */
    int64_t boot_ns;
    int64_t start_time_ns;
    bool moved;
    char replaced[PATH_MAX]; /* the output, if its trace is to replace what is there */
};

static struct birthplace read_birthplace(int fd)
{
    struct birthplace place = {0};
    struct journal_reader reader;
    struct record first;

    journal_reader_init(&reader, fd);
    if (journal_reader_next(&reader, &first) && first.header.type == RECORD_BEGIN) {
        const struct record_process *root = &first.header.origin.self;
        struct record_begin body;
        struct stat info, original;
        char boot_id[48];

        record_read_body(&first, &body, sizeof body);
        place.boot_ns = body.boot_ns;
        place.start_time_ns = first.header.wall_ns;

        struct begin_texts texts = record_take_begin_texts(&first);
        if (body.placement == PLACE_REPLACE || body.placement == PLACE_KEEP_OLD)
            snprintf(place.replaced, sizeof place.replaced, "%s", texts.output);
        session_boot_id(boot_id, sizeof boot_id);
        if (strcmp(boot_id, texts.boot_id) == 0 && *boot_id &&
            root->pid_space == session_origin().self.pid_space)
            place.root_pid = root->pid;
        place.moved =
            *texts.journal && (fstat(fd, &info) != 0 || stat(texts.journal, &original) != 0 ||
                               original.st_ino != info.st_ino || original.st_dev != info.st_dev);
    }
    journal_reader_free(&reader);
    return place;
}

static enum root_state look_at_root(const struct birthplace *place)
{
    int proc_fd = place->root_pid ? open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    enum root_state state = ROOT_DEAD;
    struct process_stat stat;

    if (proc_fd < 0)
        return ROOT_UNKNOWN;
    if (process_stat_read(proc_fd, place->root_pid, &stat) &&
        ((stat.state != 'Z' && stat.state != 'X') || stat.threads > 1) &&
        stat.start_ticks <= place->boot_ns / (NS_PER_S / sysconf(_SC_CLK_TCK)))
        state = process_is_being_killed(proc_fd, place->root_pid) ? ROOT_DYING : ROOT_ALIVE;
    close(proc_fd);
    return state;
}

static bool changed_within(int fd, int64_t age_ns)
{
    struct stat info;

    return fstat(fd, &info) == 0 && info.st_nlink > 0 &&
           llabs(clock_ns(CLOCK_REALTIME) - timespec_ns(info.st_mtim)) < age_ns;
}

static bool is_live(int fd, const struct birthplace *place, int64_t deadline_ns)
{
    for (;;) {
        bool last_try = clock_ns(CLOCK_MONOTONIC) > deadline_ns;
        bool locked =
            journal_is_locked(fd, LOCK_OF_LAUNCHER) || journal_is_locked(fd, LOCK_OF_SAMPLER);
        enum root_state root = look_at_root(place);
        struct timespec pause = clock_timespec(RETRY_NS);

        if (!locked &&
            (root == ROOT_DEAD || (root == ROOT_UNKNOWN && !changed_within(fd, GRACE_NS))))
            return false;
        if (root == ROOT_ALIVE || last_try)
            return true;
        nanosleep(&pause, NULL);
    }
}

bool recovery_build_is_live(int fd)
{
    struct birthplace place = read_birthplace(fd);

    return is_live(fd, &place, 0);
}

static void finish(const char *journal, int fd, enum finish_occasion occasion,
                   const struct recovery_listener *listener)
{
    struct finish_request request = {
        .journal = journal,
        .fd = fd,
        .environment = environ,
        .occasion = occasion,
    };
    struct finish_result result;

    finish_trace(&request, &result);
    if (result.outcome == FINISH_WRITTEN)
        listener->report(listener->context, RECOVERY_WRITTEN, journal, result.trace_path.data);
    else if (result.outcome == FINISH_FAILED)
        listener->report(listener->context, RECOVERY_FAILED, journal, result.err.message);
    finish_result_free(&result);
}

/* Whether its trace can be written without replacing one, or taking a running build's place. */
static bool can_go_beside(const struct birthplace *place, const char *running_output)
{
    return !*place->replaced ||
           finish_output_is_taken(place->replaced, place->start_time_ns, false) ||
           (access(place->replaced, F_OK) != 0 && strcmp(place->replaced, running_output) != 0);
}

static void recover_journal(const char *journal, int64_t deadline_ns, const char *running_output,
                            const struct recovery_listener *listener)
{
    int fd = open(journal, O_RDWR | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct error err = {""};
    struct stat info;
    int open_errno = errno;

    /* A journal says where its trace is to be written, which only its owner may decide. */
    if ((fd < 0 ? lstat(journal, &info) : fstat(fd, &info)) == 0 && info.st_uid != geteuid()) {
        listener->report(listener->context, RECOVERY_FOREIGN, journal, NULL);
    } else if (fd < 0 || fstat(fd, &info) != 0) {
        errno = open_errno;
        if (errno != ENOENT)
            error_from_errno(&err, "cannot open the journal '%s'", journal);
    } else if (!S_ISREG(info.st_mode)) {
        error_set(&err, "the journal '%s' is not a regular file", journal);
    } else {
        struct birthplace place = read_birthplace(fd);

        if ((running_output && changed_within(fd, LEFT_OVER_AFTER_NS)) ||
            is_live(fd, &place, deadline_ns))
            listener->report(listener->context, RECOVERY_LIVE, journal,
                             *place.replaced ? place.replaced : NULL);
        else if (place.moved)
            finish(journal, fd, FINISH_ELSEWHERE, listener);
        else if (!running_output)
            finish(journal, fd, FINISH_LATER, listener);
        else if (can_go_beside(&place, running_output))
            finish(journal, fd, FINISH_BESIDE_BUILD, listener);
    }
    if (*err.message)
        listener->report(listener->context, RECOVERY_FAILED, journal, err.message);
    if (fd >= 0)
        close(fd);
}

static int is_journal(const struct dirent *entry)
{
    return path_has_suffix(entry->d_name, JOURNAL_SUFFIX);
}

bool recovery_run_beside_build(const char *folder, const char *output,
                               const struct recovery_listener *listener, struct error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_journal, alphasort);
    int64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + GRACE_NS;

    if (count < 0)
        return error_from_errno(err, "cannot read the folder '%s'", folder);
    for (int i = 0; i < count; i++) {
        char *journal = path_join(folder, entries[i]->d_name);

        recover_journal(journal, deadline_ns, output, listener);
        free(journal);
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool recovery_run(const char *folder, const struct recovery_listener *listener, struct error *err)
{
    return recovery_run_beside_build(folder, NULL, listener, err);
}

void recovery_run_everywhere(const struct recovery_listener *listener)
{
    char folder[PATH_MAX];
    struct error err;

    for (enum folder_choice choice = 0; choice < FOLDER_CHOICES; choice++)
        if (folder_is_in_use(choice, folder) && !recovery_run(folder, listener, &err) &&
            errno != ENOENT)
            listener->report(listener->context, RECOVERY_FAILED, folder, err.message);
}
