/* A kill for want of memory: who held it, and how many jobs would have fitted. */
#include "cli/answers/findings/oom_evidence.h"
#include "cli/answers/holders.h"
#include "cli/answers/holdings.h"

#include <math.h>

enum {
    HOLDERS_NAMED = 3,
    HOLDERS_COUNTED = 256,
};

/* Who was in memory at the kill, largest first, apart from its victim. */
struct company {
    struct holder holders[HOLDERS_COUNTED];
    size_t count;
    uint32_t largest_step; /* these three include the victim */
    int64_t largest_bytes, total_bytes;
    /* What a build of such jobs needs: their code once, and the most of anything else for each. */
    int64_t code_bytes, job_bytes;
};

static void find_needs(const struct finding_context *context, const struct kill *kill,
                       size_t holder_count, struct company *company)
{
    const struct build *build = context->build;
    struct map code_sizes = holdings_code_sizes(build);

    company->code_bytes = company->job_bytes = 0;
    for (size_t i = 0; i < holder_count; i++) {
        const struct holder *holder = &company->holders[i];

        company->code_bytes += holder->code_bytes;
        company->job_bytes = MAX_OF(company->job_bytes, holder->rss_bytes - holder->code_bytes);
    }
    for (uint32_t i = 0; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        int64_t bytes = i == kill->victim ? kill->victim_bytes : program->max_rss_bytes;

        if (i == kill->victim || context->steps->of_program[i] != NO_STEP)
            company->job_bytes =
                MAX_OF(company->job_bytes, bytes - holdings_code_bytes(&code_sizes, program));
    }
    map_free(&code_sizes);
}

/* Leaves out what is too small to matter beside the largest. */
static void find_company(const struct finding_context *context, const struct kill *kill,
                         struct company *company)
{
    struct holder *holders = company->holders;
    size_t count =
        holders_at(context->build, context->steps, 0, kill->time_us, holders, HOLDERS_COUNTED);

    find_needs(context, kill, count, company);
    company->count = 0;
    company->total_bytes = company->largest_bytes = MAX_OF(kill->victim_bytes, 0);
    company->largest_step =
        kill->victim == NO_PROGRAM ? NO_STEP : context->steps->of_program[kill->victim];
    if (count > 0 && holders[0].rss_bytes > company->largest_bytes) {
        company->largest_bytes = holders[0].rss_bytes;
        company->largest_step = holders[0].step;
    }
    for (size_t i = 0; i < count; i++)
        if (holders[i].program != kill->victim &&
            holders[i].rss_bytes > company->largest_bytes / 10) {
            company->total_bytes += holders[i].rss_bytes;
            holders[company->count++] = holders[i];
        }
}

static void add_victim(struct buffer *out, const struct build *build, const struct kill *kill)
{
    buffer_printf(out, "%s %sran out of memory and was killed at %s",
                  build->programs.items[kill->victim].name,
                  kill->evidence == KILL_IN_MACHINE ? "probably " : "",
                  units_duration(kill->time_us).text);
    if (kill->victim_bytes > 0)
        buffer_printf(out, ", holding at least %s", units_size(kill->victim_bytes).text);
    if (kill->victims > 1)
        buffer_printf(out, ", one of %u kills", kill->victims);
    buffer_add_char(out, '.');
}

static void add_abrupt_end(struct buffer *out, const struct build *build,
                           const struct last_look *look)
{
    buffer_printf(out,
                  "The build probably ran out of memory and was killed as a whole: its trace "
                  "stops at %s, and the last sample shows %s in use",
                  units_duration(build->end_us).text, units_size(look->held_bytes).text);
    if (look->growth_bytes > look->limit_bytes / 100)
        buffer_printf(out, ", up by %s in %s", units_size(look->growth_bytes).text,
                      units_duration(look->gap_us).text);
    buffer_add_char(out, '.');
}

static void add_cause(struct buffer *out, const struct kill *kill)
{
    struct amount limit = units_size(MAX_OF(kill->limit_bytes, 0));

    switch (kill->cause) {
    case CAUSE_LIMIT:
        buffer_printf(out, " The cgroup's limit is %s.", limit.text);
        break;
    case CAUSE_LIMIT_OF_OUTER:
        buffer_printf(out, " The limit is %s, on a cgroup above the build's own.", limit.text);
        break;
    case CAUSE_MACHINE:
        buffer_printf(out, " The machine has %s.", limit.text);
        break;
    case CAUSE_HIDDEN_ABOVE:
        buffer_add(out, " The limit is not in the trace: it is above the build's own cgroup, most "
                        "likely on the pod or slice that holds it.");
        break;
    case CAUSE_HIDDEN_INSIDE:
        buffer_add(out, " The limit is not in the trace: it may be on a cgroup inside the build.");
        break;
    case CAUSE_UNKNOWN:
        buffer_add(out, " The limit is not in the trace.");
        break;
    }
}

static void add_company(struct buffer *out, const struct finding_context *context,
                        const struct kill *kill, const struct company *company)
{
    const char *lead = kill->victim == NO_PROGRAM ? " In memory: " : " Also in memory: ";

    for (size_t i = 0; i < MIN_OF(company->count, HOLDERS_NAMED); i++)
        buffer_printf(out, "%s%s (%s)", i == 0 ? lead : ", ",
                      context_name(context, company->holders[i].program),
                      units_size(company->holders[i].rss_bytes).text);
    if (company->count > HOLDERS_NAMED)
        buffer_printf(out, " and %zu more", company->count - HOLDERS_NAMED);
    if (company->count > 0)
        buffer_add_char(out, '.');
}

/* A dying victim has left the build's memory before the kernel has freed its pages. A sample from
 * then shows them as someone else's, though others had at most what the build left. */
static int64_t held_by_others(const struct build *build, const struct kill *kill,
                              const struct company *company)
{
    enum memory_bound bound = kill->cause == CAUSE_MACHINE ? BOUND_MACHINE : BOUND_CGROUP;

    if (kill->limit_bytes <= company->total_bytes)
        return 0;
    return MIN_OF(room_held_by_others(build, bound, kill->time_us),
                  kill->limit_bytes - company->total_bytes);
}

/* A step that was cut short may have had far to go. The less like it the finished steps are, the
 * less is known of how far. */
static int growth_to_allow(int64_t largest_bytes, int64_t finished_bytes)
{
    if (finished_bytes >= largest_bytes)
        return 1;
    return finished_bytes >= largest_bytes / 2 ? 2 : 4;
}

/* A replay would understate the need, as the steps were cut short. So plan for every job being as
 * large as the largest that was seen. */
static const char *advise_jobs(struct finding_context *context, const struct company *company,
                               uint32_t running, int64_t room_bytes)
{
    struct pool *pool = &context->findings->pool;
    int64_t largest_bytes = company->largest_bytes, finished_bytes = 0;

    for (size_t i = 0; i < context->steps->count; i++) {
        const struct step *step = &context->steps->items[i];

        largest_bytes = MAX_OF(largest_bytes, step->max_rss_bytes);
        if (step->ending == ENDING_EXIT && step->status == 0)
            finished_bytes = MAX_OF(finished_bytes, step->max_rss_bytes);
    }

    int growth = growth_to_allow(largest_bytes, finished_bytes);
    uint32_t fitting =
        room_jobs_that_fit((room_bytes - company->code_bytes) / growth, company->job_bytes);
    double jobs = MIN_OF(fitting, running - 1);
    const char *doubt = "";

    /* More jobs than cores would gain too little to be worth a guess. */
    if (growth > 1 && context->build->host.cores > 0)
        jobs = MIN_OF(jobs, ceil(context->build->host.cores));
    if (growth > 1 && jobs > 1)
        doubt = pool_printf(pool,
                            " That step was cut short, so this allows for %d times its size. It "
                            "may need more.",
                            growth);
    return pool_printf(pool,
                       "%u steps were running, and the largest needs at least %s. Try -j%.0f, or "
                       "give the build more memory.%s",
                       running, units_size(largest_bytes).text, MAX_OF(jobs, 1), doubt);
}

static const char *advise(struct finding_context *context, const struct kill *kill,
                          const struct company *company, int64_t others_bytes)
{
    struct pool *pool = &context->findings->pool;
    uint32_t running = occupancy_at(&context->occupancy, kill->time_us);
    int64_t room_bytes =
        kill->limit_bytes > 0 ? kill->limit_bytes - others_bytes : company->total_bytes;

    if (kill->limit_bytes > 0 && others_bytes > kill->limit_bytes / 2)
        return "The build's programs had under half of the memory. Look at what else uses it, such "
               "as files in tmpfs or other processes, or add more.";
    if (running < 2 || room_jobs_that_fit(room_bytes, company->largest_bytes) == 0)
        return pool_printf(pool, "Fewer jobs would not help. %s",
                           context_advice(context, company->largest_step, ADVICE_LESS_MEMORY));
    return advise_jobs(context, company, running, room_bytes);
}

void find_oom_kill(struct finding_context *context)
{
    struct buffer message = {0};
    struct company company;
    struct kill kill;

    if (!kill_find(context, &kill))
        return;
    find_company(context, &kill, &company);
    if (kill.victim == NO_PROGRAM)
        add_abrupt_end(&message, context->build, &kill.look);
    else
        add_victim(&message, context->build, &kill);
    add_cause(&message, &kill);
    add_company(&message, context, &kill, &company);

    int64_t others_bytes = held_by_others(context->build, &kill, &company);
    if (kill.limit_bytes > 0 && others_bytes > kill.limit_bytes / 10)
        buffer_printf(&message, " Another %s was not held by the build's programs.",
                      units_size(others_bytes).text);

    uint32_t step =
        kill.victim == NO_PROGRAM ? company.largest_step : context->steps->of_program[kill.victim];
    context_add(context, "oom_kill", step, UNMEASURED, "%s", buffer_text(&message))->advice =
        advise(context, &kill, &company, others_bytes);
    context->out_of_memory = true;
    buffer_free(&message);
}
