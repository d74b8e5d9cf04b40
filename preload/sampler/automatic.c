#include "preload/sampler/automatic.h"

#include "shared/base/path.h"
#include "shared/session/log.h"
#include "shared/session/profile.h"
#include "shared/session/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *setting(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static bool is_on(const char *name)
{
    const char *value = setting(name);

    return value && strcmp(value, "0") != 0;
}

static void read_profile(struct ticket_profile *profile, struct error *err)
{
    const struct profile_texts texts = {
        .cpu = is_on("PROCTRACE_CPU_PROFILE") ? setting("PROCTRACE_CPU_PROFILE") : NULL,
        .heap = is_on("PROCTRACE_HEAP_PROFILE") ? setting("PROCTRACE_HEAP_PROFILE") : NULL,
        .only = setting("PROCTRACE_PROFILE_ONLY"),
        .duration = setting("PROCTRACE_PROFILE_DURATION"),
    };

    profile_parse(&texts, profile, err);
}

bool automatic_begin(const char *tool, char ticket[TICKET_MAX_SIZE])
{
    const char *output = setting("PROCTRACE_OUTPUT"), *interval = setting("PROCTRACE_INTERVAL");
    struct session_settings settings = {
        .tool = tool,
        .placement = PLACE_AUTOMATIC,
        .metadata = setting("PROCTRACE_METADATA"),
        .interval_ns = SESSION_DEFAULT_INTERVAL_NS,
        .ticket_flags = TICKET_AUTOMATIC | (is_on("PROCTRACE_NO_FILES") ? 0 : TICKET_FILES),
    };
    struct error bad_setting = {""}, bad_profile = {""}, err;
    char absolute[PATH_MAX];
    struct session session;

    log_init();
    if (output && path_make_absolute(output, absolute)) {
        settings.output = absolute;
        settings.placement = PLACE_NUMBERED;
    }
    if (interval)
        session_parse_interval(interval, &settings.interval_ns, &bad_setting);
    read_profile(&settings.profile, &bad_profile);
    if (!session_create(&session, &settings, &err)) {
        log_line("not tracing %s: %s", tool, err.message);
        return false;
    }

    bool begun = session_begin(&session, ticket, &err);
    if (begun) {
        log_line("tracing %s into %s", tool, session.journal);
    } else {
        log_line("not tracing %s: %s", tool, err.message);
        session_abandon(&session);
    }
    if (begun && *bad_setting.message) {
        log_line("PROCTRACE_INTERVAL: %s", bad_setting.message);
        session_warn(session.fd, bad_setting.message);
    }
    if (begun && *bad_profile.message) {
        log_line("not profiling: %s", bad_profile.message);
        session_warn(session.fd, bad_profile.message);
    }
    close(session.fd);
    return begun;
}
