/* terminal: standard output as a whole screen that is drawn again and again. */
#pragma once

#include "shared/base/common.h"

#include <signal.h>
#include <termios.h>

struct terminal {
    struct termios modes; /* as they were */
    bool has_keyboard;
    sigset_t mask; /* likewise */
    int signal_fd;
    int ending_signal; /* or 0 */
};

void terminal_open(struct terminal *terminal);
/* Shows as many of the lines as fit. */
void terminal_draw(const char *text);
/* Returns when it is time to draw again; false if the user wants to leave. */
bool terminal_wait(struct terminal *terminal, int milliseconds);
/* Puts all back as it was. If a signal asked for that, the process then ends by it. */
void terminal_close(struct terminal *terminal);
