#include "shared/tools/declared/ninja_manifest.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

/* The files "first" and "other". */
static const char *texts[2];

static const char *load(struct reading *reading, const char *path)
{
    (void)reading;
    return strcmp(path, "first") == 0 ? texts[0] : strcmp(path, "other") == 0 ? texts[1] : NULL;
}

struct parsed {
    struct reading reading;
    struct ninja_manifest manifest;
    struct buffer text;
};

static bool parse(struct parsed *parsed, const char *first, const char *other)
{
    texts[0] = first;
    texts[1] = other;
    *parsed = (struct parsed){.reading = {load, INT64_MAX, .folder = "/"},
                              .manifest.reading = &parsed->reading};
    return ninja_manifest_parse(&parsed->manifest, "first");
}

static const char *command_of(struct parsed *parsed, const char *output)
{
    uint32_t edge = ninja_manifest_maker(&parsed->manifest, output);

    if (edge == NO_RULE)
        return "no edge";
    ninja_manifest_evaluate(&parsed->manifest, edge, "command", &parsed->text);
    return buffer_text(&parsed->text);
}

static bool needs(struct parsed *parsed, const char *later, const char *earlier)
{
    bool *reached =
        rules_reached(&parsed->manifest.rules, ninja_manifest_maker(&parsed->manifest, later));
    bool found = reached[ninja_manifest_maker(&parsed->manifest, earlier)];

    free(reached);
    return found;
}

static void finish(struct parsed *parsed)
{
    ninja_manifest_free(&parsed->manifest);
    pool_free(&parsed->reading.pool);
    buffer_free(&parsed->text);
}

/* The expected commands are those of `ninja -t commands`. */
TEST(a_manifests_variables_have_ninjas_scopes_and_escapes)
{
    struct parsed parsed;

    CU_ASSERT_FATAL(parse(&parsed,
                          "v = early\r\n"
                          "rule r\n"
                          "  # a comment\n"
                          "  command = $v ${v}.x $$ $\n"
                          "     $in > $out\n"
                          "build a | implied: r it's b$ c | d || e\n"
                          "build $v: r\n"
                          "  v = own-$v\n"
                          "subninja other\n"
                          "v = late\n",
                          "v = inner\nbuild ./x/../f$:: r\n"));
    CHECK_TEXT(command_of(&parsed, "implied"), "late late.x $ 'it'\\''s' 'b c' > a");
    CHECK_TEXT(command_of(&parsed, "own-early"), "own-early own-early.x $  > own-early");
    CHECK_TEXT(command_of(&parsed, "f:"), "inner inner.x $  > 'f:'");
    finish(&parsed);
}

TEST(an_edge_needs_all_its_inputs_and_what_dyndep_adds_but_no_validation)
{
    struct parsed parsed;

    CU_ASSERT_FATAL(parse(&parsed,
                          "rule r\n  command = c\n"
                          "build a: r b | c || d |@ check\n"
                          "build b: r\nbuild c: r\nbuild d: phony e\nbuild e: r\n"
                          "build check: r\nbuild user: r\nbuild module: r\n",
                          "ninja_dyndep_version = 1\n"
                          "build module | m.mod: dyndep\nbuild user: dyndep | m.mod\n"));
    CU_ASSERT_FATAL(ninja_manifest_add_dyndep(&parsed.manifest, "other"));
    ninja_manifest_link(&parsed.manifest);
    CU_ASSERT(needs(&parsed, "a", "b") && needs(&parsed, "a", "c") && needs(&parsed, "a", "e"));
    CU_ASSERT(needs(&parsed, "user", "module"));
    CU_ASSERT(!needs(&parsed, "a", "check") && !needs(&parsed, "module", "user"));
    finish(&parsed);
}

TEST(a_bad_manifest_is_refused_with_its_reason)
{
    static const struct {
        const char *text;
        enum graph_state fault;
    } cases[] = {
        {"include first\n", GRAPH_UNREADABLE},
        {"include gone\n", GRAPH_CHANGED},
        {"build a: unknown\n", GRAPH_UNREADABLE},
        {"build a\n", GRAPH_UNREADABLE},
        {"rule r\n  pool = $command\n  command = $pool\nbuild a: r\n", GRAPH_UNREADABLE},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct parsed parsed;

        CU_ASSERT_FALSE(parse(&parsed, cases[i].text, ""));
        CHECK_INT(parsed.reading.fault, cases[i].fault);
        finish(&parsed);
    }
}

TEST(variables_that_double_stop_at_the_budget)
{
    struct reading reading = {load, .deadline_ns = 0};
    struct ninja_manifest manifest = {.reading = &reading};
    struct buffer text = {0};

    buffer_add(&text, "x = x\n");
    for (int i = 0; i < 64; i++)
        buffer_add(&text, "x = $x$x\n");
    texts[0] = text.data;
    CU_ASSERT_FALSE(ninja_manifest_parse(&manifest, "first"));
    CHECK_INT(reading.fault, GRAPH_TOO_COSTLY);
    CU_ASSERT(reading.bytes < MIB);
    ninja_manifest_free(&manifest);
    pool_free(&reading.pool);
    buffer_free(&text);
}
