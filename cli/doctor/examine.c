/* The doctor's checks, in order, with what each needs. */
#include "cli/doctor/diagnosis.h"

#include "cli/doctor/checks.h"
#include "cli/doctor/child.h"
#include "cli/launcher/descriptors.h"

#include <string.h>
#include <sys/stat.h>

static const struct check {
    const char *id, *title;
    check_function *run;
    const char *needs; /* the id of an earlier check that must have been made and not be broken */
    bool is_essential; /* if it is broken, builds cannot be traced */
} checks[] = {
    {"limits", "Process limits", check_limits, .is_essential = true},
    {"libraries", "Libraries", check_libraries, .needs = "limits"},
    {"environment", "Environment", check_environment, .is_essential = true},
    {"folder", "Trace folder", check_folder, .is_essential = true},
    {"journals", "Killed builds", check_journals, .needs = NULL},
    {"launcher", "proctrace-run", check_launcher, "limits", .is_essential = true},
    {"children", "Child processes", check_children, "launcher", .is_essential = true},
    {"automatic", "Automatic tracing", check_automatic, .needs = "children"},
    {"files", "File dependencies", check_files, .needs = "children"},
    {"cpu_time", "CPU time", check_cpu_time, .needs = "children"},
    {"cpu_wait", "Run-queue wait", check_wait, .needs = "children"},
    {"io", "Storage I/O", check_io, .needs = "children"},
    {"polling", "Polling", check_polling, .needs = "launcher"},
    {"counters", "Machine counters", check_counters, .needs = "launcher"},
    {"pressure", "Pressure", check_pressure, .needs = "launcher"},
    {"cgroup", "Cgroup limits", check_cgroup, .needs = "launcher"},
    {"oom", "OOM kills", check_oom, .needs = "launcher"},
    {"cpu_profile", "CPU profiles", check_cpu_profile, .needs = "children"},
    {"heap_profile", "Heap profiles", check_heap_profile, .needs = "children"},
    {"function_names", "Function names", check_function_names, .needs = "limits"},
    {"ctf", "CTF reader", check_ctf_reader, .needs = "launcher"},
    {"build_tools", "Build tools", check_build_tools, .needs = NULL},
    {"servers", "Compile servers", check_servers, .needs = NULL},
};

/* The broken check that keeps this one from being made, or NULL. */
static const struct check *find_obstacle(const struct diagnosis *diagnosis, size_t index)
{
    const char *needs = checks[index].needs;

    while (needs && index-- > 0) {
        if (strcmp(checks[index].id, needs) != 0)
            continue;
        if (diagnosis->verdicts.items[index].health == HEALTH_BROKEN)
            return &checks[index];
        needs = checks[index].needs;
    }
    return NULL;
}

void examine_machine(struct diagnosis *diagnosis)
{
    struct trials trials;

    *diagnosis = (struct diagnosis){.can_trace = true};
    descriptors_reserve_standard();

    mode_t users_mask = umask(S_IRWXG | S_IRWXO);
    child_hold_signals();
    trials_run(&trials);
    for (size_t i = 0; i < ARRAY_LEN(checks); i++) {
        const struct check *check = &checks[i], *obstacle = find_obstacle(diagnosis, i);
        struct verdict verdict = {.id = check->id, .title = check->title};

        if (obstacle)
            verdict_add(&verdict, HEALTH_SKIPPED, NULL, "mend \"%s\" first", obstacle->title);
        else
            check->run(&trials, &verdict);
        if (check->is_essential && verdict.health == HEALTH_BROKEN)
            diagnosis->can_trace = false;
        *ARRAY_PUSH(&diagnosis->verdicts) = verdict;
    }
    trials_free(&trials);
    child_release_signals();
    umask(users_mask);
}
