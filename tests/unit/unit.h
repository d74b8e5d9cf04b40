/* unit: CUnit tests that register themselves. Each file is a suite. */
#pragma once

#include <CUnit/CUnit.h>

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        unit_register(__FILE__, #name, name);                      \
    }                                                              \
    static void name(void)

/* Unlike CUnit's own, these show both values when they differ. */
#define CHECK_INT(actual, expected) \
    unit_check_int((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) unit_check_text(actual, expected, #actual, __FILE__, __LINE__)

void unit_register(const char *file, const char *name, void (*test)(void));
void unit_check_int(long long actual, long long expected, const char *what, const char *file,
                    unsigned line);
void unit_check_text(const char *actual, const char *expected, const char *what, const char *file,
                     unsigned line);
/* The path of `name` in the reference data beside the repository, valid until the next call. If it
 * is absent, says that the test is skipped and returns NULL. */
const char *unit_reference_path(const char *name);
