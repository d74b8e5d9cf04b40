/* usage: execute FUNCTION PROGRAM ARGUMENT
 * Replaces itself with the program through that exec function, or hands it to a shell. */
#include "tests/e2e/programs/require.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);

    const char *function = argv[1];
    char **command = argv + 2;
    char line[4096];

    snprintf(line, sizeof line, "%s %s", command[0], command[1]);
    if (strcmp(function, "system") == 0)
        return WEXITSTATUS(system(line)); /* NOLINT(cert-env33-c): under test */
    if (strcmp(function, "popen") == 0)
        return WEXITSTATUS(pclose(popen(line, "r"))); /* NOLINT(cert-env33-c): under test */

    if (strcmp(function, "execl") == 0)
        execl(command[0], command[0], command[1], (char *)NULL);
    else if (strcmp(function, "execle") == 0)
        execle(command[0], command[0], command[1], (char *)NULL, environ);
    else if (strcmp(function, "execlp") == 0)
        execlp(command[0], command[0], command[1], (char *)NULL);
    else if (strcmp(function, "execv") == 0)
        execv(command[0], command);
    else if (strcmp(function, "execve") == 0)
        execve(command[0], command, environ);
    else if (strcmp(function, "execvp") == 0)
        execvp(command[0], command);
    else if (strcmp(function, "execvpe") == 0)
        execvpe(command[0], command, environ);
    else if (strcmp(function, "fexecve") == 0)
        fexecve(open(command[0], O_RDONLY | O_CLOEXEC), command, environ);
    else if (strcmp(function, "execveat") == 0)
        execveat(AT_FDCWD, command[0], command, environ, 0);
    printf("%m\n");
    return 1;
}
