/* symbols: finds the functions that the probe stands in front of.
 *
 * dlsym cannot do this job: it takes the loader's lock, may allocate, and clears a pending dlerror,
 * none of which is allowed in a signal handler or after vfork; and calling it for every wrapper at
 * start-up would tax each process. This reads the loader's tables and changes nothing. */
#pragma once

#include "shared/base/common.h"

struct link_map;

typedef void (*any_function)(void);

/* The definition of `name` that the program would have got without the probe; NULL if none. */
#define NEXT(name) NEXT_AS(name, #name, NULL)
/* Likewise for `symbol` in `version` (NULL for the default), with the type of `like`. */
#define NEXT_AS(like, symbol, version)                               \
    __extension__({                                                  \
        static any_function cached;                                  \
        (__typeof__(&(like)))symbols_next(&cached, symbol, version); \
    })

/* Exports the wrapper probe_NAME for a function that an older libc lacks. Under a plain name, a
 * program that looks for it by dlsym or a weak symbol would find it there all the same. A version
 * that is not the default binds only callers that were linked with a glibc that has it. */
#define EXPORT_SINCE(name, version) __asm__(".symver probe_" #name ", " #name "@GLIBC_" version)

any_function symbols_next(any_function *cache, const char *name, const char *version);
/* Whether another library stands between the probe and libc's `name`. */
bool symbols_is_wrapped(const char *name);
/* The address of `name` in the program or any of its libraries; NULL if none. For start-up only,
 * as it also reads libraries that could be unloaded. */
const void *symbols_find(const char *name);
/* Likewise in the program alone, at any time. */
const void *symbols_find_in_program(const char *name);
/* The path that the probe was loaded by; NULL if unknown. */
const char *symbols_own_path(void);
/* Gives the path of each other library. For start-up only. */
void symbols_visit_libraries(void (*visit)(const char *path));
/* The head of the loader's list, which is the program; NULL if unknown. */
const struct link_map *symbols_first_object(void);
bool symbols_libc_is_glibc(void);
/* pthread_atfork, which is not in libc.so itself. Does nothing under musl. */
void symbols_at_fork(void (*before)(void), void (*in_child)(void));
