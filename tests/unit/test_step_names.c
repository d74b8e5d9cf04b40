/* Times are in milliseconds. */
#include "shared/graph/own_time.h"
#include "shared/tools/compilation.h"
#include "shared/tools/naming.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

static struct build build;

static struct program *run(uint32_t parent, int64_t start, int64_t end, int64_t cpu,
                           const char *command)
{
    if (build.programs.count == 0) {
        build_init(&build);
        add_program(&build, NO_PROGRAM, 0, 10 * US_PER_S, "make")->cwd = "/src";
    }

    struct program *program =
        add_program(&build, parent, start * US_PER_MS, end * US_PER_MS, command);
    program->cwd = "/src";
    program->user_us = cpu * US_PER_MS;
    return program;
}

static struct program *step(const char *command, const char *output)
{
    struct program *program = run(0, 0, 100, 100, command);

    add_access(&build, program, ACCESS_WRITE, output);
    return program;
}

static void give_source(struct program *program, uint32_t file)
{
    program->reads = build_add_sources(&build, &file, 1);
}

static void expect(const char *names)
{
    struct buffer found = {0};
    struct steps steps;

    naming_name_programs(&build);
    steps_find(&build, &steps);
    for (size_t i = 0; i < steps.count; i++)
        buffer_printf(&found, "%s%s", i > 0 ? "; " : "", steps.items[i].name);
    CHECK_TEXT(buffer_text(&found), names);
    buffer_free(&found);
    steps_free(&steps);
    build_free(&build);
}

TEST(a_wrapper_waits_for_every_program_in_its_childs_process)
{
    run(0, 0, 900, 2, "collect2 -o tool");
    run(1, 1, 2, 1, "ld.lld -o tool");
    run(2, 2, 899, 400, "rust-lld -o tool")->in_place = true;
    expect("rust-lld tool");
}

TEST(the_idle_end_of_a_pipe_has_no_time_of_its_own)
{
    struct steps steps;

    run(0, 0, 1000, 1, "sh stamp.sh");
    run(1, 1, 990, 985, "generate");
    run(1, 1, 999, 1, "count");
    steps_find(&build, &steps);

    float *own_us = own_times_find(&build, &steps);
    CU_ASSERT(own_us[3] < own_us[2] / 50);
    free(own_us);
    steps_free(&steps);
    expect("generate");

    run(0, 0, 1000, 1, "sh fetch.sh");
    run(1, 1, 990, 1, "download");
    run(1, 1, 999, 2, "wc -l");
    expect("download");
}

TEST(a_fork_works_for_the_program_that_forked)
{
    run(0, 0, 500, 1, "gcc a.o -o server");
    run(1, 1, 490, 1, "ld.mold -o server");
    run(2, 2, 499, 490, "ld.mold -o server")->forked = true;
    expect("ld.mold server");
}

TEST(files_name_a_step_whose_command_is_in_a_response_file)
{
    struct program *compiler = step("clang @1.rsp", "/src/out.o");

    give_source(compiler, build_add_file(&build, "/src/a.c"));

    struct program *linker = step("ld @2.rsp", "/src/server");
    add_access(&build, linker, ACCESS_WRITE, "/src/server.map");
    add_access(&build, linker, ACCESS_WRITE, "/tmp/ccAb3dEf.res");
    expect("clang a.c; ld server");
}

TEST(a_slow_wrapper_does_not_take_a_short_compiles_name)
{
    run(0, 0, 400, 200, "libtool --mode=compile gcc -c a.c");
    for (int i = 0; i < 10; i++)
        run(1, i, i + 1, 1, "sed s/a/b/");
    run(1, 300, 330, 30, "cc1 a.c");
    expect("cc1 a.c");
}

TEST(no_one_of_several_sources_names_the_step)
{
    add_access(&build, run(0, 0, 900, 1, "cc -MM a.c b.c"), ACCESS_WRITE, "/src/deps");
    run(1, 1, 600, 599, "cc1 -E a.c");
    run(1, 600, 900, 300, "cc1 -E b.c");
    expect("cc deps (2 sources)");
}

TEST(a_loop_is_named_for_the_makes_that_it_ran)
{
    run(0, 0, 900, 1, "sh~-c~for dir in a b; do make -C $dir; done");
    run(1, 1, 400, 1, "make -C a");
    run(1, 400, 900, 1, "make -C b");
    expect("make a and 1 more");
}

TEST(different_steps_never_share_a_name)
{
    step("cc -c lib/net/util.c", "/src/1.o");
    step("cc -c lib/fs/util.c", "/src/2.o");
    step("cc -c api.c -fPIC", "/src/.libs/api.o");
    step("cc -c api.c", "/src/api.o");
    expect("cc net/util.c; cc fs/util.c; cc api.c for .libs/api.o; cc api.c for api.o");

    step("rustc --crate-name syn src/lib.rs", NULL)->cwd = "/registry/syn-1.0.9";
    step("rustc --crate-name syn src/lib.rs", NULL)->cwd = "/registry/syn-2.0.1";
    expect("rustc syn from syn-1.0.9/src/lib.rs; rustc syn from syn-2.0.1/src/lib.rs");

    step("gen", NULL)->cwd = "/src/docs";
    step("gen", NULL);
    step("check -v --shard=1", NULL);
    step("check -v --shard=2", NULL);
    step("uname", NULL);
    step("uname", NULL);
    expect("gen in docs; gen; check (--shard=1); check (--shard=2); uname; uname");
}

/* Whether the build's two compilations are of one source. */
static bool compiled_twice(void)
{
    struct compilations found = {0};

    compilations_find(&build, &found);

    bool is_same = found.count == 2 && found.items[0].source_key == found.items[1].source_key;
    free(found.items);
    build_free(&build);
    return is_same;
}

static bool with_sources(const char *first, const char *second, const char *output,
                         bool is_one_file)
{
    struct program *program = step(first, output);
    uint32_t file = build_add_file(&build, "/src/a.c");

    give_source(program, file);
    give_source(step(second, output), is_one_file ? file : build_add_file(&build, "/src/a.c"));
    return compiled_twice();
}

TEST(a_source_is_known_by_its_identity)
{
    CU_ASSERT(with_sources("cc -c a.c", "cc -c alias/a.c", "/src/a.o", true));
    CU_ASSERT(with_sources("cc @1.rsp", "cc @2.rsp", "/src/a.o", true));
    CU_ASSERT_FALSE(with_sources("cc -c a.c", "cc -c a.c", "/src/a.o", false));
    CU_ASSERT_FALSE(with_sources("cc @1.rsp", "cc @2.rsp", "/src/a.i", true));
}

TEST(a_source_that_was_written_again_is_another)
{
    for (int i = 0; i < 2; i++) {
        step("gen", "/src/a.c");
        add_access(&build, step("cc -c a.c", NULL), ACCESS_READ, "/src/a.c");
    }
    CU_ASSERT_FALSE(compiled_twice());
}
