#include "cli/live/terminal.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The other screen, no cursor, and no wrapping of long lines. */
#define ENTER "\x1b[?1049h\x1b[?25l\x1b[?7l"
#define LEAVE "\x1b[?7h\x1b[?25h\x1b[?1049l"
#define HOME "\x1b[H"
#define CLEAR_LINE "\x1b[2K"
#define CLEAR_REST "\x1b[J"

enum {
    USUAL_ROWS = 24,
};

static void put_now(const char *text)
{
    fputs(text, stdout);
    fflush(stdout);
}

static void enter(struct terminal *terminal)
{
    terminal->has_keyboard =
        tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &terminal->modes) == 0;
    if (terminal->has_keyboard) {
        struct termios keys = terminal->modes;

        keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        keys.c_cc[VMIN] = 1;
        tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    }
    put_now(ENTER);
}

static void leave(const struct terminal *terminal)
{
    put_now(LEAVE);
    if (terminal->has_keyboard)
        tcsetattr(STDIN_FILENO, TCSANOW, &terminal->modes);
}

void terminal_open(struct terminal *terminal)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};
    sigset_t signals;

    sigemptyset(&signals);
    for (size_t i = 0; i < ARRAY_LEN(handled); i++)
        sigaddset(&signals, handled[i]);
    *terminal = (struct terminal){.signal_fd = signalfd(-1, &signals, SFD_CLOEXEC)};
    sigprocmask(SIG_BLOCK, terminal->signal_fd >= 0 ? &signals : NULL, &terminal->mask);
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    enter(terminal);
}

void terminal_draw(const char *text)
{
    struct winsize size;
    int rows =
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 1 ? size.ws_row : USUAL_ROWS;

    fputs(HOME, stdout);
    for (; *text && rows > 1; rows--) {
        size_t length = strcspn(text, "\n");

        printf(CLEAR_LINE "%.*s\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
    put_now(*text ? CLEAR_REST "(more below; --once prints all)" : CLEAR_REST);
}

static bool take_signal(struct terminal *terminal)
{
    struct signalfd_siginfo signal;

    if (read(terminal->signal_fd, &signal, sizeof signal) != sizeof signal ||
        signal.ssi_signo == SIGWINCH)
        return true;
    if (signal.ssi_signo != SIGTSTP) {
        terminal->ending_signal = (int)signal.ssi_signo;
        return false;
    }
    leave(terminal);
    raise(SIGSTOP);
    enter(terminal);
    return true;
}

bool terminal_wait(struct terminal *terminal, int milliseconds)
{
    struct pollfd sources[] = {{terminal->signal_fd, POLLIN, 0},
                               {terminal->has_keyboard ? STDIN_FILENO : -1, POLLIN, 0}};
    char key;

    if (poll(sources, ARRAY_LEN(sources), milliseconds) <= 0)
        return true;
    return sources[0].revents ? take_signal(terminal)
                              : read(STDIN_FILENO, &key, 1) == 1 && key != 'q';
}

void terminal_close(struct terminal *terminal)
{
    leave(terminal);
    if (terminal->signal_fd >= 0)
        close(terminal->signal_fd);
    sigprocmask(SIG_SETMASK, &terminal->mask, NULL);
    if (terminal->ending_signal)
        raise(terminal->ending_signal);
}
