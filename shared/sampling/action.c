#include "shared/sampling/action.h"

#include "shared/journal/action_record.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/sys.h"
#include "shared/tools/toolchains/go.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* NULL if it cannot be read. Valid until the next call. */
static char *load(struct poll_writer *writer, const char *path)
{
    struct stat info = {0};

    /* Reading a FIFO would take from the build. */
    if (SYS(newfstatat, AT_FDCWD, path, &info) != 0 || !S_ISREG(info.st_mode))
        return NULL;
    return region_read_file(&writer->file, path) > 0 ? writer->file.data : NULL;
}

static const char *find_package(struct span variables)
{
    const char *package = NULL;

    for (size_t at = 0; at < variables.size && !package; at += strlen(variables.start + at) + 1)
        package = chars_after(variables.start + at, GO_PACKAGE_VARIABLE "=");
    return package;
}

/* Empty if it has none. The arguments of a large package are in a file, one on each line. */
static const char *find_configuration(struct poll_writer *writer, struct span arguments)
{
    for (size_t at = 0; at < arguments.size; at += strlen(arguments.start + at) + 1) {
        const char *word = arguments.start + at;
        char *rest = chars_after(word, "@/") ? load(writer, word + 1) : NULL;

        do {
            if (go_is_configuration(word))
                return word;
        } while ((word = strsep(&rest, "\n")));
    }
    return "";
}

void action_write(struct poll_writer *writer, struct record_process subject, struct span arguments,
                  struct span variables)
{
    const char *package = find_package(variables);
    char configuration[PATH_MAX];
    struct draft draft;

    if (!package)
        return;
    snprintf(configuration, sizeof configuration, "%s", find_configuration(writer, arguments));

    struct record_action body = {subject, .folder = go_folder_of(configuration)};
    const char *text = load(writer, configuration);
    draft_begin(&draft, RECORD_ACTION, &writer->origin, &body, sizeof body);
    draft_add_text(&draft, package);
    for (uint32_t product; text && (product = go_take_product(&text));)
        draft_add(&draft, &product, sizeof product);
    draft_send(&draft, writer->journal_fd);
}
