#include "shared/sampling/action.h"

#include "shared/journal/action_record.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/draft.h"
#include "shared/signal_safe/sys.h"
#include "shared/tools/toolchains/go.h"

#include <string.h>

#define MAX_FILE_SIZE (8 * MIB)

/* The text is held by a draft that is never sent. It is empty or NULL if it cannot be read. */
static char *load(struct draft *storage, const char *path)
{
    struct stat info = {0};

    draft_begin(storage, RECORD_ACTION, &(struct record_origin){0}, NULL, 0);

    size_t start = storage->size;
    if (SYS(newfstatat, AT_FDCWD, path, &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_size <= MAX_FILE_SIZE)
        draft_add_strings_file(storage, path);
    draft_add_text(storage, "");
    return storage->failed ? NULL : storage->bytes + start;
}

static const char *find_package(struct span variables)
{
    const char *package = NULL;

    for (size_t at = 0; at < variables.size && !package; at += strlen(variables.start + at) + 1)
        package = chars_after(variables.start + at, GO_PACKAGE_VARIABLE "=");
    return package;
}

static void write_record(const struct poll_writer *writer, struct record_process subject,
                         const char *package, const char *configuration)
{
    struct record_action body = {subject, .folder = go_folder_of(configuration)};
    struct draft draft, storage;
    const char *text = load(&storage, configuration);

    draft_begin(&draft, RECORD_ACTION, &writer->origin, &body, sizeof body);
    draft_add_text(&draft, package);
    for (uint32_t product; text && (product = go_take_product(&text));)
        draft_add(&draft, &product, sizeof product);
    draft_discard(&storage);
    draft_send(&draft, writer->journal_fd);
}

void action_write(const struct poll_writer *writer, struct record_process subject,
                  struct span arguments, struct span variables)
{
    const char *package = find_package(variables), *configuration = "", *response_file = "";
    struct draft storage;

    if (!package)
        return;
    for (size_t at = 0; at < arguments.size; at += strlen(arguments.start + at) + 1) {
        const char *word = arguments.start + at;

        if (go_is_configuration(word))
            configuration = word;
        else if (chars_after(word, "@/"))
            response_file = word + 1;
    }
    /* The arguments of a large package are in a file, one on each line. */
    for (char *rest = load(&storage, response_file), *line; (line = strsep(&rest, "\n"));)
        if (go_is_configuration(line))
            configuration = line;
    write_record(writer, subject, package, configuration);
    draft_discard(&storage);
}
