#include "shared/model/merge/parts.h"

#include "shared/model/naming/naming.h"

struct part *parts_add(struct build *build, struct build *source, int64_t start_us)
{
    struct part *part = ARRAY_PUSH(&build->parts);

    build_init(&part->own);
    build_take_facts(&part->own, source);
    part->start_us = start_us;
    return part;
}

int64_t part_end_us(const struct part *part)
{
    return part->start_us + part->own.end_us;
}

int64_t parts_overlap_us(const struct part *a, const struct part *b)
{
    if (a == b || a->host != b->host || a->program_count == 0 || b->program_count == 0)
        return 0;
    return MAX_OF(MIN_OF(part_end_us(a), part_end_us(b)) - MAX_OF(a->start_us, b->start_us), 0);
}

const char *part_host_name(const struct part *part)
{
    return *part->own.host.name ? part->own.host.name : "(unnamed host)";
}

const char *parts_host_to_show(const struct build *build, uint32_t program)
{
    return build->host_count > 1
               ? part_host_name(&build->parts.items[build->programs.items[program].part])
               : NULL;
}

void part_add_name(struct buffer *out, const struct build *build, const struct part *part)
{
    if (part->program_count > 0)
        naming_add_tool(out, naming_root(build, part->root));
    else
        buffer_add(out, "counters");
    if (build->host_count > 1)
        buffer_printf(out, " on %s", part_host_name(part));
}

int64_t parts_active_us(const struct build *build, uint32_t host, int64_t until_us)
{
    int64_t active_us = 0, covered_us = 0;

    if (build->parts.count == 0)
        return MIN_OF(build->end_us, until_us);
    for (size_t i = 0; i < build->parts.count; i++) {
        const struct part *part = &build->parts.items[i];
        int64_t end_us = MIN_OF(part_end_us(part), until_us);

        /* A sampler beside the builds does no work. */
        if ((host != ALL_HOSTS && part->host != host) ||
            (part->program_count == 0 && build->programs.count > 0))
            continue;
        active_us += MAX_OF(end_us - MAX_OF(part->start_us, covered_us), 0);
        covered_us = MAX_OF(covered_us, end_us);
    }
    return active_us;
}
