#include "cli/support/install.h"

#include "shared/base/hash.h"
#include "shared/base/memory.h"
#include "shared/base/path.h"
#include "shared/session/folder.h"
#include "shared/signal_safe/child_env.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

bool install_path_is_plain(const char *path)
{
    return !strpbrk(path, " :$");
}

bool install_find_program(char path[PATH_MAX], struct error *err)
{
    /* Without /proc. Unlike argv[0], this has the folder of a program that was found in PATH. */
    const char *executed = (const char *)getauxval(AT_EXECFN);

    return realpath("/proc/self/exe", path) || (executed && realpath(executed, path)) ||
           error_from_errno(err, "cannot find where proctrace is installed");
}

bool install_find_libraries(char folder[PATH_MAX], struct error *err)
{
    char program[PATH_MAX], probe[PATH_MAX + 64];

    if (!install_find_program(program, err))
        return false;

    int length = (int)(path_base(program) - program);
    snprintf(probe, sizeof probe, "%.*s../lib/" PROBE_FILE_NAME, length, program);
    if (!realpath(probe, folder))
        return error_from_errno(err, "cannot find the library '%s'", probe);
    folder[path_base(folder) - folder - 1] = '\0';
    return true;
}

static bool link_in(enum folder_choice choice, const char *target, char link[PATH_MAX],
                    struct error *err)
{
    char found[PATH_MAX];

    if (!folder_path(choice, link) || !install_path_is_plain(link) ||
        !folder_prepare(choice, link, err))
        return false;

    size_t length = strlen(link);
    snprintf(link + length, PATH_MAX - length, "/lib-%016" PRIx64, hash_text(target));
    return (symlink(target, link) == 0 || errno == EEXIST) && realpath(link, found) &&
           strcmp(found, target) == 0;
}

bool install_find_probe(char path[PATH_MAX], struct error *err)
{
    char folder[PATH_MAX], link[PATH_MAX];
    const char *plain = folder;

    if (!install_find_libraries(folder, err))
        return false;
    for (int choice = 0; !install_path_is_plain(plain) && choice < FOLDER_CHOICES; choice++)
        if (link_in((enum folder_choice)choice, folder, link, err))
            plain = link;
    if (!install_path_is_plain(plain) ||
        snprintf(path, PATH_MAX, "%s/" PROBE_FILE_NAME, plain) >= PATH_MAX)
        return error_set(err, "LD_PRELOAD cannot hold the path '%s', and no link to it can be made",
                         folder);
    err->message[0] = '\0';
    return true;
}

char *install_preload_list(const char *probe)
{
    const char *old = getenv("LD_PRELOAD");
    char *copy = mem_strdup(old ? old : "");
    struct buffer list = {0};

    for (char *rest = copy, *item; (item = strsep(&rest, ": "));)
        if (*item && strcmp(path_base(item), PROBE_FILE_NAME) != 0)
            buffer_printf(&list, "%s:", item);
    buffer_add(&list, probe);
    free(copy);
    return list.data;
}

void *install_load(const struct private_library *library, struct error *err)
{
    char folder[PATH_MAX];

    if (!install_find_libraries(folder, err))
        return NULL;

    char *path = mem_printf("%s/proctrace/%s", folder, library->file);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *function = handle ? dlsym(handle, library->function) : NULL;

    if (!function && access(path, F_OK) != 0)
        error_format(err,
                     "cannot %s, as proctrace was built without %s: install %s (or run "
                     "scripts/setup), then run make",
                     library->purpose, library->dependency, library->packages);
    else if (!function)
        error_format(err, "cannot %s (is %s installed?): %s", library->purpose, library->dependency,
                     dlerror());
    free(path);
    return function;
}
