/* by_execve: another preload, whose execvp ends in the public execve. It takes only paths. */
#include <unistd.h>

int execvp(const char *file, char *const argv[])
{
    return execve(file, argv, environ);
}
