/* go: the go command, and the programs that it starts.
 *
 * go gives each package a numbered folder, such as /tmp/go-build123/b042. There it writes, for each
 * compile, vet and link, a configuration that names what other packages have made in theirs. All of
 * it is removed when go ends, so the sampler reads it while the program runs. */
#pragma once

#include "shared/tools/tool.h"

/* Holds the package, as "a" or "a [a.test]", whether or not -toolexec is in use. */
#define GO_PACKAGE_VARIABLE "TOOLEXEC_IMPORTPATH"

/* These three never allocate. */

/* The number of the package's folder that the path is in; 0 if none. */
uint32_t go_folder_of(const char *path);
bool go_is_configuration(const char *path);
/* Finds the next product that a configuration names, and moves `text` past it. 0 at the end. */
uint32_t go_take_product(const char **text);

/* A program that go started. */
struct go_child {
    uint32_t go, program;
    int64_t start_us;
    uint32_t folder;     /* 0 leaves it to be found from its command */
    const char *package; /* NULL if unknown */
    const uint64_t *products;
    size_t product_count;
};

bool go_is_the_command(const struct program *program);
/* Labels the children, and declares what each waited for. Reorders the array. */
void go_declare(struct build *build, struct go_child *children, size_t count);
