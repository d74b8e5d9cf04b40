/* subject: the file, crate or target that a command works on. */
#pragma once

#include "shared/tools/tool.h"

/* Appends a space and the subject, or returns false if there is none worth showing, as for a
 * temporary name. `cwd` may be NULL. */
bool subject_add(struct buffer *out, struct tool_call call, const char *cwd);
/* Appends a part of a name, cut short if it is long, with a space for each control character. */
void subject_add_text(struct buffer *out, const char *text, size_t length);
/* The same for each part of a path. */
void subject_add_path_text(struct buffer *out, const char *path);
/* Whether it is the name of a command with several sources: "gcc app (3 sources)". */
bool subject_counts_sources(const char *name);

/* The sources that a compiler's command names. Headers count only if there is no other. */
struct named_sources {
    const char *first; /* NULL if there is none */
    uint32_t count;
    bool are_headers;
};

struct named_sources subject_named_sources(struct tool_call call);
/* The first source that the program was seen to read; else NO_FILE. */
uint32_t subject_source_read(const struct build *build, const struct program *program);
/* A compiler's source, as its command spells it or else as it was read; NULL if there is none. */
const char *subject_source_path(const struct build *build, const struct program *program);

/* For toolchains: each appends one kind of subject, as subject_add does. A word or file may be
 * NULL. */
bool subject_add_word(struct buffer *out, const char *word);
bool subject_add_file(struct buffer *out, const char *path);
bool subject_add_folder_of(struct buffer *out, const char *path);
bool subject_add_source(struct buffer *out, struct tool_call call);
bool subject_add_first_name(struct buffer *out, struct tool_call call);
