/* lookup: the entry to the library that reads binaries. It is a library so that proctrace-run,
 * which is the same program, starts without loading libdw. */
#pragma once

#include "shared/base/pool.h"
#include "shared/model/profile.h"

#define LOOKUP_LIBRARY "symbols.so"

/* Where binaries and their debug files may be, besides the paths that were recorded. */
struct search {
    ARRAY(const char *) folders;
    bool allow_network;
};

struct lookup {
    const struct module *module;
    const struct search *search;
    struct pool *pool;    /* gets the names and the warning */
    struct frame *frames; /* come with an address, and get a function's start or names */
    size_t frame_count;
    const char *warning; /* set if the binary is missing, stripped, replaced or corrupt */
    bool is_damaged;     /* the warning matters even if every frame has a function */
    bool complete;       /* set if no other file could tell more */
};

typedef void lookup_function(struct lookup *lookup);
EXPORT lookup_function lookup_frames;

/* names_readable */
typedef const char *naming_function(struct pool *pool, const char *symbol);
EXPORT naming_function lookup_name;
