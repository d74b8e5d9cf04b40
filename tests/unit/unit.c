/* Runs every test, or those of the files whose names contain the first argument. */
#include "tests/unit/unit.h"

#include <CUnit/Basic.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void unit_register(const char *file, const char *name, void (*test)(void))
{
    if (!CU_registry_initialized() && CU_initialize_registry() != CUE_SUCCESS)
        abort();

    CU_pSuite suite = CU_get_suite(file);
    if (!CU_add_test(suite ? suite : CU_add_suite(file, NULL, NULL), name, test))
        abort();
}

void unit_check_int(long long actual, long long expected, const char *what, const char *file,
                    unsigned line)
{
    char message[512];

    snprintf(message, sizeof message, "%s is %lld, not %lld", what, actual, expected);
    CU_assertImplementation(actual == expected, line, message, file, "", CU_FALSE);
}

void unit_check_text(const char *actual, const char *expected, const char *what, const char *file,
                     unsigned line)
{
    char message[2048];
    int equal = actual && expected ? strcmp(actual, expected) == 0 : actual == expected;

    snprintf(message, sizeof message, "%s is \"%s\", not \"%s\"", what, actual ? actual : "(null)",
             expected ? expected : "(null)");
    CU_assertImplementation(equal, line, message, file, "", CU_FALSE);
}

const char *unit_reference_path(const char *name)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "../shared/%s", name);
    if (access(path, F_OK) == 0)
        return path;
    printf("\nskipped %s: %s is absent\n", CU_get_current_test()->pName, path);
    return NULL;
}

int main(int argc, char **argv)
{
    for (CU_pSuite suite = CU_get_registry()->pSuite; suite; suite = suite->pNext)
        CU_set_suite_active(suite, argc < 2 || strstr(suite->pName, argv[1]));
    CU_set_fail_on_inactive(CU_FALSE);
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();

    int failed = CU_get_number_of_failure_records() > 0 || CU_get_number_of_tests_run() == 0;
    CU_cleanup_registry();
    return failed;
}
