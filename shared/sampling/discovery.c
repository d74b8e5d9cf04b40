#include "shared/sampling/discovery.h"

#include "shared/proc/process.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/sys.h"

#include <string.h>

enum {
    /* Past this many new pids, listing /proc is the cheaper way. */
    MAX_TRIED_PIDS = 8192,
    /* A pid is given out a moment before its process can be seen, so the newest are tried again. */
    RETRIED_PIDS = 64,
};

/* Both files end with the number. */
static int32_t read_last_pid(int fd)
{
    char text[128];

    sys_read_text(fd, text, sizeof text, 0);

    const char *blank = strrchr(text, ' '), *number = blank ? blank : text;
    return (int32_t)chars_take_number(&number);
}

void discovery_open(struct discovery *discovery, int proc_fd, int32_t first_pid)
{
    /* Containers often fake loadavg, but not every kernel has the other. */
    int fd = sys_open(proc_fd, "sys/kernel/ns_last_pid", O_RDONLY);

    *discovery = (struct discovery){
        .proc_fd = proc_fd,
        .last_pid_fd = fd >= 0 ? fd : sys_open(proc_fd, "loadavg", O_RDONLY),
        .marks = {first_pid, first_pid},
        .quick_marks = {first_pid, first_pid},
    };
}

void discovery_close(struct discovery *discovery)
{
    SYS(close, discovery->last_pid_fd);
}

/* Threads take pids too, and /proc answers for them. */
static bool leads_a_process(int32_t pid)
{
    return SYS(tgkill, pid, pid, 0) != -ESRCH;
}

struct wrapped_listing {
    void (*visit)(void *context, int32_t pid);
    void *context;
    int32_t after, up_to;
};

static void visit_in_range(void *context, int32_t pid)
{
    const struct wrapped_listing *listing = context;

    if (pid > listing->after && pid <= listing->up_to)
        listing->visit(listing->context, pid);
}

static void advance(int32_t marks[2], int32_t last)
{
    marks[1] = marks[0];
    marks[0] = last;
}

void discovery_run(struct discovery *discovery, bool is_quick,
                   void (*visit)(void *context, int32_t pid), void *context)
{
    int32_t last = read_last_pid(discovery->last_pid_fd);
    const int32_t *marks = is_quick ? discovery->quick_marks : discovery->marks;
    int32_t after = MAX_OF(marks[1], marks[0] - RETRIED_PIDS);

    after = MIN_OF(after, marks[0]);
    if (last >= marks[0] && last - after <= MAX_TRIED_PIDS) {
        for (int32_t pid = after + 1; pid <= last; pid++)
            if (leads_a_process(pid))
                visit(context, pid);
    } else {
        /* If pids have wrapped round, the high ones are the older. */
        struct wrapped_listing high = {visit, context, after, INT32_MAX};
        struct wrapped_listing low = {visit, context, 0, last > 0 ? MIN_OF(last, after) : after};

        process_list(discovery->proc_fd, ".", visit_in_range, &high);
        if (last < marks[0])
            process_list(discovery->proc_fd, ".", visit_in_range, &low);
    }
    if (last > 0)
        advance(discovery->quick_marks, last);
    if (last > 0 && !is_quick)
        advance(discovery->marks, last);
}
