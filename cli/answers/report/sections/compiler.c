/* Inside the compiles: phases, headers, templates and functions. */
#include "cli/answers/compiler/compiler_costs.h"
#include "cli/answers/report/sections.h"
#include "cli/support/width.h"
#include "shared/base/path.h"
#include "shared/tools/advice.h"
#include "shared/tools/headers.h"
#include "shared/tools/project_files.h"

#include <string.h>

enum {
    /* Of the build's CPU time, for an estimate to be worth its lines in print. */
    NOTABLE_ESTIMATE_PERCENT = 1,
    NOTABLE_ESTIMATE_US = US_PER_S,
    SLOW_COMPILE_US = US_PER_S / 2,
    SLOW_COMPILE_PERCENT = 5,
    MOST_SLOW_COMPILES = 3,
};

static const struct list_words {
    const char *key, *title, *noun, *count_heading, *note;
} words_by_kind[TIMING_KIND_COUNT] = {
    [TIMING_PHASE] = {"link_phases", "Phases of lld", "phase", "links", NULL},
    [TIMING_HEADER] = {"headers", "Headers", "header", "parsed", "Each with all that it includes."},
    [TIMING_TEMPLATE] = {"templates", "Templates", "template", "instantiated",
                         "Each with all that it instantiates."},
    [TIMING_FAMILY] = {"template_families", "Template families", "template", "instantiated",
                       "All instances of one template."},
    [TIMING_FUNCTION] = {"functions", "Functions compiled", "function", "passes",
                         "The time to optimise each and make its code."},
};

static const enum timing_kind kinds_in_order[] = {TIMING_HEADER, TIMING_TEMPLATE, TIMING_FAMILY,
                                                  TIMING_FUNCTION, TIMING_PHASE};

struct listing {
    const struct build *build;
    const struct compiler_costs *costs;
    enum timing_kind kind;
    struct slow_compile {
        const struct step *step;
        const char *advice;
    } slow[MOST_SLOW_COMPILES];
    size_t slow_count;
};

static void add_chains(struct row *row, const struct named_cost *header)
{
    const struct include_chain *first = header->chains;

    row_scratch(row);
    for (size_t i = 0; i < first->length; i++)
        buffer_printf(&row->scratch, "%s%s", i > 0 ? " → " : "", path_base(first->headers[i]));
    buffer_printf(&row->scratch, "%s (%u)", first->length > 0 ? "" : "the source", first->count);
    row_add(row, NULL, "most often through", value_text(row->scratch.data));
    row_begin_list(row, "chains");
    for (const struct include_chain *chain = first; chain < first + MOST_CHAINS && chain->count > 0;
         chain++) {
        row_begin_object(row, NULL);
        row_add(row, "count", NULL, value_count(chain->count));
        row_add_texts(row, "through", chain->headers, chain->length);
        row_end(row);
    }
    row_end(row);
}

static void fill_cost(struct row *row, void *context, size_t index)
{
    const struct listing *listing = context;
    const struct list_words *words = &words_by_kind[listing->kind];
    const struct named_cost *cost = &listing->costs->lists[listing->kind].items[index];
    bool is_header = listing->kind == TIMING_HEADER;

    row_add(row, "seconds", "CPU", value_duration(cost->cpu_us));
    row_add(row, "count", words->count_heading, value_count(cost->count));
    row_add(row, is_header ? "path" : "name", NULL, value_text(cost->name));
    width_add_cut(row_scratch(row),
                  is_header ? project_file_shown(listing->build, cost->name) : cost->name,
                  row->audience == FOR_PAGE ? PAGE_FUNCTION_WIDTH : PRINTED_FUNCTION_WIDTH);
    row_add(row, NULL, words->noun, value_text(buffer_text(&row->scratch)));
    if (is_header)
        row->subject = (struct subject){SUBJECT_FILE, .name = cost->name};
    if (is_header && !listing->costs->headers_are_estimated)
        add_chains(row, cost);
}

static bool has_phases(const struct compiler_costs *costs)
{
    return costs->timed_count > 0 || costs->has_samples;
}

static void fill_slow_compile(struct row *row, void *context, size_t index)
{
    const struct slow_compile *slow = &((const struct listing *)context)->slow[index];

    row_add(row, "id", NULL, value_count((int64_t)slow->step->first + 1));
    row_add(row, "cpu_s", NULL, value_duration(slow->step->cpu_us));
    row_add(row, "name", NULL, value_text(slow->step->name));
    row_add(row, "advice", NULL, value_text(slow->advice));
}

/* With nothing to go by, each would get the same words. */
static void find_slow_compiles(struct listing *listing, const struct report *report,
                               struct pool *pool)
{
    const struct steps *steps = &report->graph.steps;
    const struct program *programs = report->build->programs.items;
    struct ranking slowest = {.limit = has_phases(listing->costs) ? MOST_SLOW_COMPILES : 1};
    int64_t least_us = MAX_OF(report->totals.cpu_us / 100 * SLOW_COMPILE_PERCENT, SLOW_COMPILE_US);

    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].cpu_us >= least_us &&
            headers_are_parsed_by(report->build, &programs[steps->items[i].main]))
            ranking_offer(&slowest, i, steps->items[i].cpu_us);
    ranking_finish(&slowest);
    for (size_t i = 0; i < slowest.top.count; i++) {
        const struct step *step = &steps->items[slowest.top.items[i].index];

        listing->slow[listing->slow_count++] = (struct slow_compile){
            step, advice_for(report->build, &programs[step->main], ADVICE_FASTER, pool)};
    }
    ranking_free(&slowest);
}

static void add_rows(struct row *row, const char *key, size_t count, row_filler *fill,
                     struct listing *listing)
{
    row_begin_list(row, key);
    for (size_t i = 0; i < count; i++) {
        row_begin_object(row, NULL);
        fill(row, listing, i);
        row_end(row);
    }
    row_end(row);
}

static void fill_for_scripts(struct row *row, void *context)
{
    struct listing listing = *(const struct listing *)context;
    const struct compiler_costs *costs = listing.costs;

    if (row->audience != FOR_SCRIPTS)
        return;
    row_begin_object(row, "compiler");
    row_add(row, "compile_count", NULL, value_count((int64_t)costs->compile_count));
    row_add(row, "time_trace_count", NULL, value_count((int64_t)costs->timed_count));
    row_add(row, "estimated", NULL, value_flag(costs->headers_are_estimated));
    if (has_phases(costs)) {
        row_begin_object(row, "phases");
        row_add(row, "frontend_s", NULL, value_duration(costs->phases.frontend_us));
        row_add(row, "backend_s", NULL, value_duration(costs->phases.backend_us));
        row_add(row, "templates_s", NULL, value_duration(costs->phases.templates_us));
        row_end(row);
    }
    for (size_t i = 0; i < ARRAY_LEN(kinds_in_order); i++) {
        listing.kind = kinds_in_order[i];
        add_rows(row, words_by_kind[listing.kind].key, costs->lists[listing.kind].count, fill_cost,
                 &listing);
    }
    add_rows(row, "slow_compiles", listing.slow_count, fill_slow_compile, &listing);
    row_end(row);
}

static void fill_phase(struct row *row, void *context, size_t index)
{
    static const char *const names[] = {"parsing (front end)", "templates (front end)",
                                        "optimisation and code generation (back end)"};
    const struct compile_phases *phases = &((const struct listing *)context)->costs->phases;
    const int64_t times_us[] = {MAX_OF(phases->frontend_us - phases->templates_us, 0),
                                phases->templates_us, phases->backend_us};

    row_add(row, NULL, "CPU", value_duration(times_us[index]));
    row_add(row, NULL, "share",
            value_share(times_us[index], phases->frontend_us + phases->backend_us));
    row_add(row, NULL, "phase", value_text(names[index]));
}

static void add_phases(struct answer *answer, struct listing *listing)
{
    const struct compiler_costs *costs = listing->costs;
    struct table table = {
        .title = "Compiler phases", .count = 3, .fill = fill_phase, .context = listing};

    table.heading =
        costs->has_samples
            ? "Compiler phases (from sampled call stacks)"
            : pool_printf(&answer->pool,
                          "Compiler phases (from the time traces of %zu of %zu compiles)",
                          costs->timed_count, MAX_OF(costs->compile_count, costs->timed_count));
    answer_add_table_for(answer, FOR_PRINT | FOR_PAGE, table);
}

static bool is_notable(const struct named_costs *headers, int64_t build_cpu_us)
{
    return headers->count > 0 && build_cpu_us >= NOTABLE_ESTIMATE_US &&
           headers->items[0].cpu_us >= build_cpu_us / 100 * NOTABLE_ESTIMATE_PERCENT;
}

static void add_list(struct answer *answer, const struct report *report, struct listing listing)
{
    const struct named_costs *list = &listing.costs->lists[listing.kind];
    const struct list_words *words = &words_by_kind[listing.kind];
    struct table table = {.title = words->title,
                          .note = words->note,
                          .sorted_by = "CPU",
                          .count = list->count,
                          .fill = fill_cost,
                          .context = pool_alloc(&answer->pool, 1, sizeof listing)};
    bool is_estimate = listing.kind == TIMING_HEADER && listing.costs->headers_are_estimated;

    *(struct listing *)table.context = listing;
    if (is_estimate) {
        table.note = "An estimate from the size of each, without what it includes.";
        table.heading =
            "Headers (an estimate from their sizes; with Clang, --compiler-traces measures them)";
    }
    answer_add_table_for(answer, FOR_PAGE, table);
    if (!is_estimate || is_notable(list, report->totals.cpu_us))
        answer_add_table_for(answer, FOR_PRINT,
                             table_cut(table, listing.kind == TIMING_HEADER && !is_estimate
                                                  ? answer->row_limit
                                                  : answer->row_limit - answer->row_limit / 2));
}

static bool has_finding(const struct report *report, const char *advice)
{
    for (size_t i = 0; i < report->findings.list.count; i++)
        if (strcmp(report->findings.list.items[i].advice, advice) == 0)
            return true;
    return false;
}

void section_compiler(struct answer *answer, struct report *report)
{
    struct compiler_costs *costs = pool_alloc(&answer->pool, 1, sizeof *costs);
    struct listing *listing = pool_alloc(&answer->pool, 1, sizeof *listing);

    compiler_costs_find(report->build, costs, &answer->pool);
    *listing = (struct listing){report->build, .costs = costs};
    if (costs->compile_count + costs->lists[TIMING_PHASE].count == 0 && !has_phases(costs))
        return;
    answer_add_facts(answer, fill_for_scripts, listing);
    if (has_phases(costs))
        add_phases(answer, listing);
    find_slow_compiles(listing, report, &answer->pool);
    for (size_t i = 0; i < listing->slow_count; i++)
        if (!has_finding(report, listing->slow[i].advice))
            answer_add_words(
                answer, BLOCK_PARAGRAPH, "%s took %s of CPU time. %s", listing->slow[i].step->name,
                units_duration(listing->slow[i].step->cpu_us).text, listing->slow[i].advice);
    for (size_t i = 0; i < ARRAY_LEN(kinds_in_order); i++)
        add_list(answer, report, (struct listing){report->build, costs, .kind = kinds_in_order[i]});
}
