#include "shared/proc/network.h"

#include <string.h>

enum {
    NAME_CAPACITY = 64, /* the kernel allows 16 */
    COLUMNS = 16,
    COLUMN_RX_BYTES = 0,
    COLUMN_RX_PACKETS = 1,
    COLUMN_TX_BYTES = 8,
    COLUMN_TX_PACKETS = 9,
};

static const struct {
    const char *suffix;
    const char *unit;
    size_t column;
} measures[] = {
    {"rx.bytes", UNIT_BYTES_PER_SECOND, COLUMN_RX_BYTES},
    {"rx.packets", UNIT_COUNT_PER_SECOND, COLUMN_RX_PACKETS},
    {"tx.bytes", UNIT_BYTES_PER_SECOND, COLUMN_TX_BYTES},
    {"tx.packets", UNIT_COUNT_PER_SECOND, COLUMN_TX_PACKETS},
};

struct interface {
    char name[NAME_CAPACITY];
    struct reading totals[ARRAY_LEN(measures)];
    bool active;       /* it has moved a byte at some time */
    bool stays_active; /* in the following sample */
};

static bool is_virtual(struct span name)
{
    static const char *const prefixes[] = {"veth", "docker", "br-", "virbr", "dummy", "tun", "tap"};

    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
        if (span_starts_with(name, prefixes[i]))
            return true;
    }
    return span_equals(name, "lo");
}

/* Old kernels put no blank after the colon, and an alias has one in its name. */
static bool parse_interface(struct span line, struct interface *interface)
{
    const char *colon = memrchr(line.start, ':', line.size);
    uint64_t columns[COLUMNS];

    if (!colon)
        return false;

    struct span label = {line.start, (size_t)(colon - line.start)};
    struct span numbers = {colon + 1, line.size - label.size - 1};
    struct span name = scan_word(&label);
    if (name.size == 0 || is_virtual(name) || scan_integers(&numbers, columns, COLUMNS) != COLUMNS)
        return false;
    *interface =
        (struct interface){.active = columns[COLUMN_RX_BYTES] > 0 || columns[COLUMN_TX_BYTES] > 0};
    for (size_t i = 0; i < ARRAY_LEN(measures); i++)
        interface->totals[i] =
            (struct reading){.value = columns[measures[i].column], .known = true};
    return span_copy(name, interface->name, sizeof interface->name);
}

static bool parse_table(const char *text, struct interface_table *table)
{
    struct span rest = span_of(text), line;
    struct interface interface;

    table->count = 0;
    while (scan_until(&rest, '\n', &line)) {
        if (!parse_interface(line, &interface))
            continue;
        if (!region_reserve(&table->items, (table->count + 1) * sizeof interface))
            return false;
        ((struct interface *)table->items.data)[table->count++] = interface;
    }
    return true;
}

/* The order seldom changes, so the search starts after the last match. */
static struct interface *find(const struct interface_table *table, const char *name, size_t *next)
{
    struct interface *items = table->items.data;

    for (size_t i = 0; i < table->count; i++) {
        size_t index = (*next + i) % table->count;

        if (strcmp(items[index].name, name) == 0) {
            *next = index + 1;
            return &items[index];
        }
    }
    return NULL;
}

/* Without an interface it is the sum. */
static void emit_measure(const struct emitter *emitter, const struct interface *interface,
                         size_t measure, double value)
{
    char name[sizeof "network." + NAME_CAPACITY + sizeof "rx.packets"];
    char *end = stpcpy(name, "network.");

    if (interface)
        end = stpcpy(stpcpy(end, interface->name), ".");
    stpcpy(end, measures[measure].suffix);
    emit_real(emitter, name, measures[measure].unit, value);
}

static void emit_rates(struct network *network, const struct emitter *emitter)
{
    const struct interface *items = network->now.items.data;
    bool has_rates = network->has_baseline && emitter->elapsed_s > 0;
    double sums[ARRAY_LEN(measures)] = {0}, rate;
    size_t next = 0;

    for (size_t i = 0; i < network->now.count; i++) {
        struct interface *before = find(&network->before, items[i].name, &next);

        if (!before || !items[i].active)
            continue;
        before->stays_active = true;
        for (size_t m = 0; has_rates && m < ARRAY_LEN(measures); m++) {
            if (emitter_rate(emitter, before->totals[m], items[i].totals[m], &rate)) {
                emit_measure(emitter, &items[i], m, rate);
                sums[m] += rate;
            }
        }
    }
    for (size_t m = 0; has_rates && m < ARRAY_LEN(measures); m++)
        emit_measure(emitter, NULL, m, sums[m]);
}

/* A viewer would hold their last rates for ever. */
static void zero_the_departed(const struct interface_table *before, const struct emitter *emitter)
{
    const struct interface *items = before->items.data;

    for (size_t i = 0; i < before->count; i++) {
        if (!items[i].active || items[i].stays_active)
            continue;
        for (size_t m = 0; m < ARRAY_LEN(measures); m++)
            emit_measure(emitter, &items[i], m, 0);
    }
}

void network_sample(struct network *network, const char *text, const struct emitter *emitter)
{
    struct emitter own = emitter_for_category(emitter, "network");
    struct interface_table spare = network->before;

    if (!text || !parse_table(text, &network->now)) {
        network->has_baseline = false;
        return;
    }
    emit_rates(network, &own);
    zero_the_departed(&network->before, &own);
    network->before = network->now;
    network->now = spare;
    network->has_baseline = true;
}

void network_free(struct network *network)
{
    region_free(&network->before.items);
    region_free(&network->now.items);
}
