#include "cli/answers/history/entries.h"

#include "shared/base/path.h"

static bool rose(const struct lasting_change *change)
{
    return change->after > change->before;
}

static bool belongs_to(const struct lasting_change *change, const struct history_entry *entry)
{
    const struct lasting_change *lead = entry->named[0];

    return change->cause && change->cause_words == lead->cause_words && rose(change) == rose(lead);
}

static void add_to(struct history_entry *entry, const struct lasting_change *change)
{
    size_t named_steps = 0;

    for (size_t i = 0; i < entry->named_count; i++)
        named_steps += !entry->named[i]->is_total;
    if (named_steps < MOST_NAMED_STEPS && entry->named_count < ARRAY_LEN(entry->named))
        entry->named[entry->named_count++] = change;
    entry->change_count++;
}

/* The changes are all those of one build. */
static void add_entries(struct history_entries *entries, const struct lasting_change *changes,
                        size_t count, size_t limit)
{
    size_t first_entry = entries->count;

    for (int of_totals = 1; of_totals >= 0; of_totals--) {
        for (const struct lasting_change *change = changes; change < changes + count; change++) {
            size_t at = first_entry;

            if (change->is_total != of_totals)
                continue;
            while (at < entries->count && !belongs_to(change, &entries->items[at]))
                at++;
            if (at == entries->count && at < limit)
                *ARRAY_PUSH(entries) = (struct history_entry){0};
            if (at < entries->count)
                add_to(&entries->items[at], change);
        }
    }
}

static int compare_for_reading(const void *left, const void *right)
{
    const struct lasting_change *a = ((const struct history_entry *)left)->named[0];
    const struct lasting_change *b = ((const struct history_entry *)right)->named[0];

    if (change_first(a) != change_first(b))
        return COMPARE(change_first(a), change_first(b));
    return a->is_total != b->is_total ? COMPARE(b->is_total, a->is_total) : COMPARE(a, b);
}

struct history_entries history_entries_choose(const struct history *history, size_t limit)
{
    const struct lasting_change *changes = history->changes.items;
    struct history_entries entries = {0};

    for (size_t end = history->changes.count, first = end; end > 0; end = first) {
        while (first > 0 && change_first(&changes[first - 1]) == change_first(&changes[end - 1]))
            first--;
        add_entries(&entries, changes + first, end - first, limit);
    }
    mem_sort(entries.items, entries.count, sizeof *entries.items, compare_for_reading);
    return entries;
}

void past_build_add_identity(struct buffer *out, const struct past_build *build)
{
    if (build->commit)
        buffer_printf(out, "%.*s", SHORT_COMMIT, build->commit);
    else
        buffer_add(out, *path_base(build->path) ? path_base(build->path) : build->path);
}

void change_add_subject(struct buffer *out, const struct lasting_change *change)
{
    buffer_add(out, change->name);
    if (!change->is_total)
        buffer_printf(out, ": %s", metric_names[change->metric].words);
}

static void add_levels(struct buffer *out, const struct lasting_change *change)
{
    struct value before = metric_value(change->metric, change->before);
    struct value after = metric_value(change->metric, change->after);

    buffer_add(out, " from ");
    value_add_text(out, &before);
    buffer_add(out, " to ");
    value_add_text(out, &after);
}

static void add_followers(struct buffer *out, const struct history_entry *entry)
{
    size_t more = entry->change_count - entry->named_count;

    buffer_printf(out,
                  " For the same cause, these %s too:", rose(entry->named[0]) ? "rose" : "fell");
    for (size_t i = 1; i < entry->named_count; i++) {
        const struct lasting_change *change = entry->named[i];

        buffer_printf(out, "%s %s", i > 1 ? ";" : "", metric_names[change->metric].words);
        if (!change->is_total)
            buffer_printf(out, " of %s", change->name);
        add_levels(out, change);
    }
    if (more > 0)
        buffer_printf(out, "; and %zu more measure%s", more,
                      more == 1 ? " of a step" : "s of steps");
    buffer_add_char(out, '.');
}

void history_entry_describe(struct buffer *out, const struct history *history,
                            const struct history_entry *entry)
{
    const struct lasting_change *lead = entry->named[0];

    change_add_subject(out, lead);
    buffer_add(out, rose(lead) ? " rose" : " fell");
    add_levels(out, lead);
    buffer_add(out, ", first at ");
    past_build_add_identity(out, &history->builds.items[change_first(lead)]);
    buffer_add(out, rose(lead) ? " (last good: " : " (before it: ");
    past_build_add_identity(out, &history->builds.items[change_last_good(lead)]);
    buffer_add(out, ").");
    if (lead->cause || !lead->is_total)
        buffer_printf(out, " %s", lead->cause ? lead->cause : "The traces do not show why.");
    if (entry->change_count > 1)
        add_followers(out, entry);
}
