/* fuzz: what the libFuzzer targets share. Each .c file in this folder is a target. */
#pragma once

#include "tests/unit/trace_check.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool holds, const char *fault)
{
    if (holds)
        return;
    fprintf(stderr, "fault: %s\n", fault);
    abort();
}

/* A journal is either refused with a reason, or gives a valid trace. */
static inline void fuzz_journal(const void *bytes, size_t size)
{
    struct build build;
    struct error err = {""};

    if (assemble_bytes(bytes, size, &build, &err)) {
        const char *fault = trace_fault(&build);

        fuzz_require(!fault, fault);
    } else {
        fuzz_require(*err.message, "a journal was refused without a reason");
    }
    build_free(&build);
}
