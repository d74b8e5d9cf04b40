#include "cli/views/report/invocations.h"

#include "shared/base/ranking.h"
#include "shared/base/units.h"
#include "shared/model/merge/parts.h"

void parts_add_count(struct buffer *out, const struct build *build)
{
    size_t count = MAX_OF(build->parts.count, 1);

    buffer_printf(out, "%s invocation%s", units_count((int64_t)count).text, count == 1 ? "" : "s");
    if (build->host_count > 1)
        buffer_printf(out, " on %s hosts", units_count(build->host_count).text);
}

static struct amount ending_of(const struct build *own)
{
    struct amount ending;

    if (build_failed(own))
        snprintf(ending.text, sizeof ending.text, "%s %d",
                 own->ending == ENDING_SIGNAL ? "signal" : "exit", own->status);
    else
        snprintf(ending.text, sizeof ending.text, "%s", own->complete ? "ok" : "incomplete");
    return ending;
}

static void add_row(struct document *document, const struct report *report, size_t index)
{
    const struct build *build = report->build;
    const struct part *part = &build->parts.items[index];
    const struct totals *totals = &report->part_totals[index];
    struct buffer name = {0};

    part_add_name(&name, build, part);
    document_row(document, (const char *[]){units_count((int64_t)index + 1).text,
                                            buffer_text(&name), units_duration(part->start_us).text,
                                            units_duration(totals->wall_us).text,
                                            units_duration(totals->cpu_us).text,
                                            units_size(totals->peak_memory_bytes).text,
                                            ending_of(&part->own).text});
    buffer_free(&name);
}

void tables_add_parts(struct document *document, const struct report *report, size_t rows)
{
    static const struct column columns[] = {
        {"#", true},   {"invocation", false}, {"start", true},   {"wall", true},
        {"CPU", true}, {"memory", true},      {"ending", false},
    };
    const struct build *build = report->build;
    struct ranking listed = {.limit = 2 * MIN_OF(rows, build->parts.count)};

    if (build->parts.count == 0)
        return;
    for (size_t i = 0; i < build->parts.count; i++) {
        const struct build *own = &build->parts.items[i].own;

        ranking_offer(&listed, i,
                      build_failed(own) || !own->complete ? INT64_MAX : own->end_us + 1);
    }
    ranking_finish(&listed);
    if (listed.top.count < build->parts.count)
        document_heading(document, "Invocations (%zu of %s)", listed.top.count,
                         units_count((int64_t)build->parts.count).text);
    else
        document_heading(document, "Invocations");
    document_table(document, columns, ARRAY_LEN(columns));
    for (size_t i = 0; i < build->parts.count; i++)
        if (ranking_has(&listed, i))
            add_row(document, report, i);
    ranking_free(&listed);
}

static json_t *json_of_part(const struct report *report, size_t index)
{
    const struct part *part = &report->build->parts.items[index];
    const struct build *own = &part->own;
    json_t *object = json_of_totals(&report->part_totals[index]), *metadata = json_of_object();

    json_put_part(object, report->build, index);
    if (part->program_count > 0)
        json_put_command(object, &report->build->programs.items[part->root]);
    json_put_seconds(object, "start_s", part->start_us);
    json_put_ending(object, own->ending, own->status);
    json_put(object, "complete", json_boolean(own->complete));
    for (size_t i = 0; i < own->metadata.count; i++)
        json_put_text(metadata, own->metadata.items[i].key, own->metadata.items[i].value);
    json_put(object, "metadata", metadata);
    return object;
}

void json_stream_parts(struct json_stream *stream, const struct report *report)
{
    if (report->build->parts.count > 0)
        json_stream_array(stream, "invocations");
    for (size_t i = 0; i < report->build->parts.count; i++)
        json_stream_item(stream, json_of_part(report, i));
}
