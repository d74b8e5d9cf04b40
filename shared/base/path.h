/* path: file names and folders. */
#pragma once

#include "shared/base/buffer.h"
#include "shared/base/error.h"

#include <limits.h>

/* What follows the last slash. */
const char *path_base(const char *path);
bool path_has_suffix(const char *path, const char *suffix);
/* With one slash between them. Free it. */
char *path_join(const char *folder, const char *name);
/* It follows links. */
bool path_is_folder(const char *path);
/* Replaces `out` with `path` joined to `folder` (if relative and `folder` is not NULL), without
 * ".", ".." and doubled slashes. It goes by the text alone and follows no links. */
void path_resolve(struct buffer *out, const char *folder, const char *path);
/* Puts the working folder in front of a relative path. False if too long. Does not allocate. */
bool path_make_absolute(const char *path, char absolute[PATH_MAX]);
/* Makes every missing folder above `path`, with the given mode. Does not allocate. */
bool path_make_parents(const char *path, unsigned mode, struct error *err);
/* Makes a folder for the user's output, and those above it. */
bool path_make_folder(const char *folder, struct error *err);
