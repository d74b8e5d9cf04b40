/* greet [COMMAND...]: prints a line, then runs the command. It is built for many runtimes. */
#include "tests/e2e/programs/require.h"

#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

#ifdef OWN_ASAN_OPTIONS
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "exitcode=42";
}
#endif

#ifdef OLD_SPAWN
__asm__(".symver posix_spawn, posix_spawn@GLIBC_2.2.5");
#endif

int main(int argc, char **argv)
{
    int status = 0;
    pid_t child;

    REQUIRE(puts("hello") >= 0 && fflush(stdout) == 0);
#ifdef OVERFLOW
    volatile char *volatile bytes = malloc(1);
    bytes[argc] = 0;
#endif
    if (argc > 1) {
        int error = posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environ);

        printf("spawn: %d\n", error);
        REQUIRE(error || waitpid(child, &status, 0) == child);
    }
    return WEXITSTATUS(status);
}
