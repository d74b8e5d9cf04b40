#include "cli/symbols/library/names.h"

#include <stdlib.h>
#include <string.h>

#if __has_include(<libiberty/demangle.h>)
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* Dots alone do not tell: Go and Rust have them inside names. */
static void drop_copy_suffix(char *name)
{
    static const char *const marks[] = {
        ".cold", ".part", ".isra", ".constprop", ".lto_priv", ".llvm", ".localalias",
    };

    for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
        char *mark = strstr(name, marks[i]);
        const char *after = mark ? mark + strlen(marks[i]) : NULL;

        if (mark && mark != name && (!*after || (*after == '.' && after[1] != '.')))
            *mark = '\0';
    }
}

const char *names_readable(struct pool *pool, const char *symbol)
{
    char *plain = mem_strdup(symbol), *version = strchr(plain, '@');

    if (version && version != plain)
        *version = '\0';
    drop_copy_suffix(plain);

    /* Rust's older scheme is also valid as C++, so it goes first. */
    char *demangled = rust_demangle(plain, DMGL_NO_OPTS);
    if (!demangled)
        demangled = cplus_demangle_v3(plain, DMGL_NO_OPTS);

    const char *name = pool_intern(pool, demangled ? demangled : plain);
    free(demangled);
    free(plain);
    return name;
}
