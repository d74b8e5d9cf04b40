/* reads: turns records of reads, misses, rules and displaced files into the model's sources. A
 * source is known by its inode, mtime and size, so every spelling of its path gives one file. */
#pragma once

#include "shared/assembly/state.h"

void reads_note_one(struct assembly *assembly, uint32_t process, const struct record_file *body,
                    const char *path);
/* For RECORD_READS and RECORD_MISSES. */
void reads_note_list(struct assembly *assembly, uint32_t process, const struct record *record);
void reads_note_rule(struct assembly *assembly, uint32_t make, const struct record *record);
void reads_note_displaced(struct assembly *assembly, const struct record_file *body,
                          const char *path);
/* The source that had this path until the build removed or overwrote it, or NO_FILE. */
uint32_t reads_find_displaced(const struct assembly *assembly, const char *path);
/* Decides which absent files are wanted, once every program has its ending. */
void reads_settle_misses(struct assembly *assembly);
/* Gives the programs their reads and misses. `places` has each file's new index, or NO_FILE. */
void reads_store(struct assembly *assembly, const uint32_t *places);
