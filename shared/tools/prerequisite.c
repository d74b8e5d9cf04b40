#include "shared/tools/prerequisite.h"

#include "shared/base/path.h"
#include "shared/tools/tool_table.h"

#include <string.h>

#define CMAKE_FOLDER "CMakeFiles/"

static void add_name(struct buffer *out, const char *name, bool for_ninja)
{
    for (; *name; name++) {
        if (*name == '$' || (for_ninja && strchr(" :", *name)))
            buffer_add_char(out, '$');
        else if (!for_ninja && strchr(" :#", *name))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *name);
    }
}

static void add_make_line(struct buffer *out, const struct prerequisite *prerequisite)
{
    buffer_add(out, "add `");
    for (size_t i = 0; i < prerequisite->target_count; i++) {
        add_name(out, prerequisite->targets[i], false);
        buffer_add(out, i + 1 < prerequisite->target_count ? " " : ": ");
    }
    buffer_add(out, prerequisite->is_order_only ? "| " : "");
    add_name(out, prerequisite->needed, false);
    buffer_add(out, "` to the Makefile");
}

static void add_ninja_input(struct buffer *out, const struct prerequisite *prerequisite)
{
    buffer_add(out, prerequisite->is_order_only ? "add `|| " : "add `| ");
    add_name(out, prerequisite->needed, true);
    buffer_add(out, "` to the inputs of ");
    for (size_t i = 0; i < prerequisite->target_count; i++) {
        buffer_add(out, i > 0 ? ", `build " : "`build ");
        add_name(out, prerequisite->targets[i], true);
        buffer_add(out, "`");
    }
}

/* "app" for CMakeFiles/app.dir/main.c.o, CMakeFiles/app.dir/all or CMakeFiles/app. False if the
 * name is not of CMake's making. */
static bool add_cmake_target(struct buffer *out, const char *name)
{
    const char *folder = strstr(name, CMAKE_FOLDER);

    if (!folder)
        return false;
    name = folder + strlen(CMAKE_FOLDER);

    const char *end = strstr(name, ".dir/");
    buffer_append(out, name, end ? (size_t)(end - name) : strlen(name));
    return true;
}

static void add_generators_edit(struct buffer *out, const struct prerequisite *prerequisite)
{
    const char *target = prerequisite->targets[0], *needed = prerequisite->needed;
    const char *meson_folder = strstr(target, ".p/");
    struct buffer later = {0}, earlier = {0};
    bool knows_earlier = add_cmake_target(&earlier, needed);

    if (add_cmake_target(&later, target) &&
        strcmp(buffer_text(&later), buffer_text(&earlier)) != 0) {
        buffer_printf(out, ", which in CMakeLists.txt is `add_dependencies(%s %s)`",
                      buffer_text(&later), knows_earlier ? buffer_text(&earlier) : "TARGET");
        if (!knows_earlier)
            buffer_printf(out, " with the target that makes %s", path_base(needed));
    } else if (meson_folder) {
        buffer_printf(out,
                      ", or in meson.build put the target that makes %s among the sources of %.*s",
                      path_base(needed), (int)(meson_folder - target), target);
    }
    buffer_free(&later);
    buffer_free(&earlier);
}

void prerequisite_add_advice(struct buffer *out, const struct prerequisite *prerequisite)
{
    if (program_has_trait(prerequisite->scheduler, TOOL_READS_NINJA_FILES))
        add_ninja_input(out, prerequisite);
    else
        add_make_line(out, prerequisite);
    add_generators_edit(out, prerequisite);
}

void prerequisite_add_grouping(struct buffer *out, const struct program *scheduler,
                               const char *first, const char *second)
{
    bool for_ninja = program_has_trait(scheduler, TOOL_READS_NINJA_FILES);

    buffer_add(out, for_ninja ? "Join them in `build " : "Group them with `");
    add_name(out, first, for_ninja);
    buffer_add_char(out, ' ');
    add_name(out, second, for_ninja);
    buffer_add(out, for_ninja ? ":`." : " &:`, which needs GNU make 4.3.");
}
