#include "shared/graph/roles.h"

#include "shared/tools/naming.h"
#include "shared/tools/project_files.h"

#include <stdlib.h>

/* A root that is no known tool is a driver if it used this much CPU time, and this share of all. */
#define LEAST_DRIVER_US (250 * US_PER_MS)
#define LEAST_DRIVER_PERCENT 5

enum mark {
    HAS_CHILDREN = 1, /* it, or a later program in its process, started another process */
    HAS_OWN_CHILDREN = 2,
    IN_LONE_ROOT = 4, /* a root process that starts no other, and is its own step */
};

struct finder {
    const struct build *build;
    const struct program *programs;
    uint32_t count;
    const struct servers *servers;
    struct steps *steps;
    uint8_t *marks;
    int64_t *cpu_us; /* by invocation */
};

static void note_children(struct finder *finder)
{
    uint32_t *last = finder->steps->last_in_process = mem_alloc(finder->count, sizeof *last);

    for (uint32_t i = finder->count; i-- > 0;) {
        const struct program *program = &finder->programs[i];

        finder->cpu_us[program->invocation] += program_cpu_us(program);
        last[i] = MAX_OF(last[i], i);
        if (program->parent < i && program->in_place)
            last[program->parent] = MAX_OF(last[program->parent], last[i]);
        if (program->parent < i)
            finder->marks[program->parent] |= program->in_place ? finder->marks[i] & HAS_CHILDREN
                                                                : HAS_CHILDREN | HAS_OWN_CHILDREN;
    }
}

static void join(struct finder *finder, uint32_t index, enum role role, uint32_t member)
{
    finder->steps->roles[index] = (uint8_t)role;
    finder->steps->of_program[index] = finder->steps->of_program[member];
}

/* Without a step if its role has none, and else in a new one. */
static void begin(struct finder *finder, uint32_t index, enum role role)
{
    finder->steps->roles[index] = (uint8_t)role;
    finder->steps->of_program[index] =
        role == ROLE_PART || role_drives(role) ? (uint32_t)finder->steps->count++ : NO_STEP;
}

static enum role role_in_driver(const struct program *program)
{
    return naming_is_shell(program) ? ROLE_LAUNCHER : ROLE_DRIVER;
}

/* A root, or what a scheduler became by exec. */
static enum role role_of_head(const struct finder *finder, uint32_t index,
                              const struct tool_call *call)
{
    const struct program *program = &finder->programs[index];
    int64_t cpu_us = program_cpu_us(program);

    return cpu_us >= LEAST_DRIVER_US &&
                   cpu_us >= finder->cpu_us[program->invocation] / 100 * LEAST_DRIVER_PERCENT &&
                   !naming_is_scheduler(program) && !call->tool->jobs.short_option &&
                   !naming_is_shell(program)
               ? ROLE_DRIVER
               : ROLE_SCHEDULER;
}

static bool runs_scripts(const struct finder *finder, uint32_t index)
{
    enum role role = finder->steps->roles[index];

    return role != ROLE_PART && program_has_trait(&finder->programs[index], TOOL_RUNS_SCRIPTS);
}

/* The `sh -c` that runs a package's script, or a subshell of that. */
static bool is_script(const struct finder *finder, uint32_t index, const struct tool_call *call)
{
    const struct program *program = &finder->programs[index];

    if (call->tool->style != STYLE_SHELL || !tool_shell_string(call) ||
        (!(finder->marks[index] & HAS_OWN_CHILDREN) && program->ending != ENDING_EXEC))
        return false;
    return program->forked ? finder->steps->roles[program->parent] == ROLE_SCRIPT
                           : runs_scripts(finder, program->parent);
}

/* Polling finds `env node npm` or `node npm` by chance, and both must give the same steps. */
static bool becomes_scheduler(const struct finder *finder, uint32_t index,
                              const struct tool_call *call)
{
    uint32_t parent = finder->programs[index].parent;

    return call->tool->style == STYLE_WRAPPER &&
           (finder->steps->roles[parent] == ROLE_SCRIPT || runs_scripts(finder, parent)) &&
           naming_is_scheduler(&finder->programs[finder->steps->last_in_process[index]]);
}

/* Returns false if the program hands out no work, and so is a part of some step. */
static bool assign_scheduler(struct finder *finder, uint32_t index, const struct tool_call *call)
{
    const struct program *program = &finder->programs[index];
    bool is_root = program->parent >= index, has_children = finder->marks[index] & HAS_CHILDREN;
    enum role above = is_root ? ROLE_SCHEDULER : finder->steps->roles[program->parent];
    bool drives = !program->forked && tool_has(call, TOOL_DRIVES);

    if (finder->marks[index] & IN_LONE_ROOT && !(is_root && drives))
        return false;
    /* The make that a link starts for parallel LTO is a part of that link. */
    if (above == ROLE_PART && naming_is_scheduler(program) &&
        tool_compiles_or_links(tool_of_program(&finder->programs[program->parent]).tool))
        return false;
    /* A project's own test may well be called `stack`. */
    if (!is_root && !has_children && program->exe && naming_is_scheduler(program) &&
        !tool_has(call, TOOL_OBEYS_JOBS) && !drives &&
        project_file_is_own(finder->build, index, program->exe))
        return false;
    if (drives) {
        begin(finder, index, role_in_driver(program));
    } else if (is_root || (program->in_place && above == ROLE_SCHEDULER && has_children)) {
        /* `env ./build.sh` carries on the work; a script's `exec cc` is a step. */
        if (!is_root && finder->marks[program->parent] & HAS_OWN_CHILDREN &&
            tool_compiles_or_links(call->tool))
            return false;
        begin(finder, index, role_of_head(finder, index, call));
    } else if (is_script(finder, index, call)) {
        begin(finder, index, ROLE_SCRIPT);
    } else if (naming_is_scheduler(program) || becomes_scheduler(finder, index, call)) {
        begin(finder, index, ROLE_SCHEDULER);
    } else {
        return false;
    }
    return true;
}

/* A driver's step has its whole process, and all that its launching script does to find and start
 * the interpreter. */
static bool continue_driver(struct finder *finder, uint32_t index, const struct tool_call *call)
{
    const struct program *program = &finder->programs[index];
    enum role above = finder->steps->roles[program->parent];

    if (!role_drives(above) || (above == ROLE_DRIVER && !program->in_place) ||
        (naming_is_scheduler(program) && !tool_has(call, TOOL_DRIVES)))
        return false;

    bool carries_on = program->in_place || call->tool->style == STYLE_INTERPRETER ||
                      tool_has(call, TOOL_DRIVES) || naming_is_shell(program);
    join(finder, index, carries_on ? role_in_driver(program) : ROLE_PART, program->parent);
    return true;
}

/* A driver's server is a part of that driver, and its jobs are steps. A compiler cache's jobs are
 * parts of the steps that asked for them. */
static bool serve_client(struct finder *finder, uint32_t index, const struct tool_call *call)
{
    enum service service = servers_service(finder->servers, index);

    if (service == SERVICE_NONE)
        return false;

    uint32_t client = servers_request(finder->servers, index)->client;
    bool drives = role_drives(finder->steps->roles[client]);
    if (finder->steps->of_program[client] == NO_STEP)
        return false;
    if (service == SERVICE_SERVER && !drives)
        begin(finder, index, ROLE_SERVER);
    else if (service != SERVICE_JOB || !drives)
        join(finder, index, service == SERVICE_SERVER ? ROLE_DRIVER : ROLE_PART, client);
    else if (!assign_scheduler(finder, index, call))
        begin(finder, index, ROLE_PART);
    return true;
}

static void assign(struct finder *finder, uint32_t index)
{
    const struct program *program = &finder->programs[index];
    struct tool_call call = tool_of_program(program);
    bool is_root = program->parent >= index;

    if (is_root ? !(finder->marks[index] & HAS_CHILDREN)
                : program->in_place && finder->marks[program->parent] & IN_LONE_ROOT)
        finder->marks[index] |= IN_LONE_ROOT;
    if (serve_client(finder, index, &call) || (!is_root && continue_driver(finder, index, &call)) ||
        assign_scheduler(finder, index, &call))
        return;
    if (!is_root && finder->steps->roles[program->parent] == ROLE_PART)
        join(finder, index, ROLE_PART, program->parent);
    else
        begin(finder, index, ROLE_PART);
}

void roles_assign(const struct build *build, const struct servers *servers, struct steps *steps)
{
    struct finder finder = {
        .build = build,
        .programs = build->programs.items,
        .count = (uint32_t)build->programs.count,
        .servers = servers,
        .steps = steps,
        .marks = mem_alloc(build->programs.count, sizeof *finder.marks),
        .cpu_us = mem_alloc(MAX_OF(build->invocations.count, 1), sizeof *finder.cpu_us),
    };

    steps->of_program = mem_alloc(finder.count, sizeof *steps->of_program);
    steps->roles = mem_alloc(finder.count, sizeof *steps->roles);
    note_children(&finder);
    for (uint32_t i = 0; i < finder.count; i++)
        assign(&finder, i);
    free(finder.marks);
    free(finder.cpu_us);
}
