#include "shared/session/profile.h"

#include "shared/bare/chars.h"

#include <inttypes.h>
#include <string.h>

struct quantity {
    const char *name, *unit;
    int64_t usual; /* 0 if it has no default */
    int64_t most;
};

static const struct quantity cpu_rate = {"CPU profile rate", "samples a second", 250, 1000};
static const struct quantity heap_period = {"heap profile period", "bytes", 128000,
                                            INT64_C(1) << 40};
static const struct quantity duration = {"profile duration", "milliseconds", 0, INT32_MAX};

static bool parse_quantity(const struct quantity *quantity, const char *text, int64_t *value,
                           struct error *err)
{
    const char *rest = text;

    if (!text)
        return true;
    if (quantity->usual && (!*text || strcmp(text, "1") == 0)) {
        *value = quantity->usual;
        return true;
    }
    *value = strlen(text) <= 18 ? chars_take_number(&rest) : 0;
    if (*value < 1 || *value > quantity->most || *rest)
        return error_set(err, "bad %s '%s': it must be a whole number of %s from 1 to %" PRId64,
                         quantity->name, text, quantity->unit, quantity->most);
    return true;
}

bool profile_parse(const struct profile_texts *texts, struct ticket_profile *profile,
                   struct error *err)
{
    struct ticket_profile parsed = {0};
    struct chars only = chars_in(parsed.only, sizeof parsed.only);

    *profile = parsed;
    if (!parse_quantity(&cpu_rate, texts->cpu, &parsed.cpu_hz, err) ||
        !parse_quantity(&heap_period, texts->heap, &parsed.heap_bytes, err) ||
        !parse_quantity(&duration, texts->duration, &parsed.duration_ms, err))
        return false;
    if (texts->only) {
        chars_add(&only, texts->only);
        if (only.length == 0 || only.overflowed || strchr(parsed.only, '/'))
            return error_set(err,
                             "bad list of programs to profile '%s': it must be names without "
                             "folders, from 1 to %zu bytes in all",
                             texts->only, sizeof parsed.only - 1);
    }
    *profile = parsed;
    return true;
}
