/* early: another preload. It calls wrapped functions before the probe's constructor has run, and
 * has a wrapper of its own. */
#include "tests/e2e/programs/require.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>

__attribute__((constructor)) static void call_early(void)
{
    REQUIRE(kill(getpid(), 0) == 0 && waitpid(getpid(), NULL, WNOHANG) == -1);
}

void *__libc_malloc(size_t size);

/* Like an allocator that makes system calls under its lock, this must not be re-entered. */
void *malloc(size_t size)
{
    static _Thread_local volatile int locked __attribute__((tls_model("initial-exec")));

    REQUIRE(locked++ == 0 && syscall(SYS_getpid) > 0);
    locked--;
    return __libc_malloc(size);
}

int execvp(const char *file, char *const argv[])
{
    __typeof__(&execvp) next;

    *(void **)&next = dlsym(RTLD_NEXT, "execvp");
    dprintf(STDOUT_FILENO, "execvp %s\n", file);
    return next(file, argv);
}
