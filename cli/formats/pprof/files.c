#include "cli/formats/pprof/files.h"

#include "cli/formats/file_series.h"
#include "cli/formats/pprof/samples.h"
#include "cli/support/message.h"
#include "shared/base/path.h"
#include "shared/base/text.h"
#include "shared/signal_safe/chars.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DUMP_PREFIX "heap."
#define DUMP_SUFFIX "ms.pb.gz"

enum {
    MAX_DUMPS = 1000
};

/* Dumps fall on multiples of the interval since the start of the trace. */
static int64_t intervals_before(int64_t time_us, const struct pprof_request *request)
{
    return time_us / US_PER_MS / request->dump_interval_ms;
}

static bool explain_no_samples(const struct profile *profile, struct error *err)
{
    if (profile->cpu_samples.count > 0 || profile->allocations.count > 0)
        return error_set(err, "the chosen programs have no samples, but others in the trace do");
    if (profile->cpu_period_ns > 0 || profile->heap_period_bytes > 0)
        return error_set(err, "the trace has no samples: record a longer run with --cpu-profile or "
                              "--heap-profile, and check any --profile-only");
    return error_set(err, "the trace has no samples: record them with proctrace-run --cpu-profile "
                          "or --heap-profile");
}

bool pprof_files_check(const struct selection *selection, const struct pprof_request *request,
                       struct error *err)
{
    if (!selection->has_cpu_samples && !selection->has_allocations)
        return explain_no_samples(&selection->build->profile, err);
    if (request->dump_interval_ms == 0)
        return true;
    if (!selection->has_allocations)
        return error_set(err, "--dump-interval needs heap samples: record with --heap-profile");

    int64_t count = intervals_before(selection->end_us, request) -
                    intervals_before(selection->start_us, request);
    if (count > MAX_DUMPS)
        return error_set(err,
                         "--dump-interval would write %" PRId64 " profiles, and the limit is %d: "
                         "use %" PRId64 " ms or more, or choose one --step",
                         count, MAX_DUMPS,
                         (selection->end_us - selection->start_us) / US_PER_MS / MAX_DUMPS + 1);
    return true;
}

/* Frees the contents. */
static bool put_file(const char *folder, const char *name, struct buffer *contents,
                     struct error *err)
{
    char *path = path_join(folder, name);
    bool done = file_series_write(path, contents, err);

    if (done) {
        buffer_truncate(contents, 0);
        text_add_printable(contents, path);
        puts(buffer_text(contents));
    }
    buffer_free(contents);
    free(path);
    return done;
}

static bool put_profile(const struct pprof_request *request, const char *name,
                        const struct samples *samples, struct error *err)
{
    struct buffer contents = {0};

    encode_profile(&contents, samples);
    return put_file(request->folder, name, &contents, err);
}

static bool put_folded(const struct pprof_request *request, const char *name,
                       const struct samples *samples, size_t column, struct error *err)
{
    struct buffer contents = {0};

    if (!request->folded)
        return true;
    folded_add(&contents, samples, column);
    return put_file(request->folder, name, &contents, err);
}

static bool is_dump(const char *name)
{
    const char *time = chars_after(name, DUMP_PREFIX);
    size_t digits = time ? strspn(time, "0123456789") : 0;

    return digits > 0 && strcmp(time + digits, DUMP_SUFFIX) == 0;
}

static bool write_dumps(const struct selection *selection, const struct pprof_request *request,
                        struct error *err)
{
    int64_t first = intervals_before(selection->start_us, request) + 1;
    int64_t last = intervals_before(selection->end_us, request);
    /* Names of one length sort by time. */
    int digits = snprintf(NULL, 0, "%" PRId64, last * request->dump_interval_ms);
    bool done = true;

    if (first > last)
        message_print("no dumps: the programs ended within one --dump-interval");
    for (int64_t i = first; done && i <= last; i++) {
        int64_t time_ms = i * request->dump_interval_ms;
        char *name = mem_printf(DUMP_PREFIX "%0*" PRId64 DUMP_SUFFIX, digits, time_ms);
        struct samples samples;

        samples_of_heap(&samples, selection, time_ms * US_PER_MS);
        done = put_profile(request, name, &samples, err);
        samples_free(&samples);
        free(name);
    }
    return done;
}

static bool write_cpu(const struct selection *selection, const struct pprof_request *request,
                      struct error *err)
{
    struct samples samples;

    samples_of_cpu(&samples, selection);

    bool done = put_profile(request, "cpu.pb.gz", &samples, err) &&
                put_folded(request, "cpu.folded", &samples, CPU_SAMPLES, err);
    samples_free(&samples);
    return done;
}

static bool write_heap(const struct selection *selection, const struct pprof_request *request,
                       struct error *err)
{
    struct samples samples;

    samples_of_heap(&samples, selection, AT_EACH_PEAK);

    bool done = put_profile(request, "heap.pb.gz", &samples, err) &&
                put_folded(request, "heap.folded", &samples, HEAP_INUSE_SPACE, err) &&
                put_folded(request, "alloc.folded", &samples, HEAP_ALLOC_SPACE, err);
    samples_free(&samples);
    return done && file_series_remove(request->folder, is_dump, err) &&
           (request->dump_interval_ms == 0 || write_dumps(selection, request, err));
}

bool pprof_files_write(const struct selection *selection, const struct pprof_request *request,
                       struct error *err)
{
    return path_make_folder(request->folder, err) &&
           (!selection->has_cpu_samples || write_cpu(selection, request, err)) &&
           (!selection->has_allocations || write_heap(selection, request, err));
}
