#include "cli/views/summary.h"
#include "cli/views/units.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

TEST(amounts_round_into_the_next_unit)
{
    CHECK_TEXT(units_duration(999600).text, "1.0s");
    CHECK_TEXT(units_duration(59600000).text, "1m00s");
    CHECK_TEXT(units_duration(3900 * US_PER_S).text, "1h05m");
    CHECK_TEXT(units_size(MIB - 1).text, "1.0 MiB");
    CHECK_TEXT(units_size(UNMEASURED).text, "?");
    CHECK_TEXT(units_count(1234567).text, "1,234,567");
}

TEST(the_summary_names_the_work_and_escapes_text)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct build build;

    build_init(&build);
    add_program(&build, NO_PROGRAM, 0, 4 * US_PER_S, "make");
    add_program(&build, 0, 0, 3 * US_PER_S, "gcc")->name = "gcc a.c";
    struct program *program = add_program(&build, 1, 0, 2 * US_PER_S, "cc1");
    program->name = "cc1 \x1b.c";
    program->user_us = 2 * US_PER_S;
    program->max_rss_bytes = 200 * MIB;
    summary_print(out, &build, "t.json");
    fclose(out);
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "0.5 cores busy \xc2\xb7 peak memory 200 MiB"));
    CU_ASSERT_PTR_NOT_NULL(strstr(text, "2.0s  cc1 \\x1b.c (200 MiB)\n  t.json"));
    free(text);
    build_free(&build);
}
