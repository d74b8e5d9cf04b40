#include "cli/output/destination.h"

#include "cli/render/document/document.h"
#include "cli/render/json.h"
#include "cli/render/page/page.h"
#include "shared/base/path.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A format's usual name comes first. */
static const struct {
    enum format format;
    const char *name, *suffix;
} names[] = {
    {FORMAT_TEXT, "text", ".txt"},
    {FORMAT_JSON, "json", ".json"},
    {FORMAT_MARKDOWN, "markdown", ".md"},
    {FORMAT_HTML, "html", ".html"},
    {FORMAT_OTLP, "otlp", ".jsonl"},
    {FORMAT_CSV, "csv", ".csv"},
    {FORMAT_COMPILE_COMMANDS, "compile-commands", "compile_commands.json"},
    {FORMAT_MARKDOWN, "md", ".markdown"},
    {FORMAT_HTML, "html", ".htm"},
};

static bool reject_format(const char *format, unsigned offered, struct error *err)
{
    struct buffer list = {0};

    for (size_t i = 0; offered; i++) {
        if (!(offered & names[i].format))
            continue;
        offered &= ~(unsigned)names[i].format;
        buffer_printf(&list, "%s%s", list.size == 0 ? "" : offered ? ", " : " or ", names[i].name);
    }
    error_format(err, "unknown format '%s': use %s", format, buffer_text(&list));
    buffer_free(&list);
    return false;
}

/* The file writer compresses a name that ends in ".gz", so the suffix before that tells the format.
 */
static bool has_format_suffix(const char *path, const char *suffix)
{
    char compressed[32];

    snprintf(compressed, sizeof compressed, "%s.gz", suffix);
    return path_has_suffix(path, suffix) || path_has_suffix(path, compressed);
}

bool destination_choose(struct destination *destination, unsigned offered, const char *format,
                        const char *path, struct error *err)
{
    *destination = (struct destination){.path = path && strcmp(path, "-") != 0 ? path : NULL};
    if (path && !*path)
        return error_set(err, "the value of --output is empty");
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        bool is_named = format ? strcmp(format, names[i].name) == 0
                               : path && has_format_suffix(path, names[i].suffix);

        if ((offered & names[i].format) && (is_named || (!format && !destination->format)))
            destination->format = names[i].format;
    }
    return destination->format || reject_format(format, offered, err);
}

struct file_writer *destination_open_writer(const struct destination *destination,
                                            struct error *err)
{
    const char *path = destination->path;

    /* The rename that replaces a file asks only for the right to write in its folder. */
    if (path && access(path, W_OK) != 0 && errno != ENOENT) {
        error_format_with_errno(err, "cannot write '%s'", path);
        return NULL;
    }
    return file_writer_open(path ? path : STANDARD_OUTPUT, 0, err);
}

static struct screen screen_at(const struct destination *destination)
{
    return screen_of(destination->out, file_writer_descriptor(destination->out));
}

bool destination_begin_answer(struct destination *destination, struct answer *answer,
                              struct error *err)
{
    destination->out = destination_open_writer(destination, err);
    if (!destination->out)
        return false;
    answer->width = destination->format == FORMAT_TEXT ? screen_at(destination).width : SIZE_MAX;
    return true;
}

bool destination_end_answer(struct destination *destination, struct answer *answer,
                            struct error *err)
{
    struct screen screen = screen_at(destination);

    if (destination->format == FORMAT_JSON)
        json_write_answer(destination->out, answer);
    else if (destination->format == FORMAT_HTML && answer->report)
        page_write(destination->out, answer);
    else
        document_write(&screen, destination->format, answer);
    answer_free(answer);
    return file_writer_close(destination->out, err);
}
