/* destination: the --format and --output options of the commands that answer a question. */
#pragma once

#include "cli/views/document/document.h"

#define OPTION_SPEC_FORMAT                                                                  \
    {                                                                                       \
        "format", 'f', "FORMAT", "text (default), json, markdown or html", .variable = NULL \
    }
#define OPTION_SPEC_OUTPUT                                                            \
    {                                                                                 \
        "output", 'o', "FILE", "Write here, not to standard output", .variable = NULL \
    }

struct destination {
    enum format format;
    const char *path; /* NULL for stdout */
    FILE *file;
};

/* Each may be NULL. Without a format, the path's suffix decides. False means wrong usage. */
bool destination_choose(struct destination *destination, const char *format, const char *path,
                        struct error *err);
/* Open it only once the input has been read, so that a failure leaves an old file as it was. */
bool destination_open(struct destination *destination, struct error *err);
/* False if anything could not be written. */
bool destination_close(struct destination *destination, struct error *err);
