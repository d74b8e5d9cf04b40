#include "cli/answers/report/report.h"
#include "cli/render/page/page.h"
#include "shared/tools/naming.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CC1 = 1,
    SECOND_CC1,
    LD,
};

static void make_build(struct build *build)
{
    build_init(build);
    add_program(build, NO_PROGRAM, 0, 100, "make");
    add_program(build, 0, 0, 100, "cc1 a.c");
    add_program(build, 0, 0, 100, "cc1 b.c");
    add_program(build, 0, 0, 100, "ld a.o");
    naming_name_programs(build);
}

/* "outer>inner" is one frame with an inlined function. */
static uint32_t add_frame(struct build *build, uint32_t caller, char *functions)
{
    struct profile *profile = &build->profile;
    struct frame_name *names = pool_alloc(&build->pool, 2, sizeof *names);
    char *inlined = strchr(functions, '>');

    names[0].function = inlined ? inlined + 1 : functions;
    names[1].function = functions;
    if (inlined)
        *inlined = '\0';
    *ARRAY_PUSH(&profile->frames) =
        (struct frame){.names = names, .name_count = inlined ? 2 : 1, .module = NO_MODULE};
    *ARRAY_PUSH(&profile->stacks) =
        (struct stack_node){(uint32_t)profile->frames.count - 1, caller};
    return (uint32_t)profile->stacks.count - 1;
}

/* Frames are separated by ';', the outermost first. */
static uint32_t add_stack(struct build *build, const char *path)
{
    char *rest = pool_copy(&build->pool, path, strlen(path));
    uint32_t stack = NO_STACK;

    while (rest)
        stack = add_frame(build, stack, strsep(&rest, ";"));
    return stack;
}

static void add_cpu(struct build *build, uint32_t program, uint32_t stack, int64_t cpu_ns)
{
    *ARRAY_PUSH(&build->profile.cpu_samples) = (struct cpu_sample){program, stack, 1, cpu_ns};
}

static void add_block(struct build *build, const char *path, struct allocation block)
{
    block.program = LD;
    block.stack = add_stack(build, path);
    block.size = 1;
    *ARRAY_PUSH(&build->profile.allocations) = block;
}

/* A call is "name self/total", with its callees in brackets. */
static void check_tree(const struct call_tree *tree, const char *expected)
{
    const struct call *calls = tree->calls.items;
    struct buffer text = {0};

    for (uint32_t i = 0; i < tree->calls.count; i++) {
        buffer_printf(&text, "[%s %" PRId64 "/%" PRId64, calls[i].name, calls[i].self,
                      calls[i].total);
        for (uint32_t open = i; open != NO_CALL && calls[open].end == i + 1;
             open = calls[open].caller)
            buffer_add_char(&text, ']');
    }
    CHECK_TEXT(buffer_text(&text), expected);
    buffer_free(&text);
}

static void check_functions(const struct functions *functions, const char *expected)
{
    struct buffer text = {0};

    for (size_t i = 0; i < functions->count; i++) {
        const struct function_total *function = &functions->items[i];

        buffer_printf(&text, "%s:%s %" PRId64 "/%" PRId64 "/%" PRId64 ";", function->program,
                      function->name, function->self, function->total, function->peak);
    }
    CHECK_TEXT(buffer_text(&text), expected);
    buffer_free(&text);
}

static void make_report(const struct build *build, struct report *report)
{
    report_make(build, report);
    report_add_stacks(report);
}

TEST(runs_of_a_program_merge_and_inlined_functions_are_calls)
{
    struct build build;
    struct report report;

    make_build(&build);

    uint32_t shared = add_stack(&build, "main;parse>lex");
    add_cpu(&build, FIRST_CC1, shared, 1);
    add_cpu(&build, LD, shared, 2);
    add_cpu(&build, SECOND_CC1, add_stack(&build, "main;emit"), 4);
    add_cpu(&build, SECOND_CC1, add_stack(&build, "main;parse;lex"), 8);
    add_cpu(&build, LD, NO_STACK, 16);
    make_report(&build, &report);
    check_tree(&report.call_trees[MEASURE_CPU_NS],
               "[cc1 0/13[main 0/13[parse 0/9[lex 9/9]][emit 4/4]]]"
               "[ld 16/18[main 0/2[parse 0/2[lex 2/2]]]]");
    CHECK_INT(report.call_trees[MEASURE_CPU_NS].total, 31);
    check_tree(&report.call_trees[MEASURE_ALLOCATED_BYTES], "");
    report_free(&report);
    build_free(&build);
}

TEST(recursion_counts_once_and_programs_stay_apart)
{
    struct build build;
    struct report report;

    make_build(&build);
    add_cpu(&build, FIRST_CC1, add_stack(&build, "main;walk;visit;walk"), 1);
    add_cpu(&build, LD, add_stack(&build, "walk"), 16);
    add_cpu(&build, FIRST_CC1, add_stack(&build, "main;visit;walk;walk"), 2);
    add_cpu(&build, SECOND_CC1, add_stack(&build, "main;walk;visit"), 4);
    make_report(&build, &report);
    check_functions(&report.hot_functions,
                    "ld:walk 16/16/0;cc1:visit 4/7/0;cc1:walk 3/7/0;cc1:main 0/7/0;");
    report_free(&report);
    build_free(&build);
}

TEST(allocators_are_the_callers_of_wrappers_and_mappings_stay_apart)
{
    struct build build;
    struct report report;

    make_build(&build);
    add_block(&build, "churn;xmalloc", (struct allocation){.weight_bytes = 8, .freed_us = 1});
    add_block(&build, "keep;operator new(unsigned long)",
              (struct allocation){.weight_bytes = 4, .made_us = 2, .freed_us = UNMEASURED});
    add_block(&build, "churn", (struct allocation){.weight_bytes = 6, .made_us = 3, .freed_us = 4});
    add_block(&build, "xmalloc",
              (struct allocation){.weight_bytes = 1, .made_us = 5, .freed_us = 6});
    add_block(
        &build, "map",
        (struct allocation){.weight_bytes = 99, .made_us = 7, .freed_us = 8, .is_mapping = true});
    make_report(&build, &report);
    check_functions(&report.allocators, "ld:churn 14/0/6;ld:keep 4/0/4;ld:xmalloc 1/0/0;");
    check_tree(&report.call_trees[MEASURE_PEAK_BYTES],
               "[ld 0/10[keep 0/4[operator new(unsigned long) 4/4]][churn 6/6]]");
    check_tree(&report.call_trees[MEASURE_MAPPED_BYTES], "[ld 0/99[map 99/99]]");
    report_free(&report);
    build_free(&build);
}

static json_t *rows_of_tab(json_t *blocks, const char *title)
{
    for (size_t i = 0; i < json_array_size(blocks); i++) {
        json_t *table = json_object_get(json_array_get(blocks, i), "table");

        if (table && strcmp(json_string_value(json_object_get(table, "title")), title) == 0)
            return json_object_get(table, "rows");
    }
    return NULL;
}

/* It is a call's last column. */
static json_int_t total_of(json_t *calls, size_t index)
{
    json_t *call = json_array_get(calls, index);

    return json_integer_value(json_array_get(call, json_array_size(call) - 1));
}

TEST(the_page_keeps_only_the_largest_calls_and_functions)
{
    struct build build;
    struct report report;
    struct answer answer = {.row_limit = 1, .width = SIZE_MAX};
    struct buffer text = {0};
    struct file_writer *out = file_writer_into(&text);
    struct error err;

    make_build(&build);
    for (int i = 1; i <= 30000; i++)
        add_cpu(&build, LD, add_stack(&build, pool_printf(&build.pool, "main;f%d", i)), i);
    make_report(&build, &report);
    report_answer(&answer, &report, "t.json");
    page_write(out, &answer);
    file_writer_close(out, &err);

    json_t *data =
        json_loads(strchr(strstr(text.data, "id=\"data\""), '{'), JSON_DISABLE_EOF_CHECK, NULL);
    json_t *flame = json_array_get(json_object_get(data, "flames"), 0);
    json_t *calls = json_object_get(json_object_get(flame, "topDown"), "rows");
    CHECK_INT(json_array_size(calls), 20000);
    CHECK_INT(total_of(calls, 1), 30000 * 30001 / 2);
    CHECK_INT(total_of(calls, 2), 10003);
    CHECK_INT(json_array_size(rows_of_tab(json_object_get(data, "answer"), "Hottest functions")),
              501);
    json_decref(data);
    buffer_free(&text);
    answer_free(&answer);
    report_free(&report);
    build_free(&build);
}
