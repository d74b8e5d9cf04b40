/* Says "ready", then prints the number of each SIGRTMIN or SIGTERM that it gets, until a
 * SIGRTMIN+1. Real-time signals queue, so one that came twice shows twice. */
#include "tests/e2e/programs/require.h"

#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t awaited;

    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGRTMIN);
    sigaddset(&awaited, SIGRTMIN + 1);
    REQUIRE(sigprocmask(SIG_BLOCK, &awaited, NULL) == 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (int number; (number = sigwaitinfo(&awaited, NULL)) != SIGRTMIN + 1;)
        printf("%d\n", number);
    return 0;
}
