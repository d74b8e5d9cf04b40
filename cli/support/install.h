/* install: finds the files that were installed with this program, wherever the tree has moved. */
#pragma once

#include "shared/base/error.h"

#include <limits.h>

/* Gives the real path of this program. */
bool install_find_program(char path[PATH_MAX], struct error *err);
/* Gives the real path of the folder that holds the probe. */
bool install_find_libraries(char folder[PATH_MAX], struct error *err);
/* Whether LD_PRELOAD can hold the path as it is. */
bool install_path_is_plain(const char *path);
/* Gives a path of the probe that LD_PRELOAD can hold. That variable has no escape for a space or a
 * colon, so for such a folder this makes a link with a plain name. */
bool install_find_probe(char path[PATH_MAX], struct error *err);
/* The current LD_PRELOAD with `probe` at its end, in place of any other probe. With "", it has
 * none. Free it. */
char *install_preload_list(const char *probe);

/* A part of proctrace that is optional at build time, and that only its users pay to load. */
struct private_library {
    const char *file, *function;
    const char *purpose, *dependency, *packages; /* for messages */
};

/* Returns the library's function, which stays loaded; or NULL, and says what to install. */
void *install_load(const struct private_library *library, struct error *err);
