#include "shared/trace/profile_events.h"

#include "shared/base/pool.h"
#include "shared/base/text.h"
#include "shared/trace/event.h"

#include <inttypes.h>
#include <string.h>

/* An event ends with the row that takes it past this. */
#define CHUNK_BYTES ((size_t)64 * 1024)
#define EVENT_START ",\n{\"name\":\"" TRACE_PROFILE_EVENT "\",\"ph\":\"M\",\"args\":{"

struct tables {
    struct sink *sink;
    const char *open; /* the table that the unfinished event holds; or NULL */
    size_t open_bytes;
    struct buffer row;
    struct pool texts;
    struct map index_by_text; /* by its address, in the model or in `texts` */
    uint32_t text_count;
};

static void close_event(struct tables *tables)
{
    if (tables->open)
        sink_add(tables->sink, "]}}");
    tables->open = NULL;
}

static void begin_row(struct tables *tables, const char *table, size_t size)
{
    if (tables->open && tables->open_bytes < CHUNK_BYTES && strcmp(tables->open, table) == 0) {
        sink_add(tables->sink, ",");
    } else {
        close_event(tables);
        sink_add(tables->sink, EVENT_START "\"");
        sink_add(tables->sink, table);
        sink_add(tables->sink, "\":[");
        tables->open = table;
        tables->open_bytes = 0;
    }
    tables->open_bytes += size + 1;
}

static void send_row(struct tables *tables, const char *table)
{
    begin_row(tables, table, tables->row.size);
    sink_add(tables->sink, buffer_text(&tables->row));
    buffer_truncate(&tables->row, 0);
}

/* Texts are told apart as a reader will see them, so that writing what was read changes nothing. */
static void write_text(struct tables *tables, const char *text)
{
    if (!text || map_get(&tables->index_by_text, (uintptr_t)text) != MAP_ABSENT)
        return;
    text_add_utf8(&tables->row, text);

    const char *valid = pool_intern(&tables->texts, buffer_text(&tables->row));
    uint32_t index = map_get(&tables->index_by_text, (uintptr_t)valid);
    if (index == MAP_ABSENT) {
        index = tables->text_count++;
        map_put(&tables->index_by_text, (uintptr_t)valid, index);
        begin_row(tables, "texts", tables->row.size + 2);
        buffer_truncate(&tables->row, 0);
        json_add_string(&tables->row, valid, 0);
        sink_add(tables->sink, tables->row.data);
    }
    map_put(&tables->index_by_text, (uintptr_t)text, index);
    buffer_truncate(&tables->row, 0);
}

static void write_texts(struct tables *tables, const struct profile *profile)
{
    for (size_t i = 0; i < profile->modules.count; i++) {
        write_text(tables, profile->modules.items[i].path);
        write_text(tables, profile->modules.items[i].build_id);
    }
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];

        for (uint32_t at = 0; at < frame->name_count; at++) {
            write_text(tables, frame->names[at].function);
            write_text(tables, frame->names[at].file);
        }
    }
}

static int64_t index_or_none(uint32_t index)
{
    return index == UINT32_MAX ? -1 : (int64_t)index;
}

static int64_t text_index(const struct tables *tables, const char *text)
{
    return index_or_none(map_get(&tables->index_by_text, (uintptr_t)text));
}

/* Addresses and the time are strings, as many JSON readers would round them. */
static void write_module(struct tables *tables, const struct module *module)
{
    buffer_printf(
        &tables->row,
        "[%" PRId64 ",%" PRId64 ",%" PRId64 ",\"%" PRIx64 "\",\"%" PRIx64 "\",\"%" PRIx64 "\",%d]",
        text_index(tables, module->path), text_index(tables, module->build_id), module->file_size,
        (uint64_t)module->modified_ns, module->start, module->end, module->symbolized);
    send_row(tables, "modules");
}

static void write_frame(struct tables *tables, const struct frame *frame)
{
    buffer_printf(&tables->row, "[%" PRId64 ",\"%" PRIx64 "\",\"%" PRIx64 "\"",
                  index_or_none(frame->module), frame->address, frame->function_start);
    for (uint32_t i = 0; i < frame->name_count; i++)
        buffer_printf(&tables->row, ",%" PRId64 ",%" PRId64 ",%" PRIu32,
                      text_index(tables, frame->names[i].function),
                      text_index(tables, frame->names[i].file), frame->names[i].line);
    buffer_add_char(&tables->row, ']');
    send_row(tables, "frames");
}

static void write_samples(struct tables *tables, const struct profile *profile)
{
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_node *node = &profile->stacks.items[i];

        buffer_printf(&tables->row, "[%" PRIu32 ",%" PRId64 "]", node->frame,
                      index_or_none(node->caller));
        send_row(tables, "stacks");
    }
    for (size_t i = 0; i < profile->cpu_samples.count; i++) {
        const struct cpu_sample *sample = &profile->cpu_samples.items[i];

        buffer_printf(&tables->row, "[%" PRIu32 ",%" PRIu32 ",%" PRId64 ",%" PRId64 "]",
                      sample->program + 1, sample->stack, sample->count, sample->cpu_ns);
        send_row(tables, "cpu_samples");
    }
    for (size_t i = 0; i < profile->allocations.count; i++) {
        const struct allocation *block = &profile->allocations.items[i];

        buffer_printf(&tables->row,
                      "[%" PRIu32 ",%" PRIu32 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
                      ",%d]",
                      block->program + 1, block->stack, block->size, block->weight_bytes,
                      block->made_us, block->freed_us, block->is_mapping);
        send_row(tables, "allocations");
    }
}

void profile_events_write(const struct profile *profile, struct sink *sink)
{
    struct tables tables = {.sink = sink};

    if (profile->cpu_period_ns > 0 || profile->heap_period_bytes > 0) {
        buffer_printf(&tables.row,
                      EVENT_START "\"cpu_period_ns\":%" PRId64 ",\"heap_period_bytes\":%" PRId64
                                  "}}",
                      profile->cpu_period_ns, profile->heap_period_bytes);
        sink_add(sink, tables.row.data);
        buffer_truncate(&tables.row, 0);
    }
    write_texts(&tables, profile);
    for (size_t i = 0; i < profile->modules.count; i++)
        write_module(&tables, &profile->modules.items[i]);
    for (size_t i = 0; i < profile->frames.count; i++)
        write_frame(&tables, &profile->frames.items[i]);
    write_samples(&tables, profile);
    close_event(&tables);
    buffer_free(&tables.row);
    pool_free(&tables.texts);
    map_free(&tables.index_by_text);
}
