/* Bazel. A compile or a link is named as anywhere else, but other actions hide behind scripts. */
#include "shared/base/path.h"
#include "shared/tools/subject.h"
#include "shared/tools/tool_table.h"

#include <string.h>

/* With --batch the client itself becomes the JVM that has this mark. */
const struct server bazel_server = {
    "the Bazel server",
    "run `bazel --batch`",
    "--install_md5=",
    .idle_words = "--batch --version help info shutdown version",
};

/* "lib/gen.h" for .../bazel-out/k8-fastbuild/bin/lib/gen.h */
static const char *within_package(const char *output)
{
    const char *folder = strstr(output, "/bazel-out/");
    const char *bin = folder ? strstr(folder, "/bin/") : NULL;

    return bin ? bin + strlen("/bin/") : path_base(output);
}

static enum title add_action_title(struct buffer *out, const struct untitled_step *step)
{
    struct tool_call call = step->call;
    const char *script = call.tool->style == STYLE_SHELL ? tool_shell_string(&call) : NULL;
    const char *target = NULL;

    if (script && strstr(script, "/genrule-setup.sh") && step->product) {
        buffer_add(out, "genrule ");
        target = within_package(step->product);
    } else if (path_has_suffix(call.path, "/test-setup.sh")) {
        buffer_add(out, "test ");
        target = tool_take_operand(&call);
    }
    if (!target)
        return TITLE_NONE;
    subject_add_path_text(out, strncmp(target, "./", 2) == 0 ? target + 2 : target);
    return TITLE_WHOLE;
}

const struct toolchain bazel_toolchain = {.add_title = add_action_title};
