/* launch: what every exec and posix_spawn goes through. It looks at the program, fits the
 * environment to it, and writes the record. */
#pragma once

#include <spawn.h>
#include <stdbool.h>
#include <unistd.h>

struct launch {
    int dir_fd; /* what `path` is relative to; the program itself if `path` is empty */
    const char *path;
    bool search; /* look for `path` in PATH */
    char *const *argv;
    char *const *environment;
    /* Makes the real call, with the environment to use, and returns its result. */
    int (*call)(const struct launch *launch, char *const *environment);
    int flags; /* for execveat */
    /* The rest is for posix_spawn, and `spawn` is NULL for an exec. */
    __typeof__(&posix_spawn) spawn;
    pid_t *child;
    bool gives_pidfd; /* `child` gets a descriptor in place of a pid */
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

/* Returns what `call` returned, with its errno. */
int launch_program(const struct launch *launch);
/* Call it before a fork, or else each child would have to look the function up. */
__typeof__(&execve) launch_real_execve(void);
