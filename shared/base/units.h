/* units: amounts as people read them. The text is returned by value, so a call can be an argument
 * of printf: printf("%s", units_size(bytes).text). A negative amount is unmeasured, and is "?". */
#pragma once

#include "shared/base/common.h"

struct amount {
    char text[40];
};

/* "850us", "12ms", "4.2s", "58s", "4m12s", "1h05m" */
struct amount units_duration(int64_t us);
/* "512 B", "3.5 MiB", "412 MiB", "11.2 GiB" */
struct amount units_size(int64_t bytes);
/* "1,912" */
struct amount units_count(int64_t count);
/* Reads a size such as "8G", "1.5GiB", "512 MB" or "4096". Every prefix is a power of 1024. Gives 0
 * if the text is no size from 1 byte to 4 EiB. Does not allocate. */
int64_t units_parse_size(const char *text);
/* "2026-03-01T02:00:07.250000+00:00", as RFC 3339 has it */
struct amount units_date(int64_t epoch_ns);
/* "23%", "0.4%"; "-" for no part, or no whole */
struct amount units_share(int64_t part, int64_t whole);
