/* ctest. It tells a test nothing of its name, but its log has each name with its command:
 *
 *     2/3 Test: parser.empty
 *     Command: "/build/parser_test" "--gtest_filter=parser.empty"
 *     Directory: /build
 *
 * The tests are logged as they end, which tells those with one command apart. */
#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/declared/reading.h"
#include "shared/tools/tool_table.h"

#include <stdlib.h>
#include <string.h>

#define COMMAND_LINE "\nCommand: "
#define FOLDER_LINE "\nDirectory: "
/* Files get their times from a coarse clock. */
#define CLOCK_SLACK_NS (20 * NS_PER_MS)

enum {
    MAX_INTERPRETER_WORDS = 2,
    MAX_NAME = 1000,
};

struct test {
    uint64_t command; /* a hash, as is the next */
    uint64_t folder;
    const char *name;
    int name_length; /* 0 once a program has it */
    uint32_t next;   /* with the same command, or MAP_ABSENT */
};

struct log {
    ARRAY(struct test) tests;
    struct map first_by_command;
};

/* Its name depends on the dashboard's tag, and ends in .tmp if ctest was killed. */
static const char *find_log(const struct build *build, const struct program *ctest,
                            struct pool *pool)
{
    struct tool_call call = tool_of_program(ctest);
    const char *folder = tool_option_value(&call, "--test-dir");

    FOR_EACH_ACCESS (access, build, ctest) {
        const char *path = build->files.items[access->file].path;
        const char *rest = chars_after(path_base(path), "LastTest");

        if (access->kind == ACCESS_WRITE && rest && (*rest == '.' || *rest == '_'))
            return path;
    }
    return pool_printf(pool, "%s/Testing/Temporary/LastTest.log", folder ? folder : ".");
}

static void parse_log(const char *text, struct log *log)
{
    for (const char *command = text; (command = strstr(command, COMMAND_LINE "\""));) {
        const char *line = memrchr(text, '\n', (size_t)(command - text)), *name_end = command;
        const char *name =
            line ? chars_after(line + 1 + strspn(line + 1, "0123456789/"), " Test: ") : NULL;

        command += strlen(COMMAND_LINE);
        if (!name)
            continue;

        const char *end = strstr(command, FOLDER_LINE);
        if (!end)
            break;

        const char *folder = end + strlen(FOLDER_LINE);
        *ARRAY_PUSH(&log->tests) = (struct test){
            hash_bytes(command, (size_t)(end - command)), hash_bytes(folder, strcspn(folder, "\n")),
            name, (int)MIN_OF(name_end - name, MAX_NAME), MAP_ABSENT};
        command = folder;
    }
    for (uint32_t i = (uint32_t)log->tests.count; i-- > 0;) {
        log->tests.items[i].next = map_get(&log->first_by_command, log->tests.items[i].command);
        map_put(&log->first_by_command, log->tests.items[i].command, i);
    }
}

static uint64_t hash_command(struct words words, struct buffer *text)
{
    buffer_truncate(text, 0);
    for (const char *word; (word = words_take(&words));)
        buffer_printf(text, "%s\"%s\"", text->size > 0 ? " " : "", word);
    return hash_bytes(buffer_text(text), text->size);
}

/* The first that is free, and in that folder if any is: the log may spell it through a link. */
static struct test *take_test(struct log *log, uint64_t command, const char *cwd,
                              struct reading *reading)
{
    uint64_t folder = cwd ? hash_text(cwd) : 0;
    struct test *first = NULL;

    for (uint32_t i = map_get(&log->first_by_command, command);
         i < log->tests.count && reading_spend(reading, 1); i = log->tests.items[i].next) {
        struct test *test = &log->tests.items[i];

        if (test->name_length > 0 && test->folder == folder)
            return test;
        if (test->name_length > 0 && !first)
            first = test;
    }
    return reading_failed(reading) ? NULL : first;
}

struct ended {
    int64_t end_us; /* of its process */
    uint32_t program;
};

static int compare_ends(const void *left, const void *right)
{
    return COMPARE(((const struct ended *)left)->end_us, ((const struct ended *)right)->end_us);
}

static struct ended *sort_by_end(const struct build *build, const uint32_t *children, size_t count)
{
    struct ended *order = mem_alloc(count, sizeof *order);
    struct map place_by_program = {0};

    for (uint32_t i = 0; i < count; i++) {
        order[i] = (struct ended){build->programs.items[children[i]].end_us, children[i]};
        map_put(&place_by_program, children[i], i);
    }
    for (uint32_t i = children[0]; i < build->programs.count; i++) {
        const struct program *program = &build->programs.items[i];
        uint32_t place =
            program->in_place ? map_get(&place_by_program, program->parent) : MAP_ABSENT;

        if (place != MAP_ABSENT) {
            order[place].end_us = program->end_us;
            map_put(&place_by_program, i, place);
        }
    }
    map_free(&place_by_program);
    mem_sort(order, count, sizeof *order, compare_ends);
    return order;
}

static void label_tests(struct build *build, const struct program *ctest, const uint32_t *children,
                        size_t count, struct reading *reading)
{
    const char *text = reading->load(reading, find_log(build, ctest, &reading->pool));
    int64_t written_ns = reading->changed_ns - build->start_time_ns;
    struct buffer scratch = {0};
    struct log log = {0};

    if (!text || written_ns < ctest->start_us * NS_PER_US - CLOCK_SLACK_NS ||
        (ctest->ending != ENDING_UNFINISHED &&
         written_ns > ctest->end_us * NS_PER_US + CLOCK_SLACK_NS))
        return;
    parse_log(text, &log);

    struct ended *order = sort_by_end(build, children, count);
    for (size_t i = 0; i < count; i++) {
        struct program *child = &build->programs.items[order[i].program];
        struct words words = {child->argv, child->argc};
        struct test *test = NULL;

        /* The kernel puts a script's interpreter in front of it. */
        for (int skipped = 0; skipped <= MAX_INTERPRETER_WORDS && !test; skipped++) {
            test = take_test(&log, hash_command(words, &scratch), child->cwd, reading);
            words_take(&words);
        }
        if (!test)
            continue;
        buffer_truncate(&scratch, 0);
        buffer_printf(&scratch, "test %.*s", test->name_length, test->name);
        child->label = pool_intern(&build->pool, scratch.data);
        test->name_length = 0;
    }
    free(order);
    free(log.tests.items);
    map_free(&log.first_by_command);
    buffer_free(&scratch);
}

const struct toolchain ctest_toolchain = {.label_children = label_tests};
