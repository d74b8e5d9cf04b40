/* checks: each judges one thing, from the trials or from a trial of its own, and adds at least one
 * note. examine.c lists them in order, with what each needs. */
#pragma once

#include "cli/doctor/diagnosis.h"
#include "cli/doctor/trials.h"

#define MEND_REINSTALL "install proctrace again, and keep its bin and lib folders side by side"

typedef void check_function(const struct trials *trials, struct verdict *verdict);

/* check_libraries.c */
check_function check_libraries, check_function_names, check_ctf_reader;
/* Loads a file of the installed lib folder in a child, and looks up `symbol` unless it is NULL. */
bool check_library_loads(const char *file, const char *symbol, struct error *err);

/* check_tracing.c */
check_function check_launcher, check_automatic, check_children, check_files, check_cpu_time,
    check_wait, check_io, check_cpu_profile, check_heap_profile;

/* check_machine.c */
check_function check_polling, check_counters, check_pressure, check_cgroup, check_oom;

/* check_folder.c */
check_function check_folder, check_journals;
/* Tries a write in the folder, or where it would be made. `tried` is set to that place. */
bool check_folder_takes_files(const char *folder, char tried[PATH_MAX], struct error *err);

/* check_environment.c */
check_function check_limits, check_environment;

/* check_tools.c */
check_function check_build_tools, check_servers;
