/* usage: open_loop FILE COUNT. Prints the nanoseconds that one open and close of FILE takes. */
#include "shared/base/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    long count = strtol(argv[2], NULL, 10);
    int64_t start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (long i = 0; i < count; i++)
        if (close(open(argv[1], O_RDONLY)) != 0)
            return 1;
    printf("%f\n", (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / (double)count);
    return 0;
}
