#include "shared/graph/step_name.h"

#include "shared/base/path.h"
#include "shared/graph/namesakes.h"
#include "shared/graph/own_time.h"
#include "shared/model/paths.h"
#include "shared/tools/naming.h"
#include "shared/tools/portable.h"
#include "shared/tools/subject.h"
#include "shared/tools/tool_table.h"

#include <stdlib.h>
#include <string.h>

/* Up to this time, a program that starts others is taken for a shell or a driver, and it names its
 * step only if it took many times as long as any child. So does a wrapper such as libtool,
 * and one that rewrites the product of another. */
#define DRIVER_US 50000
#define DRIVER_DISCOUNT 16
#define MANY_PROGRAMS 8
/* Which of a few short programs takes longest is chance, so the one that makes the step's product
 * is given this lead. */
#define MAKER_LEAD_US 100000

/* The schedulers that a step started. */
struct nested {
    uint32_t first, count;
};

struct namer {
    const struct build *build;
    struct steps *steps;
    float *claims;         /* by program */
    struct nested *nested; /* by step */
    struct buffer scratch;
};

/* A compiler, linker or archiver that works on a file, unlike a driver that only starts them. */
static bool is_maker(const struct program *program, const struct tool_call *call,
                     bool starts_others)
{
    return (tool_compiles_or_links(call->tool) || call->tool->style == STYLE_ARCHIVER) &&
           !tool_has(call, TOOL_FINISHES) && strchr(program->name, ' ') &&
           (!starts_others || program_cpu_us(program) >= DRIVER_US);
}

/* A linker such as mold does its own work in a fork. A shell's fork is a command in itself. */
static bool works_for_parent(const struct build *build, const struct steps *steps, size_t index)
{
    const struct program *program = &build->programs.items[index];

    return program->forked && program->parent < index &&
           steps->of_program[program->parent] == steps->of_program[index] &&
           !naming_is_shell(program);
}

/* Each program's claim to name its step: its own time, weighed by its role. */
static float *find_claims(const struct build *build, const struct steps *steps)
{
    float *claims = own_times_find(build, steps);
    bool *starts_others = mem_alloc(build->programs.count, sizeof *starts_others);

    for (size_t i = build->programs.count; i-- > 0;) {
        const struct program *program = &build->programs.items[i];

        if (works_for_parent(build, steps, i)) {
            claims[program->parent] += claims[i];
            starts_others[program->parent] |= starts_others[i];
            claims[i] = -1;
            continue;
        }

        struct tool_call call = tool_of_program(program);
        bool is_driver = starts_others[i] || program->forked;
        if (is_maker(program, &call, is_driver))
            claims[i] += MAKER_LEAD_US;
        else if ((is_driver && (claims[i] < DRIVER_US || call.tool->style == STYLE_WRAPPER)) ||
                 tool_has(&call, TOOL_REWRITES))
            claims[i] /= DRIVER_DISCOUNT;
        if (program->parent < i)
            starts_others[program->parent] = true;
    }
    free(starts_others);
    return claims;
}

static struct nested *find_nested(const struct build *build, const struct steps *steps)
{
    struct nested *nested = mem_alloc(steps->count, sizeof *nested);

    for (uint32_t i = 0; i < build->programs.count; i++) {
        uint32_t parent = build->programs.items[i].parent;
        uint32_t outer = parent < i ? steps->of_program[parent] : NO_STEP;

        if (outer != NO_STEP && steps->of_program[i] != outer && nested[outer].count++ == 0)
            nested[outer].first = i;
    }
    return nested;
}

/* "sh: gcc tcp.c" and "ccache gcc tcp.c" are both "gcc tcp.c". */
static const char *without_wrappers(const char *name)
{
    for (const char *space; (space = strchr(name, ' ')) && space > name && space[1] != '(';) {
        char word[16] = "";

        memcpy(word, name, MIN_OF((size_t)(space - name), sizeof word - 1));
        if (space[-1] != ':' &&
            tool_of_command((struct words){word, 1}).tool->style != STYLE_WRAPPER)
            break;
        name = space + 1;
    }
    return name;
}

/* What a step made. */
struct product {
    const char *path; /* the last of the files that say most; NULL if none has a lasting name */
    bool is_one_of_several;
    bool is_side_output;
};

static void offer_output(struct product *product, const char *path)
{
    bool is_side_output = tool_file_is(path, FILE_SIDE_OUTPUT);

    if (product->path && is_side_output && !product->is_side_output)
        return;
    product->is_one_of_several = product->path && is_side_output == product->is_side_output &&
                                 (product->is_one_of_several || strcmp(product->path, path) != 0);
    product->path = path;
    product->is_side_output = is_side_output;
}

/* Also sets `writes`. */
static struct product find_product(struct namer *namer, struct step *step)
{
    const struct program *programs = namer->build->programs.items;
    struct product product = {0};

    for (uint32_t i = step->first; i != NO_PROGRAM; i = namer->steps->next_program[i]) {
        struct origin origin = {
            programs[i].cwd, {programs[i].pid, programs[step->first].pid}, false};

        FOR_EACH_ACCESS (access, namer->build, &programs[i]) {
            const char *path = access_path(namer->build, access, ACCESS_WRITE);

            step->writes |= path != NULL;
            buffer_truncate(&namer->scratch, 0);
            if (path && portable_add_path(&namer->scratch, &origin, path))
                offer_output(&product, path);
        }
    }
    return product;
}

/* A compiler runs once for each source that its driver was given, and none speaks for the rest. */
static uint32_t driver_of_many(const struct namer *namer, uint32_t index)
{
    const struct program *programs = namer->build->programs.items;
    uint32_t parent = programs[index].parent;

    if (parent >= index || namer->steps->of_program[parent] != namer->steps->of_program[index] ||
        !subject_counts_sources(programs[parent].name) ||
        tool_of_program(&programs[index]).tool->style != STYLE_COMPILER)
        return index;
    return parent;
}

/* Sets `main`. Returns false for a script of many small programs, such as config.status, which is
 * named for itself alone. */
static bool choose_main(const struct namer *namer, struct step *step)
{
    const struct program *programs = namer->build->programs.items;
    uint32_t count = 0, spanning = step->first; /* the innermost that lasts for nearly all of it */

    if (step->wraps_scheduler && !step->drives)
        return true;
    for (uint32_t i = step->first; i != NO_PROGRAM; i = namer->steps->next_program[i], count++) {
        if (namer->claims[i] >= namer->claims[step->main])
            step->main = i;
        if (!programs[i].forked &&
            (programs[i].end_us - programs[i].start_us) / 4 >= step_wall_us(step) / 5)
            spanning = i;
    }
    if (step->drives)
        return false;
    step->main = driver_of_many(namer, step->main);

    bool is_script =
        count > MANY_PROGRAMS &&
        tool_of_program(&programs[spanning]).tool->style != STYLE_WRAPPER &&
        programs[step->main].end_us - programs[step->main].start_us < step_wall_us(step) / 4;
    if (is_script)
        step->main = spanning;
    if (count > 1 && program_has_trait(&programs[step->first], TOOL_NAMES_STEP))
        step->main = step->first;
    return !is_script;
}

/* The text of `for dir in a b; do make -C $dir; done` says less than the makes that it ran. */
static const char *name_for_nested(struct namer *namer, struct nested nested)
{
    const char *name = namer->build->programs.items[nested.first].name;

    return nested.count == 1
               ? name
               : pool_printf(&namer->steps->pool, "%s and %u more", name, nested.count - 1);
}

static const char *name_of(struct namer *namer, const struct step *step, struct product product)
{
    const struct program *main = &namer->build->programs.items[step->main];
    const char *name = main->name;
    struct buffer *text = &namer->scratch;

    if (step->nested_us > 0) {
        struct tool_call call = tool_of_program(main);

        if (call.tool->style == STYLE_SHELL && tool_shell_string(&call))
            return name_for_nested(namer, namer->nested[step - namer->steps->items]);
    }
    /* A shell that started and wrote nothing, as in `if false; then gcc; fi`, stays a shell. */
    if (step->writes || !strstr(name, ": "))
        name = without_wrappers(name);

    const char *rest = name + strcspn(name, " ");
    bool only_counts = *rest && rest[1] == '(' && subject_counts_sources(name);
    if (!product.path || (*rest && (!only_counts || product.is_one_of_several)))
        return name;
    buffer_truncate(text, 0);
    buffer_append(text, name, (size_t)(rest - name));
    subject_add_file(text, product.path);
    buffer_add(text, rest);
    return pool_intern(&namer->steps->pool, buffer_text(text));
}

/* The program whose toolchain knows the step; NO_PROGRAM if there is none. */
static uint32_t find_boss(const struct namer *namer, const struct step *step)
{
    const struct steps *steps = namer->steps;
    uint32_t boss = step->scheduler;

    while (boss != NO_PROGRAM && steps->roles[boss] == ROLE_SCRIPT)
        boss = namer->build->programs.items[boss].parent;
    if (boss == NO_PROGRAM || steps->of_program[boss] == NO_STEP)
        return boss;
    return role_drives(steps->roles[boss]) ? steps->items[steps->of_program[boss]].first
                                           : NO_PROGRAM;
}

/* Looks through wrappers such as env. A sandbox may hide its command's program, but not its words.
 */
static enum title ask_toolchain(struct buffer *out, const struct namer *namer,
                                const struct step *step, const struct toolchain *toolchain,
                                const char *product)
{
    const struct program *programs = namer->build->programs.items;
    struct untitled_step untitled = {&programs[step->command],
                                     tool_of_program(&programs[step->command]), .product = product};
    struct buffer name = {0};

    if (untitled.call.tool->style == STYLE_WRAPPER) {
        untitled.command = &programs[namer->steps->last_in_process[step->command]];
        untitled.call = tool_of_program(untitled.command);
    }
    if (tool_has(&untitled.call, TOOL_STANDS_IN))
        untitled.call = tool_of_command(naming_wrapped_command(untitled.call));
    naming_add_command(&name, untitled.call, untitled.command->cwd);
    untitled.name = without_wrappers(buffer_text(&name));

    enum title title = toolchain->add_title(out, &untitled);
    buffer_free(&name);
    return title;
}

static enum title add_title(struct buffer *out, const struct namer *namer, const struct step *step,
                            const char *product)
{
    const struct program *programs = namer->build->programs.items, *first = &programs[step->first];
    uint32_t boss = find_boss(namer, step);
    const struct toolchain *toolchain =
        boss == NO_PROGRAM ? NULL : tool_of_program(&programs[boss]).tool->toolchain;
    uint32_t second = namer->steps->next_program[step->first];
    enum title title = TITLE_NONE;

    if (naming_goes_by_label(namer->build, first)) {
        buffer_add(out, first->label);
        return TITLE_WHOLE;
    }
    if (toolchain && toolchain->add_title && !first->forked)
        title = ask_toolchain(out, namer, step, toolchain, product);
    if (second != NO_PROGRAM && naming_is_shell(first) &&
        program_has_trait(&programs[second], TOOL_NAMES_STEP) &&
        programs[second].end_us - programs[second].start_us > step_wall_us(step) / 2)
        first = &programs[second];
    if (title != TITLE_NONE || first->forked ||
        !(step->drives || program_has_trait(first, TOOL_NAMES_STEP)))
        return title;
    buffer_truncate(out, 0);
    naming_add_command(out, tool_of_program(first), first->cwd);
    return step->drives ? TITLE_IN_FOLDER : TITLE_WHOLE;
}

/* The package whose script the step is in, or else its folder; NULL where the build began. */
static const char *place_of(const struct namer *namer, const struct step *step)
{
    const struct build *build = namer->build;
    const struct program *programs = build->programs.items, *placed = &programs[step->command];
    uint32_t root =
        build->invocations.count > 0 ? build->invocations.items[placed->invocation].root : 0;

    while (placed->parent != NO_PROGRAM && namer->steps->roles[placed->parent] == ROLE_SCRIPT)
        placed = &programs[placed->parent];
    if (!placed->cwd || placed->cwd == programs[root].cwd)
        return NULL;
    if (placed->label)
        return placed->label;

    const char *folder = path_base(placed->cwd);
    return *folder && portable_random_prefix(folder, strlen(folder)) == 0 ? folder : NULL;
}

static bool name_by_title(struct namer *namer, struct step *step, const char *product)
{
    struct buffer *text = &namer->scratch;

    buffer_truncate(text, 0);

    enum title title = add_title(text, namer, step, product);
    if (title == TITLE_NONE)
        return false;
    step->title = pool_intern(&namer->steps->pool, buffer_text(text));
    step->title_needs_folder = title != TITLE_WHOLE;
    step->is_worker = title == TITLE_OF_WORKER;

    const char *place = step->title_needs_folder ? place_of(namer, step) : NULL;
    const char *subject = strchr(step->title, ' ');
    if (place && !(subject && strcmp(subject + 1, place) == 0)) {
        buffer_add(text, " in ");
        subject_add_path_text(text, place);
    }
    step->name = step->plain_name = pool_intern(&namer->steps->pool, buffer_text(text));
    return true;
}

void step_names_choose(const struct build *build, struct steps *steps)
{
    struct namer namer = {build, steps, find_claims(build, steps), find_nested(build, steps), {0}};
    const char **outputs = mem_alloc(steps->count, sizeof *outputs);

    for (size_t i = 0; i < steps->count; i++) {
        struct step *step = &steps->items[i];
        struct product product = find_product(&namer, step);
        bool shows_product = choose_main(&namer, step);

        if (name_by_title(&namer, step, product.path))
            continue;
        outputs[i] = product.path;
        if (!shows_product)
            product.path = NULL;
        step->name = step->plain_name = name_of(&namer, step, product);
    }
    buffer_free(&namer.scratch);
    free(namer.claims);
    free(namer.nested);
    namesakes_tell_apart(build, steps, outputs);
    free(outputs);
}
