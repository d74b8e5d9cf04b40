#include "cli/answers/rebuild/cause_words.h"

#include "shared/tools/project_files.h"

#include <stdio.h>

#define ONLY_IF_IT_DIFFERS                                                                        \
    "Write the file only when its contents differ, as by cmp or copy_if_different. Under ninja, " \
    "the rule also needs restat = 1."

static const struct {
    const char *kind, *remedy;
} reasons[] = {
    [REASON_NEWER_INPUT] = {"changed_input", NULL},
    [REASON_REWRITTEN_INPUT] = {"changed_input", NULL},
    [REASON_NEW_COMMAND] = {"changed_command", NULL},
    [REASON_MISSING_OUTPUT] = {"missing_output", NULL},
    [REASON_FIRST_BUILD] = {"missing_output", NULL},
    [REASON_UNKNOWN] = {"unknown", NULL},
    [REASON_UNMADE_OUTPUT] =
        {"missing_output",
         "Have the rule write that file, or name the file that it does write. If the rule is meant "
         "to run each time, let others need it only for order."},
    [REASON_OUTPUT_STAYS_OLD] =
        {"changed_input", "Give the rule a stamp file as its target, and touch that each time."},
    [REASON_FORCED] = {"changed_input", ONLY_IF_IT_DIFFERS},
    [REASON_ALWAYS_WRITTEN] = {"changed_input", ONLY_IF_IT_DIFFERS},
    [REASON_FUTURE_INPUT] = {"changed_input",
                             "Touch the file, and check the clock of the machine that wrote it."},
};

const char *cause_kind(const struct cause *cause)
{
    return reasons[cause->reason].kind;
}

const char *cause_remedy(const struct cause *cause)
{
    return reasons[cause->reason].remedy;
}

struct amount steps_counted(size_t count)
{
    struct amount words;

    snprintf(words.text, sizeof words.text, "%.20s step%s", units_count((int64_t)count).text,
             count == 1 ? "" : "s");
    return words;
}

static const char *name_of(const struct causes *causes, uint32_t file)
{
    return file == NO_FILE
               ? ""
               : project_file_shown(causes->build, causes->build->files.items[file].path);
}

static const struct recipe *first_root(const struct causes *causes, const struct cause *cause)
{
    return &causes->recipes.list.items[cause->roots.items[0]];
}

/* How long before the build's start the file changed; negative if after. */
static int64_t age_us(const struct causes *causes, const struct cause *cause)
{
    uint32_t program = recipe_step(&causes->recipes, first_root(causes, cause)->first_step)->first;

    return (build_origin(causes->build, program)->start_time_ns -
            causes->build->files.items[cause->file].modified_ns) /
           NS_PER_US;
}

void cause_add_summary(struct buffer *out, const struct causes *causes, const struct cause *cause)
{
    const char *name = name_of(causes, cause->file);

    switch (cause->reason) {
    case REASON_NEWER_INPUT:
        buffer_printf(out, "%s changed, %s before the build", name,
                      units_duration(age_us(causes, cause)).text);
        break;
    case REASON_REWRITTEN_INPUT:
        buffer_printf(out, "%s changed while the build ran", name);
        break;
    case REASON_NEW_COMMAND:
        buffer_printf(out, "the command changed: %s", cause->change);
        break;
    case REASON_MISSING_OUTPUT:
        buffer_printf(out, "%s did not exist", name);
        break;
    case REASON_FIRST_BUILD:
        buffer_add(out, "no output existed, as in a first build");
        break;
    case REASON_UNKNOWN:
        buffer_add(out, "the cause is unknown");
        break;
    case REASON_UNMADE_OUTPUT:
        buffer_printf(out, "%s is never written, so its rule runs on every build", name);
        break;
    case REASON_OUTPUT_STAYS_OLD:
        buffer_printf(out, "%s stays older than %s, so its rule runs on every build", name,
                      name_of(causes, cause->other_file));
        break;
    case REASON_FORCED:
    case REASON_ALWAYS_WRITTEN:
        buffer_printf(out, "%s is written on every build", name);
        break;
    case REASON_FUTURE_INPUT:
        buffer_printf(out, "%s is dated %s in the future", name,
                      units_duration(-age_us(causes, cause)).text);
        break;
    }
}

void cause_add_detail(struct buffer *out, const struct causes *causes, const struct cause *cause)
{
    const struct recipe *root = first_root(causes, cause);
    uint32_t later = cause->step_count - cause->root_step_count;

    if (cause->reason == REASON_FORCED)
        buffer_printf(out, "its rule needs %s, which never exists, and ",
                      name_of(causes, cause->other_file));
    else
        buffer_add(out, "that ");
    buffer_printf(out, "ran %s", recipe_step(&causes->recipes, root->main_step)->name);
    if (cause->root_step_count > 1)
        buffer_printf(out, " and %s more", units_count(cause->root_step_count - 1).text);
    if (cause->reason == REASON_UNMADE_OUTPUT && root->product != NO_FILE)
        buffer_printf(out, ", which wrote %s", name_of(causes, root->product));
    if (later > 0)
        buffer_printf(out, ", and then %s", steps_counted(later).text);
}
