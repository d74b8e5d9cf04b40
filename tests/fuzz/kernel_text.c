/* Any text is refused with a reason or gives well-formed events, whose spans nest. */
#include "cli/kernel/span_tracker.h"
#include "cli/kernel/text/reader.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_slice(void *context, const struct kernel_slice *slice)
{
    const struct span_tracker *tracker = context;
    const struct kernel_span **parents = mem_alloc(slice->span_count, sizeof(void *));

    fuzz_require(slice->spans[0].span_class == SPAN_RUNNING, "a slice lacks its own span");
    for (size_t i = 0; i < slice->span_count; i++) {
        const struct kernel_span *span = &slice->spans[i];

        fuzz_require(i ? span->depth > 0 && span->depth <= span[-1].depth + 1 : span->depth == 0,
                     "a span has no parent");

        const struct kernel_span *parent = i ? parents[span->depth - 1] : NULL;
        fuzz_require(span->start_ns >= (parent ? parent->start_ns : tracker->first_ns) &&
                         span->start_ns <= span->end_ns &&
                         span->end_ns <= (parent ? parent->end_ns : tracker->last_ns),
                     "a span is not within its parent");
        parents[span->depth] = span;
    }
    free((void *)parents);
}

static void check_event(void *tracker, const struct kernel_event *event)
{
    fuzz_require(strlen(event->text) + strlen(event->subject.name) + strlen(event->other.name) <
                     (size_t)MIB,
                 "an event's texts are longer than a line");
    fuzz_require(event->kind == KERNEL_OTHER || event->cpu >= 0, "an event has no CPU");
    span_tracker_feed(tracker, event);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span_tracker tracker = {.handle = check_slice, .context = &tracker};
    struct kernel_sink sink = {.handle = check_event, .context = &tracker};
    struct kernel_input_facts facts;
    struct error err = {""};
    int fd = memfd_create("text", 0);

    fuzz_require(pwrite(fd, data, size, 0) == (ssize_t)size, "cannot store the input");
    fuzz_require(kernel_read_text(fd, "text", &sink, &facts, &err) || *err.message,
                 "a text was refused without a reason");
    fuzz_require(facts.events == tracker.events, "the events were miscounted");
    span_tracker_finish(&tracker);
    span_tracker_free(&tracker);
    close(fd);
    return 0;
}
