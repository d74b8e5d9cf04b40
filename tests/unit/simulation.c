#include "tests/unit/simulation.h"

#include "tests/unit/model_support.h"

#include <signal.h>
#include <stdlib.h>

enum {
    SLOTS = 8
};

enum phase {
    PHASE_FREE,
    PHASE_STARTING,
    PHASE_RUNNING,
    PHASE_EXITING,
    PHASE_ZOMBIE,
    PHASE_REAPED, /* its pid is free once its parent has recorded that */
};

/* Its pid is ROOT_PID plus its slot. */
struct task {
    enum phase phase;
    struct task *parent;
    uint32_t program;
    int status;
    int64_t cpu_us, children_us;
    struct test_journal unsent;
};

struct world {
    struct simulation *out;
    struct task tasks[SLOTS];
    uint64_t random;
    int64_t now_us;
};

static int32_t pid_of(const struct world *world, const struct task *task)
{
    return task ? ROOT_PID + (int32_t)(task - world->tasks) : 1;
}

static struct true_program *program_of(const struct world *world, const struct task *task)
{
    return &world->out->programs.items[task->program];
}

static const char *any_command(struct world *world)
{
    static const char *const commands[] = {"cc", "ld", "make", "sh"};

    return commands[seeded_below(&world->random, ARRAY_LEN(commands))];
}

static void begin_program(struct world *world, struct task *task, uint32_t parent,
                          const char *command)
{
    task->program = (uint32_t)world->out->programs.count;
    task->phase = PHASE_STARTING;
    *ARRAY_PUSH(&world->out->programs) =
        (struct true_program){pid_of(world, task), parent, world->now_us, 0, command, ENDING_EXIT};
}

static struct task *find_task(struct world *world, const struct task *parent, enum phase phase)
{
    for (struct task *task = world->tasks + 1; task < world->tasks + SLOTS; task++)
        if (task->parent == parent && task->phase == phase)
            return task;
    return NULL;
}

static void start_child(struct world *world, struct task *task, const char *command)
{
    struct task *child = find_task(world, NULL, PHASE_FREE);

    if (!child)
        return;
    child->parent = task;
    begin_program(world, child, task->program, command);
    if (command)
        journal_spawn(&task->unsent, pid_of(world, child), world->now_us, command, false);
}

static void exec_program(struct world *world, struct task *task)
{
    const char *command = any_command(world);

    journal_exec(&task->unsent, command, task->cpu_us, task->children_us);
    if (seeded_below(&world->random, 4) == 0) {
        journal_put(&task->unsent, RECORD_EXEC_FAILED, NULL, 0, NULL, 0);
        return;
    }
    program_of(world, task)->ending = ENDING_EXEC;
    begin_program(world, task, task->program, command);
}

static void wait_or_end(struct world *world, struct task *task, bool may_end)
{
    struct task *child = find_task(world, task, PHASE_ZOMBIE);

    if (child) {
        task->children_us += child->cpu_us + child->children_us;
        journal_wait(&task->unsent, pid_of(world, child), child->status,
                     child->cpu_us + child->children_us);
        child->phase = PHASE_REAPED;
        return;
    }
    for (size_t i = 0; i < SLOTS; i++)
        may_end &= world->tasks[i].parent != task;
    if (!may_end)
        return;
    task->phase = PHASE_EXITING;
    if (task->parent && seeded_below(&world->random, 5) == 0) {
        task->status = SIGKILL;
        program_of(world, task)->ending = ENDING_SIGNAL;
    } else {
        journal_exit(&task->unsent, 0, task->cpu_us, task->children_us);
    }
}

static void send_records(struct world *world, struct task *task)
{
    struct task *reaped = find_task(world, task, PHASE_REAPED);

    buffer_append(&world->out->journal, buffer_text(&task->unsent.bytes), task->unsent.bytes.size);
    buffer_free(&task->unsent.bytes);
    if (reaped)
        *reaped = (struct task){0};
}

static void take_turn(struct world *world, struct task *task, bool growing)
{
    struct true_program *program = program_of(world, task);
    int64_t cpu_us = 1 + seeded_below(&world->random, 500);
    uint32_t choice = seeded_below(&world->random, 7);

    send_records(world, task);
    if (task->phase == PHASE_EXITING) {
        task->phase = PHASE_ZOMBIE;
        return;
    }
    world->now_us += cpu_us;
    task->cpu_us += cpu_us;
    program->cpu_us += cpu_us;
    journal_at(&task->unsent, world->now_us, pid_of(world, task), pid_of(world, task->parent));
    if (task->phase == PHASE_STARTING) {
        task->phase = PHASE_RUNNING;
        if (program->command)
            journal_start(&task->unsent, program->command, task->cpu_us);
        else
            journal_fork(&task->unsent, program->start_us);
    } else if (growing && choice < 2) {
        start_child(world, task, choice == 0 ? any_command(world) : NULL);
    } else if (growing && choice == 2) {
        exec_program(world, task);
    } else {
        wait_or_end(world, task, task->parent || !growing);
    }
}

/* A fork that went on to exec is no program: its time and its children are its forker's. */
static void dissolve_forks(struct simulation *simulation)
{
    struct true_program *programs = simulation->programs.items;
    uint32_t *place = mem_alloc(simulation->programs.count, sizeof *place), kept = 1;

    for (size_t i = 1; i < simulation->programs.count; i++) {
        struct true_program program = programs[i];

        program.parent = place[program.parent];
        if (!program.command && program.ending == ENDING_EXEC) {
            place[i] = program.parent;
            programs[program.parent].cpu_us += program.cpu_us;
        } else {
            place[i] = kept++;
            programs[place[i]] = program;
        }
    }
    simulation->programs.count = kept;
    free(place);
}

void simulation_run(struct simulation *simulation, uint64_t seed, size_t program_count)
{
    struct world world = {.out = simulation, .random = seed};
    struct task *root = world.tasks;

    *simulation = (struct simulation){0};
    begin_program(&world, root, NO_PROGRAM, "make");
    journal_begin(&root->unsent);
    send_records(&world, root);
    for (root->phase = PHASE_RUNNING; root->phase != PHASE_ZOMBIE;) {
        struct task *task = &world.tasks[seeded_below(&world.random, SLOTS)];

        if (task->phase != PHASE_FREE && task->phase < PHASE_ZOMBIE)
            take_turn(&world, task, simulation->programs.count < program_count);
    }
    dissolve_forks(simulation);
}

void simulation_free(struct simulation *simulation)
{
    buffer_free(&simulation->journal);
    free(simulation->programs.items);
}
