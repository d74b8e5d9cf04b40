#include "cli/input/listing.h"

#include "shared/base/path.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static int compare_ages(const void *left, const void *right)
{
    const struct listed_trace *a = left, *b = right;
    int order = COMPARE(b->modified_ns, a->modified_ns);

    return order != 0 ? order : strcmp(b->path, a->path);
}

bool listing_add_folder(struct listing *listing, const char *folder, struct error *err)
{
    DIR *entries = opendir(folder);
    const char *slash = path_has_suffix(folder, "/") ? "" : "/";
    struct stat info;

    if (!entries)
        return error_from_errno(err, "cannot read the folder '%s'", folder);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;

        if (*name != '.' && (path_has_suffix(name, ".json") || path_has_suffix(name, ".json.gz")) &&
            fstatat(dirfd(entries), name, &info, 0) == 0 && S_ISREG(info.st_mode))
            *ARRAY_PUSH(&listing->traces) = (struct listed_trace){
                pool_printf(&listing->pool, "%s%s%s", folder, slash, name),
                MIN_OF(info.st_mtim.tv_sec, INT64_MAX / NS_PER_S - 1) * NS_PER_S +
                    info.st_mtim.tv_nsec};
    }
    closedir(entries);
    mem_sort(listing->traces.items, listing->traces.count, sizeof *listing->traces.items,
             compare_ages);
    return true;
}

void listing_free(struct listing *listing)
{
    free(listing->traces.items);
    pool_free(&listing->pool);
    *listing = (struct listing){0};
}
