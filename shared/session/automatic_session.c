#include "shared/session/automatic_session.h"

#include "shared/base/path.h"
#include "shared/session/log.h"
#include "shared/session/settings.h"
#include "shared/signal_safe/seal.h"
#include "shared/signal_safe/variables.h"

#include <stdlib.h>
#include <string.h>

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

static void read_profile(struct ticket_profile *profile, const char *stacks_path, struct error *err)
{
    const struct profile_texts texts = {
        .cpu = is_on(VARIABLE_CPU_PROFILE) ? setting(VARIABLE_CPU_PROFILE) : NULL,
        .heap = is_on(VARIABLE_HEAP_PROFILE) ? setting(VARIABLE_HEAP_PROFILE) : NULL,
        .only = setting(VARIABLE_PROFILE_ONLY),
        .duration = setting(VARIABLE_PROFILE_DURATION),
    };

    settings_parse_profile(&texts, profile, err);
    if (ticket_wants_stacks(profile) && seal_is_broken(stacks_path)) {
        *profile = (struct ticket_profile){0};
        error_set(err, "no call stacks were sampled: stacks.so" SEAL_COMPLAINT);
    }
}

bool automatic_session_create(struct automatic_session *automatic, const char *tool,
                              const char *stacks_path)
{
    const char *output = setting(VARIABLE_OUTPUT);
    struct session_settings settings = {
        .tool = tool,
        .placement = PLACE_AUTOMATIC,
        .metadata = setting(VARIABLE_METADATA),
        .ticket_flags = (is_on(VARIABLE_NO_FILES) ? 0 : TICKET_FILES) |
                        (is_on(VARIABLE_COMPILER_TRACES) ? TICKET_COMPILER_TRACES : 0),
    };
    struct error *problems = memset(automatic->problems, 0, sizeof automatic->problems), err = {""};

    log_init();
    if (output && path_make_absolute(output, automatic->output)) {
        settings.output = automatic->output;
        settings.placement = PLACE_NUMBERED;
    }
    settings_parse_interval(setting(VARIABLE_INTERVAL), &settings.interval_ns, &problems[0]);
    read_profile(&settings.profile, stacks_path, &problems[1]);
    settings_parse_keep(setting(VARIABLE_KEEP), &settings.keep, &problems[2]);
    settings_parse_journal_limit(setting(VARIABLE_JOURNAL_LIMIT), &settings.detail_limit_bytes,
                                 &problems[3]);
    if (session_create(&automatic->session, &settings, &err))
        return true;
    log_line("not tracing %s: %s", tool, err.message);
    return false;
}

void automatic_session_announce(const struct automatic_session *automatic)
{
    const struct session *session = &automatic->session;

    log_line("tracing %s into %s", session->settings.tool, session->journal);
    for (size_t i = 0; i < ARRAY_LEN(automatic->problems); i++) {
        if (*automatic->problems[i].message) {
            log_line("%s", automatic->problems[i].message);
            session_warn(session->fd, automatic->problems[i].message);
        }
    }
}

void automatic_session_abandon(const struct automatic_session *automatic, const struct error *err)
{
    log_line("not tracing %s: %s", automatic->session.settings.tool, err->message);
    session_abandon(&automatic->session);
}
