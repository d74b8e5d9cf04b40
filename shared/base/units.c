#include "shared/base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

PRINTF_LIKE(1, 2) static struct amount amount_of(const char *format, ...)
{
    struct amount amount;
    va_list args;

    va_start(args, format);
    vsnprintf(amount.text, sizeof amount.text, format, args);
    va_end(args);
    return amount;
}

static int64_t rounded(int64_t value, int64_t unit)
{
    return value / unit + (value % unit >= (unit + 1) / 2);
}

/* Each unit is chosen after rounding, so that there is no "1000ms" or "1m60s". */
struct amount units_duration(int64_t us)
{
    int64_t tenths = rounded(us, US_PER_S / 10);
    int64_t seconds = rounded(us, US_PER_S);
    int64_t minutes = rounded(us, 60 * US_PER_S);

    if (us <= 0)
        return amount_of(us < 0 ? "?" : "0s");
    if (us < US_PER_MS)
        return amount_of("%" PRId64 "us", us);
    if (rounded(us, US_PER_MS) < 1000)
        return amount_of("%" PRId64 "ms", rounded(us, US_PER_MS));
    if (tenths < 100)
        return amount_of("%" PRId64 ".%" PRId64 "s", tenths / 10, tenths % 10);
    if (seconds < 60)
        return amount_of("%" PRId64 "s", seconds);
    if (seconds / 60 < 60)
        return amount_of("%" PRId64 "m%02" PRId64 "s", seconds / 60, seconds % 60);
    return amount_of("%" PRId64 "h%02" PRId64 "m", minutes / 60, minutes % 60);
}

struct amount units_size(int64_t bytes)
{
    static const char *const names[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes / KIB;
    size_t unit = 0;

    if (bytes < KIB)
        return bytes < 0 ? amount_of("?") : amount_of("%" PRId64 " B", bytes);
    for (; value >= KIB - 0.5 && unit + 1 < ARRAY_LEN(names); unit++)
        value /= KIB;
    return amount_of("%.*f %s", value < 99.95 ? 1 : 0, value, names[unit]);
}

struct amount units_count(int64_t count)
{
    struct amount amount = {0};
    struct amount digits = amount_of("%" PRId64, count);
    size_t length = strlen(digits.text);

    if (count < 0)
        return amount_of("?");
    for (size_t from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            amount.text[to++] = ',';
        amount.text[to++] = digits.text[from];
    }
    return amount;
}

struct amount units_share(int64_t part, int64_t whole)
{
    if (part <= 0 || whole <= 0)
        return amount_of("-");

    double percent = 100 * (double)part / (double)whole;
    return amount_of("%.*f%%", percent < 9.95 ? 1 : 0, percent);
}

/* The bytes in a unit such as "G", "GB", "Gi" or "GiB", which are all the same; 0 if unknown. */
static double bytes_in_unit(const char *unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;

    if (prefix)
        unit += tolower((unsigned char)unit[1]) == 'i' ? 2 : 1;
    if (*unit != '\0' && strcasecmp(unit, "B") != 0)
        return 0;
    return prefix ? (double)(KIB << (10 * (prefix - prefixes))) : 1;
}

int64_t units_parse_size(const char *text)
{
    char *unit;
    double size = strtod(text, &unit);

    if (unit != text + strspn(text, "0123456789."))
        return 0;
    size *= bytes_in_unit(unit + (*unit == ' '));
    return size >= 1 && size <= 0x1p62 ? (int64_t)size : 0;
}

struct amount units_date(int64_t epoch_ns)
{
    time_t seconds = (time_t)(epoch_ns / NS_PER_S);
    int microseconds = (int)(epoch_ns % NS_PER_S / NS_PER_US);
    struct tm parts = {0};
    struct amount date = {""};

    gmtime_r(&seconds, &parts);

    size_t length = strftime(date.text, sizeof date.text / 2, "%Y-%m-%dT%H:%M:%S", &parts);
    if (microseconds > 0)
        length +=
            (size_t)snprintf(date.text + length, sizeof date.text - length, ".%06d", microseconds);
    snprintf(date.text + length, sizeof date.text - length, "+00:00");
    return date;
}
