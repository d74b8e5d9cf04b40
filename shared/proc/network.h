/* network: the rates of each real interface and their sums, from the text of /proc/net/dev. */
#pragma once

#include "shared/proc/emitter.h"
#include "shared/proc/region.h"

struct interface_table {
    struct region items;
    size_t count;
};

/* All zeros is one that has seen no sample. */
struct network {
    struct interface_table before, now;
    bool has_baseline; /* `before` is from the sample just before */
};

/* `text` is any bytes, or NULL if the file could not be read. */
void network_sample(struct network *network, const char *text, const struct emitter *emitter);
void network_free(struct network *network);
