#include "cli/symbols/symbolize.h"

#include "cli/support/install.h"
#include "cli/support/progress_line.h"
#include "cli/symbols/library/lookup.h"

#include <stdlib.h>
#include <string.h>

struct job {
    struct build *build;
    struct symbolize_result *result;
    lookup_function *look_up;
    struct search search;
};

static const struct private_library library = {
    .file = LOOKUP_LIBRARY,
    .function = "lookup_frames",
    .purpose = "name functions",
    .dependency = "libdw",
    .packages = "libdw-dev and libiberty-dev",
};

static int detail_of(const struct frame *frame)
{
    if (frame->name_count == 0)
        return frame->function_start != 0;
    return frame->names[0].file ? 3 : 2;
}

/* A frame only ever gains, so a run that finds less than an earlier one loses nothing. */
static void symbolize_module(struct job *job, struct module *module, struct frame *const *frames,
                             size_t count)
{
    struct lookup lookup = {
        .module = module,
        .search = &job->search,
        .pool = &job->build->pool,
        .frames = mem_alloc(count, sizeof(struct frame)),
        .frame_count = count,
    };
    bool all_named = true;

    for (size_t i = 0; i < count; i++)
        lookup.frames[i] =
            (struct frame){.address = frames[i]->address, .module = frames[i]->module};
    job->look_up(&lookup);
    for (size_t i = 0; i < count; i++) {
        if (detail_of(&lookup.frames[i]) > detail_of(frames[i])) {
            *frames[i] = lookup.frames[i];
            job->result->changed = true;
        }
        all_named &= frames[i]->name_count > 0;
    }
    module->symbolized = lookup.complete;
    if (lookup.warning && (lookup.is_damaged || !all_named))
        *ARRAY_PUSH(&job->result->warnings) = lookup.warning;
    free(lookup.frames);
}

static int by_module(const void *left, const void *right)
{
    const struct frame *const *a = left, *const *b = right;

    return COMPARE((*a)->module, (*b)->module);
}

static void symbolize_frames(struct job *job, struct frame **frames, size_t count)
{
    struct progress_line line;

    progress_line_start(&line);
    mem_sort(frames, count, sizeof(struct frame *), by_module);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint32_t module = frames[first]->module;

        while (end < count && frames[end]->module == module)
            end++;
        progress_report(&line.progress, "symbolizing", first, count);
        symbolize_module(job, &job->build->profile.modules.items[module], frames + first,
                         end - first);
    }
    progress_line_clear(&line);
}

static void add_folders(struct job *job, const char *list)
{
    for (char *rest = pool_printf(&job->build->pool, "%s", list ? list : ""), *folder;
         (folder = strsep(&rest, ":"));)
        if (*folder)
            *ARRAY_PUSH(&job->search.folders) = folder;
}

bool symbolize_build(struct build *build, const struct symbolize_options *options,
                     struct symbolize_result *result, struct error *err)
{
    struct profile *profile = &build->profile;
    struct frame **pending = mem_alloc(profile->frames.count + 1, sizeof(struct frame *));
    struct job job = {build, result, .search.allow_network = options->allow_network};
    size_t count = 0;

    *result = (struct symbolize_result){.frames = profile->frames.count};
    for (size_t i = 0; i < profile->frames.count; i++) {
        struct frame *frame = &profile->frames.items[i];

        if (frame->module != NO_MODULE && !profile->modules.items[frame->module].symbolized)
            pending[count++] = frame;
    }
    if (count > 0 && (job.look_up = (lookup_function *)install_load(&library, err))) {
        add_folders(&job, options->binary_path);
        add_folders(&job, getenv("PERFETTO_BINARY_PATH"));
        add_folders(&job, "/usr/lib/debug");
        symbolize_frames(&job, pending, count);
    }
    for (size_t i = 0; i < profile->frames.count; i++)
        result->named_frames += profile->frames.items[i].name_count > 0;
    free(job.search.folders.items);
    free(pending);
    return count == 0 || job.look_up;
}

void symbolize_to_show(struct build *build, const char *binary_path, size_t most_warnings)
{
    struct symbolize_result result;
    struct error err;

    if (!symbolize_build(build, &(struct symbolize_options){.binary_path = binary_path}, &result,
                         &err))
        build_warn(build, "%s", err.message);
    for (size_t i = 0; i < MIN_OF(result.warnings.count, most_warnings); i++)
        build_warn(build, "%s", result.warnings.items[i]);
    if (result.warnings.count > most_warnings)
        build_warn(build, "%zu binaries in all lack names: proctrace symbolize lists them",
                   result.warnings.count);
    free(result.warnings.items);
}

void symbolize_timings(struct build *build)
{
    struct private_library namer = library;
    naming_function *name = NULL;

    namer.function = "lookup_name";
    for (size_t i = 0; i < build->programs.count; i++) {
        FOR_EACH_TIMING (timing, &build->programs.items[i]) {
            if (timing->kind != TIMING_FUNCTION || !*timing->name)
                continue;
            if (!name && !(name = (naming_function *)install_load(&namer, &(struct error){0})))
                return;
            timing->name = name(&build->pool, timing->name);
        }
    }
}
