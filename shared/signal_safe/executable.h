/* executable: finds the file that an exec would run, and tells whether the probe can load in it. */
#pragma once

#include "shared/base/common.h"

enum executable_kind {
    EXECUTABLE_MISSING, /* so the exec will fail */
    EXECUTABLE_UNKNOWN, /* unreadable, or in some other format */
    EXECUTABLE_GLIBC,
    EXECUTABLE_MUSL,
    EXECUTABLE_LOADER, /* ld.so, run as a program */
    EXECUTABLE_STATIC,
    EXECUTABLE_PRIVILEGED, /* set-user-ID or set-group-ID: its loader ignores LD_PRELOAD */
    EXECUTABLE_I386,
    EXECUTABLE_FOREIGN, /* for another processor or libc, or an emulator of such programs */
};

struct executable {
    enum executable_kind kind; /* for a script, that of its interpreter */
    char asan_runtime[48];     /* its first library, if that is ASan's; else empty */
    bool has_sanitizer;        /* its first library is the runtime of one */
    bool is_go;                /* it may load libc, but starts, reaps and exits without it */
    const char *path;          /* as it was given */
};

/* An empty `path` stands for `dir_fd` itself. */
void executable_inspect(int dir_fd, const char *path, struct executable *executable);
/* Looks for `name` as execvp does, given the value of PATH or NULL. Returns `name` itself if it
 * has a slash or is not found, else `storage`. */
const char *executable_search(const char *name, const char *search_path, char *storage,
                              size_t size);
bool executable_can_preload(const struct executable *executable);
/* Whether a probe in it would learn of its children and of its end. */
bool executable_can_report(const struct executable *executable);
