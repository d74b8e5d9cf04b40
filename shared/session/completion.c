#include "shared/session/completion.h"

#include "shared/base/units.h"
#include "shared/graph/activity.h"
#include "shared/secrets/secrets.h"
#include "shared/session/folder.h"
#include "shared/signal_safe/ticket.h"
#include "shared/signal_safe/variables.h"
#include "shared/time_traces/folding.h"
#include "shared/tools/caches.h"
#include "shared/tools/declared/declarations.h"
#include "shared/tools/labels.h"
#include "shared/tools/naming.h"
#include "shared/tools/servers.h"

#include <sys/stat.h>

static void warn_of_lost_records(const struct completion *completion,
                                 const struct journal_facts *facts, struct build *build)
{
    int64_t limit = facts->detail_limit_bytes;
    struct stat info;

    if (fstat(completion->fd, &info) != 0)
        return;
    if (limit > 0 && info.st_size > limit)
        build_warn(build,
                   "the journal passed its limit of %s, so later file use, call stacks and most "
                   "counter samples are missing%s: raise " VARIABLE_JOURNAL_LIMIT,
                   units_size(limit).text,
                   info.st_size > TICKET_FULL_LIMIT_FACTOR * limit
                       ? ", and so are the last programs"
                       : "");
    else if (limit > 0 && build->has_reads && info.st_size > ticket_reads_limit(limit))
        build_warn(build,
                   "the journal came near its limit of %s, so later reads of sources are missing: "
                   "raise " VARIABLE_JOURNAL_LIMIT,
                   units_size(limit).text);

    bool is_disk_full = completion->is_at_end && folder_disk_is_full(completion->journal);
    if (info.st_nlink == 0)
        build_warn(build, "the journal was removed during the build, so later processes are known "
                          "only from polling");
    if (is_disk_full)
        build_warn(build, "the journal's disk is full, so processes may be missing");
    if ((limit > 0 && info.st_size > ticket_reads_limit(limit)) || info.st_nlink == 0 ||
        is_disk_full)
        build->has_reads = false;
}

void completion_apply(const struct completion *completion, const struct journal_facts *facts,
                      struct build *build)
{
    warn_of_lost_records(completion, facts, build);
    if (completion->is_at_end) {
        folding_add_time_traces(build, completion->journal);
        declarations_read(build, declarations_budget_us(build));
        labels_read(build);
    }
    servers_warn(build);
    secrets_mask_build(build, completion->environment);
    naming_name_programs(build);
    caches_mark(build);
    activity_add_counters(build, facts->interval_us);
}
