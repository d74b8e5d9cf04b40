#include "cli/destination.h"

#include "shared/base/path.h"

#include <string.h>

static const struct {
    const char *name, *suffix;
    enum format format;
} formats[] = {
    {"text", ".txt", FORMAT_TEXT},        {"json", ".json", FORMAT_JSON},
    {"markdown", ".md", FORMAT_MARKDOWN}, {"md", ".markdown", FORMAT_MARKDOWN},
    {"html", ".html", FORMAT_HTML},       {"html", ".htm", FORMAT_HTML},
};

bool destination_choose(struct destination *destination, const char *format, const char *path,
                        struct error *err)
{
    *destination = (struct destination){.path = path && strcmp(path, "-") != 0 ? path : NULL};
    if (path && !*path)
        return error_set(err, "the value of --output is empty");
    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        if (format ? strcmp(format, formats[i].name) == 0
                   : path && path_has_suffix(path, formats[i].suffix)) {
            destination->format = formats[i].format;
            return true;
        }
    }
    return !format ||
           error_set(err, "unknown format '%s': use text, json, markdown or html", format);
}

bool destination_open(struct destination *destination, struct error *err)
{
    destination->file = destination->path ? fopen(destination->path, "we") : stdout;
    return destination->file || error_from_errno(err, "cannot write '%s'", destination->path);
}

bool destination_close(struct destination *destination, struct error *err)
{
    FILE *file = destination->file;
    bool written = fflush(file) == 0 && !ferror(file);

    destination->file = NULL;
    if (!destination->path) {
        clearerr(file); /* or main would report it again */
        return written || error_from_errno(err, "cannot write to standard output");
    }
    if (fclose(file) != 0 || !written)
        return error_from_errno(err, "cannot write '%s'", destination->path);
    return true;
}
