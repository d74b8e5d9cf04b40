#include "cli/symbols/library/names.h"

#include "shared/base/path.h"

#include <ctype.h>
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
    static const char *const numbered[] = {
        ".cold.", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm.",
    };

    for (size_t i = 0; i < ARRAY_LEN(numbered); i++) {
        char *mark = strstr(name + 1, numbered[i]);

        if (mark && isdigit((unsigned char)mark[strlen(numbered[i])]))
            *mark = '\0';
    }
    if (path_has_suffix(name + 1, ".cold") || path_has_suffix(name + 1, ".localalias"))
        *strrchr(name, '.') = '\0';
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
