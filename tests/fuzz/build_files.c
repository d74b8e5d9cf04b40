/* Any text as a ninja manifest. What follows a form feed is the
 * file "other", for includes and for dyndep. */
#include "shared/base/clock.h"
#include "shared/tools/declared/ninja_manifest.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

#define BUDGET_NS (20 * NS_PER_MS)

static char *first, *other;

static const char *load(struct reading *reading, const char *path)
{
    const char *text = strcmp(path, "other") == 0 ? other : first;

    return reading_spend(reading, strlen(text)) ? text : NULL;
}

/* Whatever loops the rules have, targets need only earlier ones, and are no more than the rules. */
static void check_rules(struct rules *rules)
{
    struct declared declared = {0};
    struct pool pool = {0};

    for (uint32_t i = 0; i < rules->list.count; i += 2)
        rules->list.items[i].program = i;
    rules_declare(rules, &declared, &pool);
    fuzz_require(declared.targets.count <= rules->list.count &&
                     declared.needs.count <= rules->needs.count,
                 "the targets outgrow the rules");
    for (uint32_t i = 0; i < declared.targets.count; i++) {
        const struct target *target = &declared.targets.items[i];

        fuzz_require(target->pool == NO_JOB_POOL || declared.pools.items[target->pool].depth > 0,
                     "a pool has no room");
        for (uint32_t at = 0; at < target->need_count; at++)
            fuzz_require(declared.needs.items[target->first_need + at] < i,
                         "a need is not earlier");
    }
    declared_free(&declared);
    pool_free(&pool);
}

static void fuzz_manifest(void)
{
    struct reading reading = {load, clock_ns(CLOCK_THREAD_CPUTIME_ID) + BUDGET_NS, .folder = "/"};
    struct ninja_manifest manifest = {.reading = &reading};
    struct buffer command = {0};

    if (ninja_manifest_parse(&manifest, "first")) {
        for (uint32_t i = 0; i < manifest.edges.count; i++)
            ninja_manifest_evaluate(&manifest, i, "command", &command);
        ninja_manifest_add_dyndep(&manifest, "other");
        ninja_manifest_link(&manifest);
        check_rules(&manifest.rules);
    } else {
        fuzz_require(reading_failed(&reading), "a manifest was refused without a reason");
    }
    buffer_free(&command);
    ninja_manifest_free(&manifest);
    pool_free(&reading.pool);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *divider = memchr(data, '\f', size), *rest = divider ? divider + 1 : data + size;
    size_t first_size = divider ? (size_t)(divider - data) : size;
    size_t other_size = size - (size_t)(rest - data);

    /* Each is in a block of its own, so that a read past its end is caught. */
    first = memcpy(mem_alloc(first_size + 1, 1), data, first_size);
    other = memcpy(mem_alloc(other_size + 1, 1), rest, other_size);
    fuzz_manifest();
    free(first);
    free(other);
    return 0;
}
