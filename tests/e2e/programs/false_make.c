/* Exports make's variables, but its list of children leads astray in a new way for each child.
 * usage: false_make VERSION */
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PID_OFFSET = 76,
};

const char *version_string;
void *children;
int not_parallel, rebuilding_makefiles, gmk_eval;

/* Its fields all point to `everywhere`. */
static void reap_child_listed_at(void *list, void *everywhere, int has_pid)
{
    static void *child[16];
    pid_t pid = fork();

    if (pid == 0)
        _exit(0);
    for (size_t i = 0; i < sizeof child / sizeof *child; i++)
        child[i] = everywhere ? everywhere : (void *)child;
    if (has_pid)
        memcpy((char *)child + PID_OFFSET, &pid, sizeof pid);
    children = list ? list : (void *)child;
    wait(NULL);
}

int main(int argc, char **argv)
{
    void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    version_string = argv[argc - 1];
    reap_child_listed_at(forbidden, NULL, 0);
    reap_child_listed_at(NULL, forbidden, 0);
    reap_child_listed_at(NULL, forbidden, 1);
    reap_child_listed_at(NULL, NULL, 0);
    return 0;
}
