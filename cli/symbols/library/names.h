/* names: turns a linker's symbol into the name that a programmer wrote. */
#pragma once

#include "shared/base/pool.h"

/* Demangles C++ and Rust, without parameters or hashes. Drops a symbol's version, and the suffix
 * of a compiler's copy (".cold", ".isra.0"), so that a function has one name. `symbol` is not
 * empty, and the result is interned. */
const char *names_readable(struct pool *pool, const char *symbol);
