#include "shared/tools/advice.h"
#include "tests/unit/model_support.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>

#define GCC(version) "/usr/lib/gcc/x86_64-linux-gnu/" #version "/"
#define SLOW "The time went to"

/* Each command starts the next after a '>', and its parent starts the next after a '+'. */
static struct program *add_commands(struct build *build, const char *commands)
{
    char *copy = mem_strdup(commands);
    struct program *last = NULL;
    uint32_t parent = NO_PROGRAM;

    for (char *rest = copy; rest;) {
        const char *command = rest;
        char joint = rest[strcspn(rest, ">+")];

        strsep(&rest, ">+");
        last = add_program(build, parent, 0, US_PER_S, command);
        last->user_us = US_PER_S;
        if (joint == '>')
            parent = (uint32_t)build->programs.count - 1;
    }
    free(copy);
    return last;
}

static void check_holds(const char *text, const char *part)
{
    CHECK_TEXT(strstr(text, part) ? part : text, part);
}

static const struct {
    const char *commands; /* the advice is for the last */
    enum advice_goal goal;
    const char *part;
} cases[] = {
    {"gcc -c a.c>cc1 a.c", ADVICE_FASTER, "record with --cpu-profile"},
    {"clang-14 -c a.c", ADVICE_FASTER, "record with --compiler-traces"},
    {"cc -MM a.c b.c>cc1 -E -MM a.c", ADVICE_FASTER, "-MMD"},
    {"cc a.c b.c -o app>cc1 a.c", ADVICE_FASTER, "a step of its own"},
    {"gcc -x c-header p.h>cc1 p.h", ADVICE_FASTER, "precompiles a header"},
    {"clang a.o -o app", ADVICE_FASTER, SLOW},
    {"gcc -g -c a.c>cc1 -g a.c", ADVICE_LESS_MEMORY, "with -g1"},
    {"gcc -c a.c>cc1 a.c", ADVICE_LESS_MEMORY, "source file."},

    {"gcc a.o>" GCC(12) "collect2>ld", ADVICE_FASTER, "-fuse-ld=lld or -fuse-ld=mold."},
    {"gcc a.o>" GCC(11) "collect2>ld", ADVICE_FASTER, "-fuse-ld=lld."},
    {"gcc a.o>" GCC(8) "collect2>ld", ADVICE_FASTER, SLOW},
    {"gcc a.o>" GCC(12) "collect2>/usr/libexec/mold/ld", ADVICE_FASTER, SLOW},
    {"clang -fuse-ld=lld -fuse-ld=bfd a.o>ld.bfd", ADVICE_FASTER, "parallel linker"},
    {"make>ld a.o", ADVICE_FASTER, "in its place"},
    {"make>cc -g -c a.c+cc a.o>ld.lld", ADVICE_FASTER, "Compile with -gsplit-dwarf"},
    {"make>cc -g -gsplit-dwarf -c a.c+cc a.o>ld.lld", ADVICE_FASTER, SLOW},
    {"make>cc -c a.c+cc a.o>ld.lld", ADVICE_FASTER, SLOW},

    {"gcc -flto a.o>" GCC(12) "lto1 -fltrans+lto1 -fltrans", ADVICE_FASTER, "with -flto=auto"},
    {"gcc a.o>" GCC(9) "lto1 -fltrans+lto1 -fltrans", ADVICE_FASTER, "with -flto=N"},
    {"gcc -flto=auto a.o>lto1 -fltrans+lto1 -fltrans", ADVICE_FASTER, "at each link."},
    {"gcc -flto a.o>lto1 -fwpa+lto1 -fltrans", ADVICE_FASTER, "at each link."},
    {"clang -flto a.o>ld.lld", ADVICE_FASTER, "with -flto=thin"},
    {"clang -flto=thin a.o>ld.lld", ADVICE_FASTER, "--thinlto-cache-dir"},
    {"clang -flto=thin -Wl,--thinlto-cache-dir=c a.o>ld.lld", ADVICE_FASTER, "at the link."},

    {"cargo>rustc -C debuginfo=2 a.rs", ADVICE_LESS_MEMORY, "Cargo profile"},
    {"rustc -g a.rs", ADVICE_FASTER, "-C debuginfo=0"},
    {"rustc -g a.rs>cc>rust-lld", ADVICE_FASTER, SLOW},
    {"rustc a.rs>cc>collect2>ld", ADVICE_FASTER, "-C link-arg="},
    {"cargo>rustc -C lto a.rs", ADVICE_FASTER, "lto = false"},
    {"rustc -C codegen-units=1 a.rs", ADVICE_FASTER, "Raise it"},

    {"ar qc a.a", ADVICE_FASTER, "thin"},
    {"ar qcT a.a", ADVICE_FASTER, SLOW},
    {"ar x a.a", ADVICE_FASTER, SLOW},
    {"bzip2 -dc a.bz2", ADVICE_FASTER, SLOW " bzip2"},
    {"gzip -1 a", ADVICE_FASTER, "with pigz."},
    {"xz a", ADVICE_FASTER, "with -T0, or at a lower level."},
    {"zstd -T0 -1 a", ADVICE_FASTER, SLOW},
    {"cmake -E tar", ADVICE_FASTER, SLOW " cmake"},

    {"./configure", ADVICE_CONFIGURE_FASTER, "config.cache"},
    {"./configure -C", ADVICE_CONFIGURE_FASTER, "Keep the configured folder"},
    {"remake", ADVICE_RUN_ONCE, "$(shell"},
    {"bmake", ADVICE_RUN_ONCE, "keep the result."},
    {"bmake", ADVICE_START_SOONER, "prerequisites"},
    {"samu", ADVICE_START_SOONER, "scheduler's choice"},
    {"make -Csrc", ADVICE_LESS_OVERHEAD, "make -r"},
    {"make -sr>make lib", ADVICE_LESS_OVERHEAD, "deciding what to run"},
    {"make -f CMakeFiles/Makefile2", ADVICE_LESS_OVERHEAD, "deciding what to run"},
    {"make all-recursive>sh>make all", ADVICE_UNROLL_LOOP, "Automake"},
};

TEST(advice_suits_the_whole_command)
{
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct build build;

        build_init(&build);
        build.has_files = true;

        const struct program *last = add_commands(&build, cases[i].commands);
        check_holds(advice_for(&build, last, cases[i].goal, &build.pool), cases[i].part);
        build_free(&build);
    }
}

TEST(ninja_shows_its_version_by_its_lock_file)
{
    struct build build;

    build_init(&build);

    struct program *ninja = add_commands(&build, "ninja");
    check_holds(advice_for(&build, ninja, ADVICE_START_SOONER, &build.pool), "scheduler's choice");
    build.has_files = true;
    check_holds(advice_for(&build, ninja, ADVICE_START_SOONER, &build.pool), "Declare it earlier");
    add_access(&build, ninja, ACCESS_WRITE, "/out/.ninja_lock");
    check_holds(advice_for(&build, ninja, ADVICE_START_SOONER, &build.pool), "only breaks ties");
    build_free(&build);
}

static void check_second_compile(const char *commands, const char *part)
{
    struct build build;

    build_init(&build);

    const struct program *last = add_commands(&build, commands);
    check_holds(advice_for_second_compile(&build, last - 1, last, &build.pool), part);
    build_free(&build);
}

TEST(advice_on_a_second_compile_compares_the_commands)
{
    check_second_compile("cc -c a.c -o 1.o+cc -fPIC -c a.c -o 2.o", "with -fPIC, and share");
    check_second_compile("cc -c a.c+cc -DTEST -c a.c", "differ in -DTEST");
    check_second_compile("clang -shared a.c b.c -lm>clang -cc1 a.c+clang -cc1 -pic-is-pie a.c",
                         "share the object.");
    check_second_compile("libtool>cc -DPIC -c a.c+cc -c a.c", "--disable-static");
    check_second_compile("cc -c a.c -o CMakeFiles/a.o+cc -Dz_EXPORTS -c a.c", "OBJECT library");
}

TEST(a_program_whose_children_worked_is_not_said_to_have_waited)
{
    struct build build;
    struct pool pool = {0};

    build_init(&build);
    add_commands(&build, "generate>helper");
    build.programs.items[0].user_us = US_PER_S / 10;
    check_holds(advice_for(&build, build.programs.items, ADVICE_FASTER, &pool),
                "generate and the programs that it started used 1.1s");
    build.programs.items[1].user_us = 0;
    check_holds(advice_for(&build, build.programs.items, ADVICE_FASTER, &pool),
                "generate mostly waited");
    pool_free(&pool);
    build_free(&build);
}
