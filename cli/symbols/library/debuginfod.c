#include "cli/symbols/library/debuginfod.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef void *begin_function(void);
typedef void end_function(void *client);
/* A size of 0 says that the id is in hex. */
typedef int find_function(void *client, const char *build_id, int size, char **path);

/* The client is loaded only now, since it brings libcurl and all that it needs. */
char *debuginfod_fetch(const char *kind, const char *build_id)
{
    void *library = dlopen(DEBUGINFOD_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    char name[64], *path = NULL;

    if (!library || build_id[strspn(build_id, "0123456789abcdef")])
        return NULL;
    snprintf(name, sizeof name, "debuginfod_find_%s", kind);

    begin_function *begin = (begin_function *)dlsym(library, "debuginfod_begin");
    end_function *end = (end_function *)dlsym(library, "debuginfod_end");
    find_function *find = (find_function *)dlsym(library, name);
    void *client = begin && end && find ? begin() : NULL;
    if (!client)
        return NULL;

    int fd = find(client, build_id, 0, &path);
    end(client);
    if (fd < 0)
        return NULL;
    close(fd);
    return path;
}
