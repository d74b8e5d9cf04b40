#include "cli/input/default_trace.h"

#include "cli/input/listing.h"
#include "shared/session/folder.h"

#include <limits.h>
#include <unistd.h>

#define LATEST_TRACE "proctrace.json"
#define PREVIOUS_TRACE "proctrace.old.json"

const char *default_trace_find(bool previous, struct pool *pool, struct error *err)
{
    struct listing listing = {0};
    char folder[PATH_MAX];
    struct error ignored;
    const char *path = NULL;

    if (access(LATEST_TRACE, F_OK) == 0) {
        if (!previous || access(PREVIOUS_TRACE, F_OK) == 0)
            return previous ? PREVIOUS_TRACE : LATEST_TRACE;
        error_format(err, "there is no " PREVIOUS_TRACE " beside " LATEST_TRACE
                          ": record the build again, or name two traces");
        return NULL;
    }
    for (enum folder_choice choice = 0; choice < FOLDER_CHOICES; choice++)
        if (folder_is_in_use(choice, folder))
            listing_add_folder(&listing, folder, &ignored);
    if (listing.traces.count > (size_t)previous)
        path = pool_intern(pool, listing.traces.items[previous].path);
    else
        error_format(err,
                     "there is no " LATEST_TRACE " here, and %s trace in '%s': record a build with "
                     "`proctrace-run COMMAND`, or name a trace",
                     listing.traces.count > 0 ? "only one" : "no",
                     folder_path(FOLDER_NAMED, folder) || folder_path(FOLDER_STATE, folder)
                         ? folder
                         : "PROCTRACE_DIR");
    listing_free(&listing);
    return path;
}
