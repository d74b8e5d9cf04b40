/* files: turns records of file use into the model's files and accesses. Records name a file by an
 * identity, which renames and links do not change. */
#pragma once

#include "shared/assembly/state.h"

/* The output with that identity, or NO_FILE. */
uint32_t files_find(const struct assembly *assembly, uint64_t identity);
/* Adds a file, which `map` then gives for `key`. */
uint32_t files_add(struct assembly *assembly, struct map *map, uint64_t key, const char *path);
void files_note_contents(struct file *file, const struct record_file *body);
/* False if the record gives no path, and names no file that the build wrote. */
bool files_concern(const struct assembly *assembly, const struct record_file *body,
                   const char *path);
void files_note_use(struct assembly *assembly, uint32_t process, const struct record_file *body,
                    const char *path);
/* For a program that has just begun in that process: the files that it uses without opening them.
 * In `./gen <in >out` these are gen, in and out. */
void files_note_unopened(struct assembly *assembly, uint32_t process,
                         const struct record_given *given);
/* Gives the programs their accesses and reads, before tree_arrange moves them. */
void files_store(struct assembly *assembly);
void files_free(struct assembly *assembly);
