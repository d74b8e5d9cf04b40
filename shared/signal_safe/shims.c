#include "shared/signal_safe/shims.h"

#include "shared/signal_safe/chars.h"

#include <string.h>

static bool is_shims_folder(const char *start, const char *end)
{
    while (end > start && end[-1] != '/')
        end--;
    return chars_after(end, SHIMS_FOLDER);
}

bool shims_hold(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash && is_shims_folder(path, slash);
}

void shims_leave_path(char *const *environment)
{
    char *list = (char *)chars_find_variable(environment, "PATH=");

    /* The folder was put before others, so it is never the last. */
    for (char *colon; list && (colon = strchr(list, ':'));) {
        size_t length = (size_t)(colon + 1 - list);

        if (is_shims_folder(list, colon)) {
            size_t rest = strlen(colon + 1);

            memmove(list, colon + 1, rest);
            memset(list + rest, 0, length);
        } else {
            list += length;
        }
    }
}
