/* require: ends a test program with a message when a call fails. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#define REQUIRE(condition) require_that(condition, #condition)

static inline void require_that(int holds, const char *condition)
{
    if (holds)
        return;
    perror(condition);
    _exit(99);
}
