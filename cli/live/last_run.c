#include "cli/live/last_run.h"

#include "cli/answers/totals.h"
#include "cli/input/listing.h"
#include "shared/base/path.h"
#include "shared/graph/steps.h"
#include "shared/trace/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_TRACES_READ = 8,
};

static bool is_same_command(const struct program *a, const struct program *b)
{
    return a->cwd && b->cwd && strcmp(a->cwd, b->cwd) == 0 &&
           program_argv_size(a) == program_argv_size(b) &&
           memcmp(a->argv, b->argv, program_argv_size(a)) == 0;
}

static struct last_run read_run(const struct build *running, const char *path)
{
    struct last_run run = {0};
    struct build build;
    struct stat info;
    int fd =
        stat(path, &info) == 0 && S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;

    build_init(&build);
    if (fd >= 0 && trace_read(fd, path, NULL, &build, &(struct error){0}) && build.complete &&
        !build_failed(&build) && build.programs.count > 0 &&
        is_same_command(build.programs.items, running->programs.items)) {
        struct totals totals = totals_of(&build);
        struct steps steps;

        steps_find(&build, &steps);
        run = (struct last_run){true, totals.wall_us, totals.cpu_us, steps.count};
        steps_free(&steps);
    }
    build_free(&build);
    return run;
}

struct last_run last_run_find(const struct build *running, const char *output, const char *journal)
{
    struct last_run run = output ? read_run(running, output) : (struct last_run){0};
    const char *name = path_base(journal);
    char *folder = mem_printf("%.*s", (int)(name - journal), journal);
    struct listing listing = {0};

    if (!run.is_known)
        listing_add_folder(&listing, folder, &(struct error){0});
    /* The name of an automatic trace begins with its tool's, as its journal's does. */
    for (size_t i = 0, read = 0;
         i < listing.traces.count && !run.is_known && read < MOST_TRACES_READ; i++) {
        if (strncmp(path_base(listing.traces.items[i].path), name, strcspn(name, "-") + 1) != 0)
            continue;
        run = read_run(running, listing.traces.items[i].path);
        read++;
    }
    listing_free(&listing);
    free(folder);
    return run;
}
