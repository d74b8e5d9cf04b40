/* Spawns /bin/true COUNT times, one after another: the worst case for a cost per process. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char path[] = "/bin/true";
    char *const arguments[] = {path, NULL};

    if (argc != 2)
        return 2;
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        pid_t child;
        int status;

        if (posix_spawn(&child, path, NULL, NULL, arguments, environ) != 0 ||
            waitpid(child, &status, 0) != child || status != 0)
            return 1;
    }
    return 0;
}
