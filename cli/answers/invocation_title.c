#include "cli/answers/invocation_title.h"

#include "cli/support/width.h"
#include "shared/base/text.h"
#include "shared/merge/invocations.h"
#include "shared/tools/naming.h"

#include <string.h>

enum {
    COMMAND_WIDTH = 60
};

const char *invocation_folder(const struct build *build, uint32_t root)
{
    const char *own = build->programs.items[root].cwd;
    size_t shared = own ? strlen(own) : 0;

    for (size_t i = 0; own && i < build->invocations.count; i++) {
        uint32_t other = build->invocations.items[i].root;
        const char *folder = other == NO_PROGRAM ? NULL : build->programs.items[other].cwd;

        while (folder && shared > 0 &&
               (strncmp(own, folder, shared) != 0 || !strchr("/", folder[shared]) ||
                !strchr("/", own[shared])))
            shared--;
    }
    return own ? own + shared + (own[shared] == '/' && shared > 0) : "";
}

void invocation_add_command(struct buffer *out, const struct build *build, uint32_t root)
{
    const struct program *program = naming_root(build, root);
    struct words arguments = tool_of_program(program).arguments;
    struct buffer whole = {0};

    naming_add_tool(&whole, program);
    for (const char *word;
         whole.size <= 4 * (size_t)COMMAND_WIDTH && (word = words_take(&arguments));) {
        buffer_add_char(&whole, ' ');
        text_add_shell_word(&whole, word);
    }
    width_add_cut(out, buffer_text(&whole), COMMAND_WIDTH);
    buffer_free(&whole);
}

void invocation_add_title(struct buffer *out, const struct build *build, uint32_t root)
{
    const char *folder = invocation_folder(build, root),
               *host = invocations_host_to_show(build, root);

    invocation_add_command(out, build, root);
    buffer_printf(out, "%s%s%s%s", *folder ? " in " : "", folder, host ? " on " : "",
                  host ? host : "");
}
