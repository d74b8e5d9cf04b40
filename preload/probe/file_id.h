/* file_id: the number by which records name a file. It survives renames and links. Inode numbers
 * are reused within milliseconds, so it has the time of birth too, where the kernel and the file
 * system keep one. An empty path stands for `dir_fd` itself. Nothing here touches errno. */
#pragma once

#include "shared/journal/record.h"

#include <sys/stat.h>

/* Whether the build may have written it. Nearly every source and header stops here. */
bool file_id_is_changed(const struct stat *info);
uint64_t file_id_of(int dir_fd, const char *path, const struct stat *info);
struct record_file file_id_describe(uint64_t id, unsigned use, const struct stat *info);
/* 0 unless it is a regular file that the build may have written. */
uint64_t file_id_if_changed(int dir_fd, const char *path);
/* What a program at `path` gets without opening it. Its streams only if they are this process's. */
struct record_given file_id_given(const char *path, bool with_streams);
