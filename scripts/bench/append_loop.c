/* usage: append_loop FILE WRITERS RECORDS. Each writer appends records as the probe does. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int append(const char *path, long records)
{
    static const char record[200];

    for (; records > 0; records--) {
        int fd = open(path, O_WRONLY | O_APPEND);

        if (write(fd, record, sizeof record) != sizeof record || close(fd) != 0)
            return 1;
    }
    return 0;
}

int main(int argc, char **argv)
{
    int failed = argc != 4 || close(creat(argv[1], 0600)) != 0, status;

    for (long left = failed ? 0 : strtol(argv[2], NULL, 10); left > 0; left--)
        if (fork() == 0)
            _exit(append(argv[1], strtol(argv[3], NULL, 10)));
    while (wait(&status) > 0)
        failed |= status != 0;
    return failed;
}
