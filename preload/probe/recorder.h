/* recorder: turns what happens in this process into journal records.
 * Call it only while probe_is_recording(). Nothing here touches errno. */
#pragma once

#include "shared/signal_safe/draft.h"

#include <sys/resource.h>

/* A program that is being started. */
struct command_line {
    const char *path;
    char *const *argv;
    char *const *environment;
    bool silent; /* it is not expected to report itself */
};

/* The calling process, even in a child that the probe never saw being made. */
struct record_origin recorder_origin(void);
void recorder_begin(struct draft *draft, enum record_type type, const void *body, size_t size);
int recorder_send(struct draft *draft);

/* `argv` is NULL where libc does not give it to constructors. Returns 0 or -errno. */
int recorder_note_start(const char *path, char *const *argv);
/* In the child, which takes over the probe's state. */
void recorder_note_fork(struct record_process parent, int64_t begun_ns);
/* `command` is NULL for a child made by clone. */
void recorder_note_spawn(int32_t child, int64_t begun_ns, const struct command_line *command);
void recorder_note_exec(const struct command_line *command);
void recorder_note_exec_failed(void);
/* `status` is as from wait, or -1. */
void recorder_note_exit(int status, bool doubtful);
void recorder_note_wait(int32_t child, int status, int options, const struct rusage *rusage);
void recorder_note_shell(uint64_t token, int64_t begun_ns, const char *command);
/* `before` is the usage of this process's children at `begun_ns`. */
void recorder_note_shell_end(uint64_t token, int status, int64_t begun_ns,
                             const struct record_usage *before);
void recorder_note_victim(int32_t pid);
void recorder_note_stop_request(int signal);
void recorder_note_confined(void);
