#include "cli/answers/replay/whatif_answer.h"

#include "cli/answers/totals.h"

struct whatif {
    const struct sweep *sweep;
    struct prediction recorded;
};

static void fill_facts(struct row *row, void *context)
{
    const struct whatif *whatif = context;
    const struct sweep *sweep = whatif->sweep;

    row_begin_object(row, "recorded");
    row_add(row, "jobs", NULL, value_count(whatif->recorded.jobs));
    row_add(row, "wall_s", NULL, value_duration(whatif->recorded.wall_us));
    row_add(row, "peak_memory_bytes", NULL, value_bytes(whatif->recorded.peak_memory_bytes));
    row_add(row, "cores", NULL, value_ratio(whatif->recorded.cores));
    row_end(row);
    row_add(row, "cores", NULL, value_ratio(sweep->cores));
    row_add(row, "reliable", NULL, value_flag(!doubts_any(&sweep->doubts)));
    if (sweep->budget_bytes < 0)
        return;

    struct value none = {.type = VALUE_NULL};
    row_add(row, "memory_bytes", NULL, value_bytes(sweep->budget_bytes));
    row_add(row, "best_jobs", NULL, sweep->best.jobs > 0 ? value_count(sweep->best.jobs) : none);
    if (sweep->compares_cores)
        row_add(row, "best_cores", NULL,
                sweep->best.jobs > 0 ? value_ratio(sweep->best.cores) : none);
}

static const char *note_on(const struct sweep *sweep, const struct prediction *prediction)
{
    if (!sweep_fits(sweep, prediction))
        return "does not fit";
    return prediction->jobs == sweep->best.jobs && prediction->cores == sweep->best.cores ? "best"
                                                                                          : "";
}

static void fill_prediction(struct row *row, void *context, size_t index)
{
    const struct sweep *sweep = ((const struct whatif *)context)->sweep;
    const struct prediction *prediction = &sweep->predictions.items[index];
    double speed_up =
        (double)MAX_OF(sweep->one_job.wall_us, 1) / (double)MAX_OF(prediction->wall_us, 1);

    buffer_printf(row_scratch(row), "%g", prediction->cores);
    row_add(row, "cores", sweep->compares_cores ? "Cores" : NULL,
            value_shown_as(value_ratio(prediction->cores), row->scratch.data));
    buffer_printf(row_scratch(row), "-j%u", prediction->jobs);
    row_add(row, "jobs", "Jobs", value_shown_as(value_count(prediction->jobs), row->scratch.data));
    row_add(row, "wall_s", "Time", value_duration(prediction->wall_us));
    buffer_printf(row_scratch(row), "%.1fx", speed_up);
    row_add(row, "speed_up", "Speed-up", value_shown_as(value_ratio(speed_up), row->scratch.data));
    row_add(row, "peak_memory_bytes", "Peak memory", value_bytes(prediction->peak_memory_bytes));
    row_add(row, NULL, "", value_text(note_on(sweep, prediction)));
}

static const char *cores_text(struct answer *answer, double cores)
{
    return pool_printf(&answer->pool, "%g core%s", cores, cores == 1 ? "" : "s");
}

static void add_verdict(struct answer *answer, const struct sweep *sweep)
{
    const struct prediction *best = &sweep->best;
    struct amount budget = units_size(sweep->budget_bytes);
    struct amount least = units_size(sweep->one_job.peak_memory_bytes);

    if (doubts_any(&sweep->doubts) && sweep_fits(sweep, &sweep->one_job))
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "These predictions are unreliable, so none is recommended.");
    else if (best->jobs > 0 && sweep->recorded.ignores_jobs && !sweep->compares_cores)
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "No job count is recommended: the replay can change only that of a tool "
                         "such as make, ninja or cargo, and this build has none.");
    else if (best->jobs > 0)
        answer_add_words(
            answer, BLOCK_PARAGRAPH, "Best%s%s: -j%u%s%s, which takes about %s and peaks at %s.",
            sweep->budget_bytes >= 0 ? " within " : "", sweep->budget_bytes >= 0 ? budget.text : "",
            best->jobs, sweep->compares_cores ? " on " : "",
            sweep->compares_cores ? cores_text(answer, best->cores) : "",
            units_duration(best->wall_us).text, units_size(best->peak_memory_bytes).text);
    else if (sweep_fits(sweep, &sweep->one_job))
        answer_add_words(answer, BLOCK_PARAGRAPH,
                         "None of these fits in %s, but -j1 does, at about %s.", budget.text,
                         least.text);
    else
        answer_add_words(answer, BLOCK_PARAGRAPH, "Even -j1 does not fit in %s: it needs about %s.",
                         budget.text, least.text);
}

static void add_caveats(struct answer *answer, const struct build *build, const struct sweep *sweep)
{
    static const char *const if_merged =
        "Jobs are for each invocation; cores and memory are for each host. Time between "
        "invocations is left out. The recorded jobs and cores are those of the invocation with the "
        "most CPU time.";
    const char **warnings =
        pool_alloc(&answer->pool, MAX_DOUBT_TEXTS + 1 + build->warnings.count, sizeof *warnings);
    size_t count = doubts_explain(&sweep->doubts, &answer->pool, warnings);

    if (!build->complete || build_failed(build))
        warnings[count++] =
            "The build failed or was cut short, so the predictions cover only the part that ran.";
    for (size_t i = 0; i < build->warnings.count; i++)
        warnings[count++] = build->warnings.items[i];
    answer_add_caveats(answer, (struct caveats){"caveats", &if_merged,
                                                .count = sweep->recorded.keeps_cores ? 1 : 0});
    answer_add_caveats(answer,
                       (struct caveats){"warnings", warnings, count, .before = "Warning: "});
}

static const char *title_of(struct answer *answer, const struct sweep *sweep)
{
    if (sweep->compares_cores)
        return "Predicted with no other load";
    return pool_printf(&answer->pool, "Predicted on %s with no other load",
                       sweep->keeps_cores ? "each host's own cores"
                                          : cores_text(answer, sweep->cores));
}

void whatif_answer(struct answer *answer, const struct build *build, const struct sweep *sweep)
{
    struct totals totals = totals_of(build);
    struct whatif *whatif = pool_alloc(&answer->pool, 1, sizeof *whatif);
    struct table predictions = {
        .key = "predictions",
        .title = title_of(answer, sweep),
        .count = sweep->predictions.count,
        .fill = fill_prediction,
        .context = whatif,
    };

    *whatif = (struct whatif){
        sweep,
        {sweep->recorded.jobs, totals.active_us, totals.peak_memory_bytes, sweep->recorded.cores}};
    answer_add_facts(answer, fill_facts, whatif);
    answer_add_words(answer, BLOCK_PARAGRAPH, "Recorded at -j%u on %s: %s, peak %s.",
                     sweep->recorded.jobs, cores_text(answer, sweep->recorded.cores),
                     units_duration(totals.active_us).text,
                     units_size(totals.peak_memory_bytes).text);
    answer_add_table(answer, predictions);
    add_verdict(answer, sweep);
    add_caveats(answer, build, sweep);
}
