/* dpkg-buildpackage and dh, whose commands are the stages of a package's build. */
#include "shared/tools/tool_table.h"

static enum title add_stage_title(struct buffer *out, const struct untitled_step *step)
{
    buffer_add(out, step->name);
    return TITLE_WHOLE;
}

const struct toolchain packager_toolchain = {.add_title = add_stage_title};
