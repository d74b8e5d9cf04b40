#include "shared/session/recovery.h"

#include "shared/base/clock.h"
#include "shared/base/path.h"
#include "shared/journal/lock.h"
#include "shared/journal/reader.h"
#include "shared/proc/process.h"
#include "shared/session/finish.h"
#include "shared/session/folder.h"
#include "shared/session/session.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* No lock is held between a journal's making and its first record, or across an exec of the root.
 */
#define UNLOCKED_GRACE_NS (2 * NS_PER_S)

static bool changed_just_now(const struct stat *info)
{
    int64_t modified_ns = info->st_mtim.tv_sec * NS_PER_S + info->st_mtim.tv_nsec;

    return llabs(clock_ns(CLOCK_REALTIME) - modified_ns) < UNLOCKED_GRACE_NS;
}

static bool process_has_lived_since(int32_t pid, int64_t boot_ns)
{
    int proc_fd = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct process_stat stat;
    bool alive = proc_fd >= 0 && process_stat_read(proc_fd, pid, &stat) &&
                 ((stat.state != 'Z' && stat.state != 'X') || stat.threads > 1) &&
                 stat.start_ticks <= boot_ns / (NS_PER_S / sysconf(_SC_CLK_TCK));

    if (proc_fd >= 0)
        close(proc_fd);
    return alive;
}

static bool root_is_alive(struct record *begin, const struct stat *info)
{
    const struct record_process *root = &begin->header.origin.self;
    struct record_begin body;
    char boot_id[48];

    record_read_body(begin, &body, sizeof body);
    for (int i = 0; i < 3; i++)
        record_take_text(begin);
    session_boot_id(boot_id, sizeof boot_id);
    /* Its pid means nothing on another machine or in another container. */
    if (!*boot_id || strcmp(boot_id, record_take_text(begin)) != 0 ||
        root->pid_space != session_origin().self.pid_space)
        return changed_just_now(info);
    return process_has_lived_since(root->pid, body.boot_ns);
}

static bool is_live(int fd, const struct stat *info)
{
    struct journal_reader reader;
    struct record first;

    if (journal_is_locked(fd, LOCK_OF_LAUNCHER) || journal_is_locked(fd, LOCK_OF_SAMPLER))
        return true;
    journal_reader_init(&reader, fd);

    bool live = journal_reader_next(&reader, &first) && first.header.type == RECORD_BEGIN
                    ? root_is_alive(&first, info)
                    : info->st_size == 0 && info->st_nlink > 0 && changed_just_now(info);
    journal_reader_free(&reader);
    return live;
}

static void finish(const char *journal, int fd, const struct recovery_listener *listener)
{
    struct finish_request request = {.journal = journal, .fd = fd, .environment = environ};
    struct buffer trace_path = {0};
    struct build build;
    struct error err;

    build_init(&build);

    enum finish_outcome outcome = finish_trace(&request, &build, &trace_path, &err);
    if (outcome == FINISH_WRITTEN)
        listener->report(listener->context, RECOVERY_WRITTEN, journal, trace_path.data);
    else if (outcome == FINISH_FAILED)
        listener->report(listener->context, RECOVERY_FAILED, journal, err.message);
    build_free(&build);
    buffer_free(&trace_path);
}

static void recover_journal(const char *journal, const struct recovery_listener *listener)
{
    int fd = open(journal, O_RDWR | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct error err = {""};
    struct stat info;

    if (fd < 0 || fstat(fd, &info) != 0) {
        if (errno != ENOENT)
            error_from_errno(&err, "cannot open the journal '%s'", journal);
    } else if (!S_ISREG(info.st_mode) || info.st_uid != geteuid()) {
        /* A journal says where its trace is to be written, which only its owner may decide. */
        error_set(&err, "the journal '%s' is not a file of this user's", journal);
    } else if (is_live(fd, &info)) {
        listener->report(listener->context, RECOVERY_LIVE, journal, NULL);
    } else {
        finish(journal, fd, listener);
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

bool recovery_run(const char *folder, const struct recovery_listener *listener, struct error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_journal, alphasort);

    if (count < 0)
        return error_from_errno(err, "cannot read the folder '%s'", folder);
    for (int i = 0; i < count; i++) {
        char *journal = mem_printf("%s%s%s", folder, path_has_suffix(folder, "/") ? "" : "/",
                                   entries[i]->d_name);

        recover_journal(journal, listener);
        free(journal);
        free(entries[i]);
    }
    free(entries);
    return true;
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
