/* Checks of what a build inherits: its limits, and the variables that the trials run without. */
#include "cli/doctor/checks.h"

#include "cli/doctor/child.h"
#include "cli/support/install.h"
#include "shared/base/path.h"
#include "shared/session/settings.h"
#include "shared/signal_safe/child_env.h"
#include "shared/signal_safe/variables.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MEND_VARIABLE "correct or unset it"
#define MEND_PRELOAD "run `eval \"$(proctrace env)\"`, and correct whatever sets LD_PRELOAD"

static bool open_pipe(const void *context, struct error *err)
{
    int ends[2];

    (void)context;
    return pipe(ends) == 0 || error_from_errno(err, "cannot make a pipe");
}

/* Without this much every trial fails, and would blame the installation. */
void check_limits(const struct trials *trials, struct verdict *verdict)
{
    struct error err;

    (void)trials;
    if (!child_run(open_pipe, NULL, &err))
        verdict_broken(verdict, "raise `ulimit -u` and `ulimit -n`, or the cgroup's pids.max", "%s",
                       err.message);
    verdict_ok(verdict, "a process can start and open files");
}

static bool accepts_keep(const char *value, struct error *err)
{
    return settings_parse_keep(value, &(struct record_keep){0}, err);
}

static bool accepts_journal_limit(const char *value, struct error *err)
{
    return settings_parse_journal_limit(value, &(int64_t){0}, err);
}

static bool accepts_interval(const char *value, struct error *err)
{
    int64_t interval_ns;

    return settings_parse_interval(value, &interval_ns, err);
}

static bool accepts_profile(struct profile_texts texts, struct error *err)
{
    struct ticket_profile profile;

    return settings_parse_profile(&texts, &profile, err);
}

static bool is_off(const char *value)
{
    return strcmp(value, "0") == 0;
}

static bool accepts_cpu_rate(const char *value, struct error *err)
{
    return is_off(value) || accepts_profile((struct profile_texts){.cpu = value}, err);
}

static bool accepts_heap_period(const char *value, struct error *err)
{
    return is_off(value) || accepts_profile((struct profile_texts){.heap = value}, err);
}

static bool accepts_programs(const char *value, struct error *err)
{
    return accepts_profile((struct profile_texts){.only = value}, err);
}

static bool accepts_duration(const char *value, struct error *err)
{
    return accepts_profile((struct profile_texts){.duration = value}, err);
}

static bool leaves_tracing_on(const char *value, struct error *err)
{
    return *value != '1' || error_set(err, "it switches all tracing off");
}

static bool is_zero_or_one(const char *value, struct error *err)
{
    return *value == '1' || is_off(value) ||
           error_set(err, "'%s' has no effect, as only 1 switches tracing off", value);
}

static bool leaves_files_on(const char *value, struct error *err)
{
    return is_off(value) || error_set(err, "it switches file dependencies off");
}

static bool is_absolute(const char *value, struct error *err)
{
    return *value == '/' ||
           error_set(err, "'%s' is relative, so it moves with each build's folder", value);
}

static bool has_only_names(const char *value, struct error *err)
{
    return (!strchr(value, '/') && !strstr(value, " ,")) ||
           error_set(err, "'%s' must be names with no folder, and no space before a comma", value);
}

static bool has_only_pairs(const char *value, struct error *err)
{
    for (const char *item = value; *item; item += strspn(item, ",")) {
        size_t length = strcspn(item, ",");

        /* A value may be a secret, so it is not shown. */
        if (length > 0 && !memchr(item, ':', length))
            return error_set(err, "an item is not KEY:VALUE, and is dropped");
        item += length;
    }
    return true;
}

static bool can_be_written(const char *value, struct error *err)
{
    char tried[PATH_MAX];
    struct stat info;

    if (stat(value, &info) != 0)
        return check_folder_takes_files(value, tried, err);
    if (S_ISDIR(info.st_mode))
        return error_set(err, "'%s' is a folder", value);
    return access(value, W_OK) == 0 || error_from_errno(err, "cannot write '%s'", value);
}

static bool is_ticket(const char *value, struct error *err)
{
    return ticket_parse(value, &(struct ticket){0}) ||
           error_set(err, "it names no running build, and keeps automatic traces from starting");
}

/* What is broken here keeps proctrace-run from tracing. */
static const struct {
    const char *variable;
    bool (*holds)(const char *value, struct error *err);
    enum health otherwise;
    const char *mend;
} rules[] = {
    {"PROCTRACE_DISABLE", leaves_tracing_on, HEALTH_BROKEN, "unset PROCTRACE_DISABLE"},
    {"PROCTRACE_DISABLE", is_zero_or_one, HEALTH_LIMITED, "set it to 1, or unset it"},
    {VARIABLE_INTERVAL, accepts_interval, HEALTH_BROKEN, MEND_VARIABLE},
    {VARIABLE_CPU_PROFILE, accepts_cpu_rate, HEALTH_BROKEN, MEND_VARIABLE},
    {VARIABLE_HEAP_PROFILE, accepts_heap_period, HEALTH_BROKEN, MEND_VARIABLE},
    {VARIABLE_PROFILE_ONLY, accepts_programs, HEALTH_BROKEN, MEND_VARIABLE},
    {VARIABLE_PROFILE_DURATION, accepts_duration, HEALTH_BROKEN, MEND_VARIABLE},
    {VARIABLE_JOURNAL_LIMIT, accepts_journal_limit, HEALTH_BROKEN, MEND_VARIABLE},
    {VARIABLE_KEEP, accepts_keep, HEALTH_LIMITED, MEND_VARIABLE},
    {VARIABLE_NO_FILES, leaves_files_on, HEALTH_LIMITED, "unset PROCTRACE_NO_FILES"},
    {"PROCTRACE_DIR", is_absolute, HEALTH_LIMITED, "give it an absolute path"},
    {"PROCTRACE_ROOTS", has_only_names, HEALTH_LIMITED, MEND_VARIABLE},
    {VARIABLE_METADATA, has_only_pairs, HEALTH_LIMITED, MEND_VARIABLE},
    {VARIABLE_OUTPUT, can_be_written, HEALTH_LIMITED, MEND_VARIABLE},
    {"PROCTRACE_LOG", can_be_written, HEALTH_LIMITED, MEND_VARIABLE},
    {TICKET_VARIABLE, is_ticket, HEALTH_LIMITED, "unset " TICKET_VARIABLE},
};

static bool is_own_probe(const char *path)
{
    char folder[PATH_MAX], real[PATH_MAX];
    struct error ignored;

    if (!install_find_libraries(folder, &ignored) || !realpath(path, real))
        return false;

    char *own = mem_printf("%s/" PROBE_FILE_NAME, folder);
    bool same = strcmp(own, real) == 0;
    free(own);
    return same;
}

/* The loader has already tried the item for this process, and knows what came of it. */
static void judge_preloaded(const char *item, struct verdict *verdict)
{
    void *handle = dlopen(item, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *library;

    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0)
        verdict_limited(verdict, MEND_PRELOAD,
                        "LD_PRELOAD: %s does not load, so it traces nothing and each program "
                        "prints an error",
                        item);
    else if (!is_own_probe(library->l_name))
        verdict_limited(verdict, MEND_PRELOAD, "LD_PRELOAD: %s belongs to another proctrace", item);
    else if (*item != '/' && strchr(item, '/'))
        verdict_limited(verdict, MEND_PRELOAD,
                        "LD_PRELOAD: %s is relative, so it loads only in this folder", item);
    if (handle)
        dlclose(handle);
}

void check_environment(const struct trials *trials, struct verdict *verdict)
{
    const char *preload = getenv("LD_PRELOAD");
    char *list = mem_strdup(preload ? preload : "");
    bool has_probe = false;
    struct error err;

    (void)trials;
    for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
        const char *value = getenv(rules[i].variable);

        if (value && *value && !rules[i].holds(value, &err))
            verdict_add(verdict, rules[i].otherwise, rules[i].mend, "%s: %s", rules[i].variable,
                        err.message);
    }
    for (char *rest = list, *item; (item = strsep(&rest, ": "));) {
        if (strcmp(path_base(item), PROBE_FILE_NAME) == 0) {
            judge_preloaded(item, verdict);
            has_probe = true;
        }
    }
    free(list);
    if (getenv(TICKET_VARIABLE))
        verdict_ok(verdict, "this is inside a traced build");
    else
        verdict_ok(verdict, "automatic tracing is %s",
                   has_probe ? "on" : "off (see proctrace env)");
}
