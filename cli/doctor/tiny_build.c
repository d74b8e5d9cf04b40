#include "cli/doctor/tiny_build.h"

#include "cli/doctor/scratch.h"
#include "shared/base/clock.h"
#include "shared/base/memory.h"
#include "shared/base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SPINS_PER_LOOK = 100000
};

static bool run_step(const char *name, struct error *err)
{
    const char *self = program_invocation_name;
    char *path = mem_printf("%.*s%s", (int)(path_base(self) - self), self, name);
    char argument[] = TINY_ARGUMENT;
    int status = 0;
    pid_t step;

    errno = posix_spawn(&step, path, NULL, NULL, (char *[]){path, argument, NULL}, environ);

    bool ran = (errno == 0 && waitpid(step, &status, 0) == step) ||
               error_from_errno(err, "cannot run '%s'", path);
    free(path);
    /* A step that exits with a failure has said why. */
    if (ran && WIFSIGNALED(status))
        error_format(err, "a step crashed (%s)", strsignal(WTERMSIG(status)));
    return ran && status == 0;
}

static bool play_root(struct error *err)
{
    return run_step(TINY_WRITER, err) && run_step(TINY_READER, err);
}

static bool play_writer(struct error *err)
{
    char *contents = mem_alloc(TINY_FILE_BYTES, 1);
    bool written = scratch_write(".", "draft", contents, TINY_FILE_BYTES, err);

    for (int64_t used_ns = 0; used_ns >= 0 && used_ns < TINY_CPU_US * NS_PER_US;) {
        for (volatile int spin = 0; spin < SPINS_PER_LOOK; spin++)
            continue;
        used_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    free(contents);
    return written &&
           (rename("draft", TINY_FILE) == 0 || error_from_errno(err, "cannot rename a file"));
}

static bool play_reader(struct error *err)
{
    int fd = open(TINY_FILE, O_RDONLY | O_CLOEXEC);

    return (fd >= 0 && close(fd) == 0) || error_from_errno(err, "cannot read what a step wrote");
}

static const struct role {
    const char *name;
    bool (*play)(struct error *err);
} roles[] = {{TINY_ROOT, play_root}, {TINY_WRITER, play_writer}, {TINY_READER, play_reader}};

static const struct role *own_role(void)
{
    for (size_t i = 0; i < ARRAY_LEN(roles); i++)
        if (strcmp(program_invocation_short_name, roles[i].name) == 0)
            return &roles[i];
    return NULL;
}

bool tiny_build_install(const char *folder, const char *program, struct error *err)
{
    bool linked = true;

    for (size_t i = 0; linked && i < ARRAY_LEN(roles); i++) {
        char *link = mem_printf("%s/%s", folder, roles[i].name);

        linked = symlink(program, link) == 0 || error_from_errno(err, "cannot make '%s'", link);
        free(link);
    }
    return linked;
}

bool tiny_build_is_caller(void)
{
    return own_role();
}

void tiny_build_play(struct error *err)
{
    const struct role *role = own_role();

    /* Not exit: a sanitizer would look for leaks in a process that no trace can account for. */
    if (role && role->play(err))
        _exit(EXIT_SUCCESS);
}
