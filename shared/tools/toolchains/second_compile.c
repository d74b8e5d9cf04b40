/* Advice on a source that was compiled twice. */
#include "shared/tools/subject.h"
#include "shared/tools/work.h"

#include <string.h>

/* These name outputs, are for the linker, or come with a shared library. */
static bool leaves_code_alone(const char *option)
{
    return words_listed(option, "-c -shared -fPIC -fpic -fPIE -fpie -DPIC") ||
           (option[1] && strchr("LlMoW", option[1])) ||
           (strncmp(option, "-D", 2) == 0 && strstr(option, "_EXPORTS"));
}

static bool has_word(struct words words, const char *wanted)
{
    for (const char *word; (word = words_take(&words));)
        if (strcmp(word, wanted) == 0)
            return true;
    return false;
}

/* An option of `one` that may change the code, and that `other` lacks; else NULL. */
static const char *find_own_option(struct words one, struct words other)
{
    for (const char *word; (word = words_take(&one));)
        if (word[0] == '-' && !leaves_code_alone(word) && !has_word(other, word))
            return word;
    return NULL;
}

static bool is_from_libtool(const struct work *work)
{
    return work_find_ancestor(work, "libtool");
}

const char *advice_for_second_compile(const struct build *build, const struct program *first,
                                      const struct program *second, struct pool *pool)
{
    struct work one = work_of(build, first, pool), other = work_of(build, second, pool);
    const char *option = find_own_option(one.driver_call.arguments, other.driver_call.arguments);

    if (is_from_libtool(&one) && is_from_libtool(&other) &&
        tool_has_argument(&one.call, "-DPIC") != tool_has_argument(&other.call, "-DPIC"))
        return "libtool compiles each source for a shared and for a static library. If you need "
               "only one, configure with --disable-static or --disable-shared.";
    if (!option)
        option = find_own_option(other.driver_call.arguments, one.driver_call.arguments);
    if (option) {
        struct buffer shown = {0};

        subject_add_text(&shown, option, strlen(option));
        option = pool_printf(pool,
                             "The commands differ in %s, so the objects can be shared only if that "
                             "makes no difference to them.",
                             buffer_text(&shown));
        buffer_free(&shown);
        return option;
    }
    if (tool_has_response_file(&one.driver_call) || tool_has_response_file(&other.driver_call))
        return "Unless their response files give different options, compile it once and share the "
               "object.";
    if (work_find_argument(&one, "CMakeFiles/"))
        return "Compile it once and share the object, with an OBJECT library. For a shared "
               "library, set its POSITION_INDEPENDENT_CODE.";
    if (tool_has_argument(&one.driver_call, "-fPIC -fpic") !=
        tool_has_argument(&other.driver_call, "-fPIC -fpic"))
        return "Compile it once, with -fPIC, and share the object.";
    return "Compile it once and share the object.";
}
