/* build_tools: the programs in PATH that start automatic traces. They are read as the probe reads
 * them, and never run. */
#pragma once

#include "shared/base/memory.h"
#include "shared/base/pool.h"
#include "shared/signal_safe/executable.h"

enum way_in {
    WAY_BY_ITSELF,
    WAY_BY_PARENT, /* its parent's probe, or a shim, must hand it to the stand-in */
    WAY_NONE,
};

struct build_tool {
    const char *name, *path;
    enum way_in way;
    const char *obstacle; /* such as "is static"; NULL if it gets in by itself */
};

struct build_tools {
    ARRAY(struct build_tool) list; /* by name */
    struct pool names, paths;
};

void build_tools_find(struct build_tools *tools);
void build_tools_free(struct build_tools *tools);
