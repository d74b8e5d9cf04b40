#include "cli/input/runs.h"

#include "cli/input/listing.h"
#include "shared/base/path.h"
#include "shared/session/folder.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool has_traces(const char *folder)
{
    struct listing listing = {0};
    bool has_any =
        listing_add_folder(&listing, folder, &(struct error){0}) && listing.traces.count > 0;

    listing_free(&listing);
    return has_any;
}

static void add_subfolders(struct runs *runs, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, versionsort);

    for (int i = 0; i < count; i++) {
        char *path = path_join(folder, entries[i]->d_name);

        if (has_traces(path))
            *ARRAY_PUSH(&runs->paths) = pool_intern(&runs->pool, path);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
}

static bool add_contents(struct runs *runs, const char *folder, struct error *err)
{
    struct listing listing = {0};
    bool listed = listing_add_folder(&listing, folder, err);

    for (size_t i = listing.traces.count; i-- > 0;)
        *ARRAY_PUSH(&runs->paths) = pool_intern(&runs->pool, listing.traces.items[i].path);
    listing_free(&listing);
    add_subfolders(runs, folder);
    return listed;
}

bool runs_add_nested(struct runs *runs, const char *path)
{
    size_t before = runs->paths.count;

    if (!has_traces(path))
        add_subfolders(runs, path);
    return runs->paths.count > before;
}

bool runs_find(struct runs *runs, char *const *paths, size_t count, struct error *err)
{
    char folder[PATH_MAX];

    if (count == 1 && path_is_folder(*paths))
        return add_contents(runs, *paths, err) &&
               (runs->paths.count > 0 || error_set(err, "no trace in the folder '%s'", *paths));
    for (size_t i = 0; i < count; i++) {
        if (access(paths[i], F_OK) != 0)
            return error_from_errno(err, "cannot open '%s'", paths[i]);
        *ARRAY_PUSH(&runs->paths) = paths[i];
    }
    for (enum folder_choice choice = 0; runs->paths.count == 0 && choice < FOLDER_CHOICES; choice++)
        if (folder_is_in_use(choice, folder))
            add_contents(runs, folder, &(struct error){0});
    return runs->paths.count > 0 ||
           error_set(err, "there is no trace in PROCTRACE_DIR: name some traces, or a folder");
}

void runs_free(struct runs *runs)
{
    free((void *)runs->paths.items);
    pool_free(&runs->pool);
}
