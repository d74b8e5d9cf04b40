#include "shared/graph/graph.h"
#include "shared/merge/merge.h"
#include "shared/tools/caches.h"
#include "shared/tools/naming.h"
#include "tests/unit/model_support.h"
#include "tests/unit/trace_text.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

/* Two steps each write a file, and a third reads the first of them. */
static void make_build(struct build *build, const char *first, const char *second)
{
    build_init(build);
    build->has_files = true;
    add_program(build, NO_PROGRAM, 0, 100, "ninja");
    for (uint32_t i = 0; i < 3; i++) {
        struct program *program = add_program(build, 0, 10 * i + 1, 10 * i + 9, "tool");

        if (i < 2)
            build_add_file(build, i == 0 ? first : second);
        build_add_access(build, program,
                         (struct access){i + 2, i % 2, i < 2 ? ACCESS_WRITE : ACCESS_READ});
    }
    build->files.items[0] = (struct file){.path = first,
                                          .identity = UINT64_MAX,
                                          .modified_ns = 1700000000123456789,
                                          .size = 42,
                                          .replaces = NO_FILE};
    naming_name_programs(build);
}

static void rewrite(struct build *build, struct buffer *text)
{
    buffer_truncate(text, 0);
    write_text(build, text);
    build_free(build);
    CU_ASSERT_FATAL(read_text(text->data, text->size, build));
}

/* The one step that the last waits for; NO_STEP if there is not exactly one. */
static uint32_t awaited_step(const struct build *build)
{
    struct graph graph;

    graph_make(build, &graph);

    uint32_t from = graph.first_edge[graph.steps.count] == 1 ? graph.edges[0].from : NO_STEP;
    graph_free(&graph);
    return from;
}

TEST(files_stay_apart_in_a_trace_though_their_paths_read_alike)
{
    static const char *const paths[][2] = {{"/tmp/x", "/tmp/x"}, {"/a\xfe", "/a\xff"}};
    struct buffer text = {0};
    struct build build;

    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        make_build(&build, paths[i][0], paths[i][1]);
        rewrite(&build, &text);
        CHECK_INT(awaited_step(&build), 0);
        CHECK_TEXT(build.files.items[0].path, paths[i][0]);
        CHECK_TEXT(build.files.items[1].path, paths[i][1]);
        CU_ASSERT(build.files.items[0].identity == UINT64_MAX);
        CHECK_INT(build.files.items[0].modified_ns, 1700000000123456789);
        CHECK_INT(build.files.items[0].size, 42);
        CHECK_INT(build.files.items[1].modified_ns, UNMEASURED);
        CHECK_INT(build_first_access(&build, &build.programs.items[3])->time_us, 4);
        build_free(&build);
    }
    buffer_free(&text);
}

TEST(paths_stand_in_for_tables_that_a_script_broke_or_has_no_row_in)
{
    static const char *const edits[][2] = {
        {"\"files\":[[0,", "\"files\":[[7,"},
        {"\"uses\":[[2,1,0,", "\"uses\":[[2,1,9,"},
        {"\"uses\"", "\"used\""},
        {"\"id\":4", "\"id\":9"},
    };
    struct buffer text = {0};
    struct build build;

    for (size_t i = 0; i < ARRAY_LEN(edits); i++) {
        make_build(&build, "/a", "/b");
        rewrite(&build, &text);
        build_free(&build);

        char *place = strstr(text.data, edits[i][0]);
        CU_ASSERT_FATAL(place != NULL);
        for (const char *byte = edits[i][1]; place && *byte; byte++)
            *place++ = *byte;
        CU_ASSERT_FATAL(read_text(text.data, text.size, &build));
        CHECK_INT(awaited_step(&build), 0);
        build_free(&build);
    }
    buffer_free(&text);
}

enum {
    HEADERS = 60000,
    COMPILES = 100,
};

/* About 1,500 headers, scattered at random; for the last compile, more than one row holds. */
static uint32_t headers_of(uint32_t compile, uint32_t *files)
{
    uint64_t state = (uint64_t)compile << 32;
    uint32_t count = 0, spread = compile == COMPILES ? 9 : 79;

    for (uint32_t file = 0; (file += 1 + seeded_below(&state, spread)) < HEADERS;)
        files[count++] = file;
    return count;
}

static void check_headers(const struct build *build, uint32_t *expected)
{
    uint32_t *files = mem_alloc(HEADERS, sizeof *files);

    for (uint32_t i = 1; i <= COMPILES; i++) {
        uint32_t count = headers_of(i, expected), wrong = 0;

        CHECK_INT(program_sources(build, &build->programs.items[i], files), count);
        for (uint32_t at = 0; at < count; at++)
            wrong += strtoul(build->files.items[files[at]].path + 1, NULL, 10) != expected[at];
        CHECK_INT(wrong, 0);
    }
    free(files);
}

TEST(a_header_that_was_read_takes_under_four_bytes_and_survives_a_merge)
{
    uint32_t *files = mem_alloc(HEADERS, sizeof *files);
    struct buffer without = {0}, with = {0};
    struct build build, merged;
    struct error err;
    size_t reads = 0;

    build_init(&build);
    build_init(&merged);
    for (uint32_t i = 0; i < HEADERS; i++)
        build_add_file(&build, pool_printf(&build.pool, "/%u.h", i));
    for (uint32_t i = 0; i <= COMPILES; i++)
        add_program(&build, i == 0 ? NO_PROGRAM : 0, i, 1000, "cc");
    write_text(&build, &without);
    for (uint32_t i = 1; i <= COMPILES; i++) {
        uint32_t count = headers_of(i, files);

        build.programs.items[i].reads = build_add_sources(&build, files, count);
        reads += count;
    }
    rewrite(&build, &with);
    CU_ASSERT(with.size - without.size < 4 * reads);
    check_headers(&build, files);
    CU_ASSERT(merge_builds(&build, 1, &merged, &err));
    check_headers(&merged, files);
    build_free(&build);
    build_free(&merged);
    buffer_free(&without);
    buffer_free(&with);
    free(files);
}

TEST(a_read_set_holds_any_step)
{
    static const uint32_t files[] = {16639, 0, 64, 127, UINT32_MAX - 1, 1, 1 << 28};
    struct pool pool = {0};
    struct file_cursor cursor = read_set_reads(read_set_pack(files, ARRAY_LEN(files), 0, &pool));

    for (size_t i = 0; i < ARRAY_LEN(files); i++)
        CU_ASSERT(file_cursor_next(&cursor) && cursor.file == files[i]);
    CU_ASSERT(!file_cursor_next(&cursor));
    pool_free(&pool);
}

static void check_reads_and_misses(const struct build *build)
{
    const struct program *program = &build->programs.items[0];
    const struct file *files = build->files.items;
    const struct file *output = &files[build_first_access(build, program)->file];
    struct buffer text = {0};

    FOR_EACH_READ (read, build, program)
        buffer_printf(&text, "%s ", files[read.file].path);
    FOR_EACH_MISS (miss, build, program)
        buffer_printf(&text, "%s%s ", files[miss.file].is_absent ? "!" : "", files[miss.file].path);
    CHECK_TEXT(buffer_text(&text), "/b.c /a.h !/gen.h ");
    CU_ASSERT_FATAL(output->is_output && output->replaces != NO_FILE);
    CHECK_INT(files[output->replaces].modified_ns, 77);
    CHECK_INT(output->marks, MARK_RENAMED);
    CU_ASSERT(build->has_reads);
    buffer_free(&text);
}

TEST(the_order_of_reads_the_misses_and_replaced_files_survive_a_rewrite_and_a_merge)
{
    static const char *const paths[] = {"/unused", "/gen.h", "/a.h", "/old/b.o", "/b.c"};
    struct buffer text = {0};
    struct build build, merged;
    struct error err;

    build_init(&build);
    build_init(&merged);
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        build_add_file(&build, paths[i]);
    add_access(&build, add_program(&build, NO_PROGRAM, 0, 1000, "cc"), ACCESS_WRITE, "/b.o");
    build.programs.items[0].reads = build_add_reads(&build, (uint32_t[]){4, 2, 1}, 2, 1);
    build.files.items[3].modified_ns = 77;
    build.files.items[5].replaces = 3;
    build.files.items[5].marks = MARK_RENAMED;
    build.has_reads = true;
    rewrite(&build, &text);
    CU_ASSERT(strstr(text.data, "\"reads\":[[1,\"IF\",\"C\"]]") != NULL);
    check_reads_and_misses(&build);
    CU_ASSERT(merge_builds(&build, 1, &merged, &err));
    check_reads_and_misses(&merged);
    build_free(&build);
    build_free(&merged);
    buffer_free(&text);
}

TEST(a_file_is_a_cache_only_if_nothing_but_its_keepers_uses_it)
{
    static const struct {
        const char *path, *writer, *reader;
        bool is_cache;
    } cases[] = {
        {"/h/.cache/ccache/tmp/x.i", "ccache gcc", "cc1", true},
        {"/c/3/f/0123456789abcdefghijklmnopqR", "/usr/lib/ccache/gcc", "/usr/lib/ccache/g++", true},
        {"/c/3/stats", "ccache gcc", "ccache g++", true},
        {"/s/__pycache__/m.cpython-311.pyc", "python3 a.py", "python3.11 b.py", true},
        {"/h/.cache/go-build/00/x", "go build", "go vet", true},
        {"/s/__pycache__/m.cpython-311.pyc", "python3 -m compileall", "tar c", false},
        {"/s/.cache/a", "cat", "cat", false},
        {"/s/.cache/gen/a.h", "python3 gen.py", "python3 use.py", false},
        {"/h/.cache/bazel/out/a.o", "as", "ld", false},
        {"/s/out/3/stats.txt", "python3 count.py", "cat", false},
        {"/s/a/b/a_header_with_a_very_long_name.h", "protoc", "cc1", false},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct build build;

        build_init(&build);
        add_access(&build, add_program(&build, NO_PROGRAM, 0, 1, cases[i].writer), ACCESS_WRITE,
                   cases[i].path);
        add_access(&build, add_program(&build, NO_PROGRAM, 1, 2, cases[i].reader), ACCESS_READ,
                   cases[i].path);
        caches_mark(&build);
        CHECK_TEXT(build.files.items[0].is_cache == cases[i].is_cache ? "" : cases[i].path, "");
        build_free(&build);
    }
}
