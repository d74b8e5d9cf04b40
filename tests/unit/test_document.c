#include "cli/answers/report/curve.h"
#include "cli/render/document/document.h"
#include "cli/render/json.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

struct timed_step {
    const char *step;
    int64_t wall_us;
};

static struct answer answer = {.title = "<title>"};
static struct buffer written;

/* Writes the answer, and empties it for the next test. */
static const char *render(enum format format, size_t width)
{
    struct error err;

    buffer_truncate(&written, 0);

    struct screen screen = {file_writer_into(&written), .width = width};
    if (format == FORMAT_JSON)
        json_write_answer(screen.out, &answer);
    else
        document_write(&screen, format, &answer);
    file_writer_close(screen.out, &err);
    answer_free(&answer);
    answer = (struct answer){.title = "<title>"};
    return buffer_text(&written);
}

static void fill_timing(struct row *row, void *context, size_t index)
{
    const struct timed_step *timing = &((const struct timed_step *)context)[index];

    row_add(row, "name", "step", value_text(timing->step));
    row_add(row, "wall_s", "wall", value_duration(timing->wall_us));
}

static struct table table_of(struct timed_step *timings, size_t count)
{
    return (struct table){"steps", .count = count, .fill = fill_timing, .context = timings};
}

static const char *as_paragraph(enum format format, const char *text)
{
    answer_add_words(&answer, BLOCK_PARAGRAPH, "%s", text);
    return render(format, SIZE_MAX);
}

TEST(text_is_wrapped_and_lines_are_cut)
{
    const char *const texts[] = {"one two three four five", "abcdefghijklmnopq"};

    answer_add_caveats(&answer, (struct caveats){"warnings", texts, 2, .heading = "Head"});
    answer_add_words(&answer, BLOCK_CHART, "0123456789 0123456789");
    CHECK_TEXT(render(FORMAT_TEXT, 20), "Head\n"
                                        "  1. one two three\n"
                                        "     four five\n"
                                        "  2. abcdefghijklmno\n"
                                        "     pq\n"
                                        "\n"
                                        "  0123456789 012345…\n");
}

TEST(a_line_of_facts_is_broken_between_them)
{
    answer_add_words(&answer, BLOCK_HEADING, "4s wall · 9s CPU · peak 5.7 MiB");
    CHECK_TEXT(render(FORMAT_TEXT, 26), "4s wall · 9s CPU\npeak 5.7 MiB\n");
}

TEST(a_table_fits_by_display_width)
{
    struct timed_step timings[] = {{"日本語日本語日本語.c", 0}, {"e\xcc\x81\n", 12000}};

    answer_add_table_for(&answer, FOR_PRINT, table_of(timings, 2));
    CHECK_TEXT(render(FORMAT_TEXT, 20), "  step          wall\n"
                                        "  日本語…語.c     0s\n"
                                        "  e\xcc\x81\\n           12ms\n");
}

TEST(markdown_keeps_text_as_text)
{
    static const char *const cases[][2] = {
        {"a|b `c` <i> &lt;", "a\\|b \\`c\\` &lt;i&gt; &amp;lt;\n"},
        {"[a](b) *c* _d_ e_f", "\\[a\\](b) \\*c\\* \\_d\\_ e_f\n"},
        {"a::thread::b 10:30:00", "a::&#8203;thread::b 10:30:00\n"},
        {"@name #12", "@&#8203;name \\#&#8203;12\n"},
        {"http://a www.b.c", "http:&#8203;//a www&#8203;.b.c\n"},
        {"a\n# b\x1b", "a\\\\n\\# b\\\\x1b\n"},
        {"    - a", "\\- a\n"},
        {"12. a 1.5s", "12\\. a 1.5s\n"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        CHECK_TEXT(as_paragraph(FORMAT_MARKDOWN, cases[i][0]), cases[i][1]);
}

TEST(markdown_has_tables_and_fences_that_hold)
{
    struct timed_step timing = {"a\\|b", US_PER_S};

    answer_add_words(&answer, BLOCK_CHART, "```");
    answer_add_table_for(&answer, FOR_PRINT, table_of(&timing, 1));
    CHECK_TEXT(render(FORMAT_MARKDOWN, SIZE_MAX),
               "```\n      ```\n```\n\n| step | wall |\n|---|--:|\n| a\\\\\\|b | 1.0s |\n");
}

TEST(markdown_stops_at_the_size_of_a_comment)
{
    static struct timed_step timings[10000];

    for (size_t i = 0; i < ARRAY_LEN(timings); i++)
        timings[i] = (struct timed_step){"cc1 file.c", US_PER_S};
    answer_add_table_for(&answer, FOR_PRINT, table_of(timings, ARRAY_LEN(timings)));
    answer_add_words(&answer, BLOCK_HEADING, "More");
    CU_ASSERT_PTR_NOT_NULL(strstr(render(FORMAT_MARKDOWN, SIZE_MAX), "| 1.0s |\n\n*Cut short"));
    CU_ASSERT(written.size > 50000 && written.size < 65536);
}

TEST(html_keeps_text_as_text)
{
    const char *page = as_paragraph(FORMAT_HTML, "</script>&\xff");

    CU_ASSERT_PTR_NOT_NULL(strstr(page, "<title>&lt;title&gt;</title>"));
    CU_ASSERT_PTR_NOT_NULL(strstr(page, "<p>&lt;/script&gt;&amp;\\xff</p>"));
}

static void fill_facts(struct row *row, void *context)
{
    (void)context;
    row_add(row, "ratio", "times", value_ratio(2.0 / 3));
    row_add(row, "change_s", NULL, (struct value){VALUE_DURATION, .number = -86400000001});
    row_add(row, NULL, "held", value_bytes(KIB));
    row_add_detail(row, "done", "done", value_flag(true));
}

static void add_facts_and_tables(void)
{
    static struct timed_step timings[] = {{"cc", 100000}, {"ld", UNMEASURED}};
    struct table table = table_of(timings, 2);

    answer.row_limit = 1;
    table.title = "Steps";
    answer_add_facts(&answer, fill_facts, NULL);
    answer_add_table(&answer, table);
    answer_add_table(&answer, (struct table){"none", .title = "None"});
}

TEST(scripts_get_every_row_and_exact_seconds)
{
    add_facts_and_tables();
    CHECK_TEXT(render(FORMAT_JSON, SIZE_MAX),
               "{\n  \"ratio\": 0.667,\n  \"change_s\": -86400.000001,\n  \"done\": true,\n"
               "  \"steps\": [\n    {\"name\": \"cc\", \"wall_s\": 0.1},\n"
               "    {\"name\": \"ld\"}\n  ],\n  \"none\": []\n}\n");
}

TEST(print_gets_the_first_rows_and_no_details)
{
    add_facts_and_tables();
    CHECK_TEXT(render(FORMAT_TEXT, SIZE_MAX),
               "0.7 times · 1.0 KiB held\n\nSteps (1 of 2)\n  step   wall\n  cc    100ms\n");
}

TEST(bars_show_means_or_peaks)
{
    struct counter_point points[] = {{0, 7}, {10, 0}, {20, 7}, {21, 0}, {30, 0}};
    struct counter counter = {.points = {points, ARRAY_LEN(points), 0}};
    struct curve curve = {&counter, 30, .full = 7};
    struct buffer bars = {0};

    curve_add_bars(&bars, &curve, 3);
    curve.shows_peaks = true;
    curve_add_bars(&bars, &curve, 3);
    CHECK_TEXT(buffer_text(&bars), "█▁▂█▁█");
    curve.looks_back = true;
    CU_ASSERT_DOUBLE_EQUAL(curve_mean(&curve), 7.0 / 3, 1e-9);
    buffer_free(&bars);
}

TEST(a_ranking_keeps_the_largest)
{
    struct ranking ranking = {.limit = 3};

    for (size_t i = 0; i < 1000; i++)
        ranking_offer(&ranking, i, (int64_t)(i * 7 % 500));
    ranking_finish(&ranking);
    CHECK_INT(ranking.top.count, 3);
    CHECK_INT(ranking.top.items[0].index, 357);
    CHECK_INT(ranking.top.items[1].index, 857);
    CHECK_INT(ranking.top.items[2].value, 498);
    ranking_free(&ranking);
}
