/* database: Clang's JSON compilation database, which is known as compile_commands.json. */
#pragma once

#include "shared/base/file_writer.h"
#include "shared/tools/driver_command.h"

#define DATABASE_NAME "compile_commands.json"
/* Of a file that is to be updated. */
#define DATABASE_MAX_BYTES GIB

/* How one source was compiled. */
struct compile_command {
    const char *directory;
    const char *file, *output; /* absolute; `output` is NULL if the command does not tell it */
    struct words arguments;
    const char *older_json; /* for an entry of an older file, in place of `arguments` */
    size_t order;           /* for database_write */
};

/* Entries that differ from what the build ran. */
struct inexact {
    size_t count;
    const char *example;
};

/* All zeros is an empty one. */
struct database {
    ARRAY(struct compile_command) entries;
    struct inexact masked, unexpanded, not_utf8;
    bool is_from_elsewhere; /* the build's folder is not here, so no source was looked for */
    struct pool pool;
};

/* Adds the build's compiles, but for a configure script's checks and for sources that are gone. */
void database_add_build(struct database *database, const struct build *build);
/* Adds the entries of the file, if there is one, that still apply and that the build's have not
 * replaced. False if it is no compilation database. */
bool database_add_older(struct database *database, const char *path, struct error *err);
/* Writes the entries in order of source, with the newest first for each. */
void database_write(struct database *database, struct file_writer *out);
void database_free(struct database *database);

/* An entry with its paths filled in, in the database's pool. `files` are those of its command. */
struct compile_command database_entry(struct database *database, const char *directory,
                                      const char *source, const struct driver_files *files);
/* The same for one source and one output, however their paths are spelled. */
uint64_t compile_command_key(const struct compile_command *entry);
/* The same for one file, however its path is spelled; 0 if there is no such file. */
uint64_t database_file_key(const char *path);
