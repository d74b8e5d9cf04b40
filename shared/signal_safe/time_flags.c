#include "shared/signal_safe/time_flags.h"

#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/source_names.h"
#include "shared/signal_safe/sys.h"

#include <string.h>

/* The usual granularity is 500 microseconds. */
#define MARK "time-trace-granularity=501"
#define CLANG_NAMES "clang,clang++,clang-[1-9][0-9]*,clang++-[1-9][0-9]*,*-clang,*-clang++"
#define LLD_NAMES "ld.lld,ld.lld-[1-9][0-9]*"
/* With these it does not compile, is timed already, writes other JSON, or copies its command into
 * the object. */
#define CLANG_EXCEPTIONS                                                                \
    "-cc1*,-E,-M,-MM,-###,-fsyntax-only,-ftime-trace*,-MJ*,-gen-cdb*,--driver-mode=cl," \
    "-fembed-bitcode*,-?record-command-line,-?record-gcc-switches,-gcodeview-command-line"

static bool is_lld(char *const *argv)
{
    return chars_match_globs(LLD_NAMES, chars_base_name(argv[0]));
}

/* `cc` may be a link to Clang, and `clang` one to ccache. */
static bool runs_file_named(const char *path, const char *globs)
{
    char link[32], real[512] = "";
    struct chars out = chars_in(link, sizeof link);
    int fd = sys_open(AT_FDCWD, path, O_PATH);

    if (fd < 0)
        return false;
    chars_add(&out, "/proc/self/fd/");
    chars_add_number(&out, (unsigned)fd);
    SYS(readlinkat, AT_FDCWD, link, real, sizeof real - 1);
    SYS(close, fd);
    return chars_match_globs(globs, chars_base_name(real));
}

bool time_flags_compile(const char *source)
{
    return source_names_include(source) && !chars_match_globs("*.[SfF],*.[fF]90", source);
}

size_t time_flags_wanted(const char *path, char *const *argv)
{
    bool has_work = false;
    size_t count = 1;

    if (!argv || !argv[0])
        return 0;

    bool links = is_lld(argv);
    for (; argv[count]; count++) {
        const char *word = argv[count];

        if (count == TIME_FLAGS_MAX_WORDS ||
            (*word == '-' &&
             chars_match_globs(links ? "--time-trace*,-flavor" : CLANG_EXCEPTIONS, word)))
            return 0;
        has_work |= links || (*word != '-' && time_flags_compile(word));
    }
    return has_work && runs_file_named(path, links ? "lld," LLD_NAMES : CLANG_NAMES) ? count : 0;
}

void time_flags_add(char *const *argv, size_t count, char **words)
{
    words[0] = argv[0];
    words[1] = (char *)(is_lld(argv) ? "--time-trace" : "-ftime-trace");
    words[2] = (char *)(is_lld(argv) ? "--" MARK : "-f" MARK);
    for (size_t i = 1; i <= count; i++)
        words[TIME_FLAGS_COUNT + i] = argv[i];
}

bool time_flags_is_mark(const char *word)
{
    return strcmp(word, "-f" MARK) == 0 || strcmp(word, "--" MARK) == 0;
}

bool time_flags_name_output(const char *path)
{
    return chars_match_globs("*.json,*.time-trace", chars_base_name(path));
}
