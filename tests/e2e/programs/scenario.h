/* scenario: a test program that is a table of named functions, of which it runs one. */
#pragma once

#include "tests/e2e/programs/require.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

struct scenario {
    const char *name;
    void (*run)(void);
};

/* Prints a call's result and errno, for comparison between runs. EDOM means that it was kept. */
#define SHOW(call) (errno = EDOM, show_result(#call, (long)(call)))

static char *const ECHO[] = {(char *)"/bin/echo", (char *)"marker", NULL};

static inline void show_result(const char *call, long result)
{
    printf("%s = %ld, errno %d\n", call, result, errno);
    fflush(stdout);
}

static inline int status_of(pid_t child)
{
    int status = -1;

    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

static inline void run_echo(void)
{
    pid_t child = fork();

    if (child == 0)
        REQUIRE(execv(ECHO[0], ECHO) == 0);
    REQUIRE(status_of(child) == 0);
}

/* The table ends with an empty row. */
static inline int run_scenario(const struct scenario *table, const char *name)
{
    while (name && table->name && strcmp(table->name, name) != 0)
        table++;
    REQUIRE(name && table->name);
    table->run();
    return 0;
}
