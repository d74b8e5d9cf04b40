#include "cli/symbols/function_names.h"

#include "cli/support/progress_line.h"
#include "cli/symbols/symbolize.h"

#include <stdlib.h>

void function_names_add(struct build *build, const char *binary_path, size_t most_warnings)
{
    struct progress_line line;
    struct symbolize_options wanted = {.binary_path = binary_path, .progress = &line.progress};
    struct symbolize_result result = {0};
    struct error err = {0};

    progress_line_start(&line);
    if (!symbolize_build(build, &wanted, &result, &err))
        build_warn(build, "%s", err.message);
    progress_line_clear(&line);
    for (size_t i = 0; i < MIN_OF(result.warnings.count, most_warnings); i++)
        build_warn(build, "%s", result.warnings.items[i]);
    if (result.warnings.count > most_warnings)
        build_warn(build, "%zu binaries in all lack names: proctrace symbolize lists them",
                   result.warnings.count);
    free(result.warnings.items);
}
