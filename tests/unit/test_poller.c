#include "shared/sampling/poller.h"
#include "shared/session/session.h"
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void *linger(void *unused)
{
    pause();
    return unused;
}

static bool shows_arguments(pid_t pid)
{
    char path[32], first;

    (void)snprintf(path, sizeof path, "/proc/%d/cmdline", pid);

    int fd = open(path, O_RDONLY);
    bool shows = read(fd, &first, 1) > 0;
    close(fd);
    return shows;
}

/* With its main thread gone, it has no arguments to read, just as in the middle of an exec. */
static pid_t start_without_arguments(void)
{
    pid_t child = fork();
    pthread_t thread;

    if (child == 0) {
        pthread_create(&thread, NULL, linger, NULL);
        syscall(SYS_exit, 0);
    }
    while (child > 0 && shows_arguments(child))
        sched_yield();
    return child;
}

TEST(a_root_that_could_not_be_sighted_is_looked_at_before_the_next_sample)
{
    struct ticket ticket = {.root_pid = start_without_arguments()};
    struct record_origin origin = session_origin();
    struct poll_totals totals;
    int journal_fd = open("/dev/null", O_WRONLY);

    CU_ASSERT_FATAL(ticket.root_pid > 0);

    struct poller *poller = poller_open(&ticket, &origin, journal_fd);
    poller_run(poller, &totals);
    CU_ASSERT(poller_next_ns(poller) != INT64_MAX);
    poller_close(poller);
    close(journal_fd);
    kill(ticket.root_pid, SIGKILL);
    waitpid(ticket.root_pid, NULL, 0);
}
