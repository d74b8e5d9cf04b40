#include "cli/analysis/replay/replay_jobs.h"

#include "shared/base/path.h"
#include "shared/model/naming/tool.h"

#include <stdlib.h>
#include <string.h>

/* Each option is written as the text that comes before its number. */
static const struct {
    const char *tools;
    const char *short_option, *long_option;
} job_options[] = {
    {"make gmake bmake remake ninja ninja-build samu n2 cargo scons waf b2 bjam tup redo bazel "
     "buck2 dune cabal stack parallel",
     "-j", "--jobs"},
    {"ctest", "-j", "--parallel"},
    {"xargs", "-P", "--max-procs"},
    {"go", "-p", "-p"},
};

static size_t find_tool(const struct program *program)
{
    const char *name = program->exe ? path_base(program->exe) : "";
    size_t row = 0;

    while (row < ARRAY_LEN(job_options) && !words_listed(name, job_options[row].tools))
        row++;
    return row;
}

bool jobs_apply_to(const struct program *program)
{
    return !program->forked && find_tool(program) < ARRAY_LEN(job_options);
}

bool jobs_start_in_passes(const struct program *program)
{
    return program->exe && words_listed(path_base(program->exe), "make gmake remake");
}

/* What follows the option in the word, less any "="; NULL if the word is another. */
static const char *after_option(const char *word, const char *option)
{
    size_t length = strlen(option);

    return strncmp(word, option, length) == 0 ? word + length + (word[length] == '=') : NULL;
}

uint32_t jobs_asked_of(const struct program *program)
{
    struct words words = {program->argv, program->argc};
    size_t row = find_tool(program);
    uint32_t jobs = 0;

    if (row == ARRAY_LEN(job_options))
        return 0;
    for (const char *word; (word = words_take(&words));) {
        const char *value = after_option(word, job_options[row].long_option);
        char *end;

        if (!value)
            value = after_option(word, job_options[row].short_option);
        if (!value)
            continue;
        if (*value == '\0' && words.count > 0)
            value = words.next;
        unsigned long number = strtoul(value, &end, 10);
        if (*end == '\0' && number <= UINT32_MAX)
            jobs = (uint32_t)number;
    }
    return jobs;
}
