/* files: records what this process reads, runs, writes, removes and looks for in vain. These do
 * nothing unless files are being recorded, and never touch errno. A relative path starts at `at`.
 */
#pragma once

#include "shared/journal/record.h"

/* After a successful open. `path` may be NULL. */
void files_note_open(int fd, int at, const char *path, int flags);
/* After a call failed with ENOENT. */
void files_note_miss(int at, const char *path);
/* After a successful look that opened nothing. */
void files_note_found(const char *path);
/* Before an open, which may overwrite what is there. */
void files_note_opening(int at, const char *path, int flags);
/* Before a file is removed, or another is renamed over it. */
void files_note_removing(int at, const char *path);
/* After a file got a new name. `use` is FILE_RENAMED or FILE_LINKED. */
void files_note_name(int from_fd, const char *from, int to_fd, const char *to, enum file_use use);
/* After a wait. */
void files_note_child_ended(void);
/* The loader opens libraries out of the probe's sight. */
void files_note_libraries(void);
