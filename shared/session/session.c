#include "shared/session/session.h"

#include "shared/session/ci.h"
#include "shared/session/folder.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/measure.h"
#include "shared/signal_safe/sys.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_NAME_ATTEMPTS = 1000,
    MAX_JOURNAL_PATH = TICKET_MAX_SIZE - 200, /* the rest of a ticket is numbers */
};

/* As 20260301T081959Z. gmtime would fix the host program's time zone before its main could. */
static void format_utc_time(char *text, size_t size)
{
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int64_t seconds = sys_clock_ns(CLOCK_REALTIME) / NS_PER_S;
    int day = (int)(seconds / 86400), second = (int)(seconds % 86400), year = 1970, month = 0;

    for (;;) {
        bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        int length = month_days[month] + (month == 1 && leap);

        if (day < length)
            break;
        day -= length;
        month = (month + 1) % 12;
        year += month == 0;
    }
    snprintf(text, size, "%04d%02d%02dT%02d%02d%02dZ", year, month + 1, day + 1, second / 3600,
             second / 60 % 60, second % 60);
}

static void format_name(char *name, size_t size, const char *tool)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+.-";
    char now[80];

    format_utc_time(now, sizeof now);
    snprintf(name, size, "%.40s-%s-%d", *tool ? tool : "build", now, sys_getpid());
    for (char *next = name; *next; next++)
        if (!strchr(plain, *next) || (next == name && (*next == '.' || *next == '-')))
            *next = '_';
}

static bool create_in(struct session *session, const char *folder, struct error *err)
{
    char name[160], number[16] = "";

    /* An empty file would still fit. */
    if (folder_disk_is_full(folder))
        return error_set(err, "cannot make a journal in '%s': its disk is full", folder);
    format_name(name, sizeof name, session->settings.tool);
    /* Containers that share a folder have the same pids. */
    for (int attempt = 1; attempt <= MAX_NAME_ATTEMPTS; attempt++) {
        if (snprintf(session->journal, sizeof session->journal, "%s/%s%s" JOURNAL_SUFFIX, folder,
                     name, number) > MAX_JOURNAL_PATH) {
            errno = ENAMETOOLONG;
            break;
        }
        session->fd =
            open(session->journal, O_RDWR | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (session->fd >= 0) {
            fchmod(session->fd, 0600); /* whatever the umask */
            return true;
        }
        if (errno != EEXIST)
            break;
        snprintf(number, sizeof number, "-%d", attempt);
    }
    return error_from_errno(err, "cannot make a journal in '%s'", folder);
}

bool session_create(struct session *session, const struct session_settings *settings,
                    struct error *err)
{
    char folder[PATH_MAX];

    session->settings = *settings;
    session->start_time_ns = sys_clock_ns(CLOCK_REALTIME);
    session->folder_problem.message[0] = '\0';
    for (enum folder_choice choice = 0; choice < FOLDER_CHOICES; choice++) {
        if (!folder_path(choice, folder))
            continue;
        session->in_own_folder = choice != FOLDER_NAMED;
        if (folder_prepare(choice, folder, err) && create_in(session, folder, err))
            return true;
        if (choice == FOLDER_NAMED)
            session->folder_problem = *err;
    }
    return false;
}

struct record_origin session_origin(void)
{
    uint32_t pid_space = measure_pid_space(MEASURE_SELF);

    return (struct record_origin){{sys_getpid(), pid_space}, {(int32_t)SYS(getppid), pid_space}};
}

void session_boot_id(char *text, size_t size)
{
    sys_read_file(AT_FDCWD, "/proc/sys/kernel/random/boot_id", text, size);
}

static void add_masked_text(struct draft *draft, const char *text, size_t length)
{
    size_t start = draft->size;

    draft_add(draft, text, length);
    draft_add_text(draft, "");
    draft_mask(draft, start, environ);
}

static void add_ci_item(void *draft, const char *key, const char *value, size_t length)
{
    draft_add_text(draft, key);
    add_masked_text(draft, value, length);
}

static int write_begin(const struct session *session, const struct record_origin *origin)
{
    const struct session_settings *settings = &session->settings;
    struct record_begin body = {
        .version = JOURNAL_VERSION,
        .placement = (uint16_t)settings->placement,
        .prune = session->in_own_folder,
        .interval_ns = settings->interval_ns,
        .boot_ns = sys_clock_ns(CLOCK_BOOTTIME),
        .self = measure_usage(RUSAGE_SELF),
        .children = measure_usage(RUSAGE_CHILDREN),
        .records_files = settings->ticket_flags & TICKET_FILES ? RECORDS_EVERY_READ : 0,
        .wants_stacks = ticket_wants_stacks(&settings->profile),
        .keep = settings->keep,
        .detail_limit_bytes = settings->detail_limit_bytes,
    };
    char boot_id[48];
    struct draft draft;

    draft_begin(&draft, RECORD_BEGIN, origin, &body, sizeof body);
    session_boot_id(boot_id, sizeof boot_id);
    draft_add_text(&draft, settings->tool);
    draft_add_text(&draft, settings->output);
    add_masked_text(&draft, settings->metadata,
                    settings->metadata ? strlen(settings->metadata) : 0);
    draft_add_text(&draft, boot_id);
    draft_add_text(&draft, session->journal);
    ci_visit_metadata(add_ci_item, &draft);
    return draft_send(&draft, session->fd);
}

struct ticket session_ticket(const struct session *session, struct record_process root)
{
    return (struct ticket){
        .root_pid = root.pid,
        .root_pid_space = root.pid_space,
        .root_session = (int32_t)SYS(getsid, 0),
        .flags = session->settings.ticket_flags,
        .interval_ns = session->settings.interval_ns,
        .start_time_ns = session->start_time_ns,
        .profile = session->settings.profile,
        .detail_limit_bytes = session->settings.detail_limit_bytes,
        .journal = session->journal,
    };
}

bool session_begin(const struct session *session, char ticket[TICKET_MAX_SIZE], struct error *err)
{
    struct record_origin origin = session_origin();
    int result = write_begin(session, &origin);

    if (result != 0) {
        errno = -result;
        return error_from_errno(err, "cannot write the journal '%s'", session->journal);
    }
    if (*session->folder_problem.message)
        session_warn(session->fd, session->folder_problem.message);

    struct ticket fields = session_ticket(session, origin.self);
    return ticket_format(&fields, ticket) ||
           error_set(err, "the path of the journal '%s' is too long", session->journal);
}

void session_abandon(const struct session *session)
{
    unlink(session->journal);
}

void session_record(int journal_fd, enum record_type type, const void *body, size_t size)
{
    struct record_origin origin = session_origin();
    struct draft draft;

    draft_begin(&draft, type, &origin, body, size);
    draft_send(&draft, journal_fd);
}

void session_note(int journal_fd, enum record_type type, const char *text)
{
    struct record_origin origin = session_origin();
    struct draft draft;

    draft_begin(&draft, type, &origin, NULL, 0);
    draft_add_text(&draft, text);
    draft_send(&draft, journal_fd);
}

void session_warn(int journal_fd, const char *text)
{
    session_note(journal_fd, RECORD_WARNING, text);
}
