/* Advice on gzip, bzip2, xz and zstd. */
#include "shared/tools/work.h"

#include <string.h>

#define VALUED_LETTERS "CDFMSTo"

static bool decompresses(const struct tool_call *call)
{
    return tool_has_letter(call, 'd', VALUED_LETTERS) ||
           tool_has_letter(call, 't', VALUED_LETTERS) ||
           tool_has_argument(call, "--decompress --uncompress --test");
}

static bool is_at_lowest_level(const struct tool_call *call)
{
    return tool_has_argument(call, "-0 -1 --fast");
}

/* NULL if it has threads already. */
static const char *parallel_form(const struct work *work)
{
    const struct tool_call *call = &work->call;
    double cores = work->build->host.cores;

    if (strcmp(call->name, "gzip") == 0)
        return "pigz";
    if (strcmp(call->name, "bzip2") == 0)
        return "lbzip2";
    if (tool_has_letter(call, 'T', VALUED_LETTERS) || tool_option_value(call, "--threads"))
        return NULL;
    /* zstd's -T0 counts only physical cores, of which a small runner has one. */
    return strcmp(call->name, "zstd") == 0 && cores >= 2 ? pool_printf(work->pool, "-T%.0f", cores)
                                                         : "-T0";
}

const char *advise_on_compression(const struct work *work, enum advice_goal goal)
{
    const char *parallel = goal == ADVICE_FASTER ? parallel_form(work) : NULL;
    bool may_lower = !is_at_lowest_level(&work->call);

    if (decompresses(&work->call))
        return NULL;
    if (!parallel)
        return may_lower ? "Compress at a lower level." : NULL;
    return pool_printf(work->pool, "Compress in parallel with %s%s.", parallel,
                       may_lower ? ", or at a lower level" : "");
}
