/* reads: holds back the files that this program has read, and those that it did not find, so that a
 * thousand of them cost one record. A program that is killed loses them.
 *
 * Safe in threads and signal handlers, and after vfork: whoever finds the lists in use does not
 * wait. Call these only while files are being recorded. Nothing here touches errno. */
#pragma once

#include "shared/journal/record.h"

/* `path` is as the program gave it, from the folder `at`. False if the read cannot be held, and so
 * needs a record of its own. */
bool reads_hold(int at, const char *path, const struct record_file *facts);
/* Only the last few hundred are kept. */
void reads_hold_miss(int at, const char *path);
/* A file was found, so the search for it, as along a path of folders, was not in vain. */
void reads_end_search(const char *path);
/* Before the program ends or falls silent. Its misses are sent only if it `has_failed`. */
void reads_send(bool has_failed);
/* In the child of a fork, to which the parent's reads do not belong. */
void reads_forget(void);
