#include "cli/launcher/witness.h"

#include "cli/launcher/descriptors.h"
#include "shared/signal_safe/sys.h"

#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ANSWER_LIMIT_MS = 2000,
    ALL_ENDINGS = 0, /* in place of a signal */
};

/* `pkill proctrace` must reach the launcher alone, or it would look like a signal to the group. */
static void take_another_name(void)
{
    static const char name[] = "signal-witness";
    char *arguments = program_invocation_name, chunk[4096];
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    size_t size = 0;

    prctl(PR_SET_NAME, name);
    for (ssize_t length; (length = read(fd, chunk, sizeof chunk)) > 0;)
        size += (size_t)length;
    /* Under an explicit ld.so, the command line does not start at our first argument. */
    if (size < sizeof name || pread(fd, chunk, sizeof chunk - 1, 0) <= 0 ||
        strncmp(chunk, arguments, sizeof chunk - 1) != 0)
        return;
    memset(arguments, 0, size);
    memcpy(arguments, name, sizeof name);
}

static bool take_endings(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    bool got = false;

    for (size_t i = 0; i < ARRAY_LEN(endings); i++)
        got |= sys_take_signal(endings[i]);
    return got;
}

_Noreturn static void answer_questions(int socket)
{
    unsigned char signal;

    take_another_name();
    descriptors_close_others(&socket, 1);
    while (read(socket, &signal, 1) == 1) {
        unsigned char got = signal == ALL_ENDINGS ? take_endings() : sys_take_signal(signal);

        if (write(socket, &got, 1) != 1)
            break;
    }
    for (;;)
        SYS(exit_group, 0);
}

void witness_start(struct witness *witness)
{
    int sockets[2];

    *witness = (struct witness){-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return;
    witness->pid = fork();
    if (witness->pid == 0)
        answer_questions(sockets[1]);
    close(sockets[1]);
    witness->socket = sockets[0];
}

bool witness_got(const struct witness *witness, int signal)
{
    struct pollfd answer = {.fd = witness->socket, .events = POLLIN};
    unsigned char byte = (unsigned char)signal;

    return witness->pid > 0 && send(witness->socket, &byte, 1, MSG_NOSIGNAL) == 1 &&
           poll(&answer, 1, ANSWER_LIMIT_MS) == 1 && read(witness->socket, &byte, 1) == 1 && byte;
}

void witness_forget(const struct witness *witness)
{
    witness_got(witness, ALL_ENDINGS);
}

void witness_dismiss(const struct witness *witness)
{
    shutdown(witness->socket, SHUT_WR);
}

void witness_stop(const struct witness *witness)
{
    /* As pid 1 we may have reaped it already. */
    if (witness->pid > 0 && waitpid(witness->pid, NULL, WNOHANG) == 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    close(witness->socket);
}
