/* headers: the programs that parse C and C++, and the headers that they read. */
#pragma once

#include "shared/tools/tool.h"

/* Whether the program itself turned a source and its headers into code, as cc1plus does. */
bool headers_are_parsed_by(const struct build *build, const struct program *program);
/* Whether it makes or uses a precompiled header. */
bool headers_are_precompiled(const struct build *build, const struct program *program);
/* The same for two such programs that could share a precompiled header. */
uint64_t headers_flags_key(const struct build *build, const struct program *program);
/* An estimate of the CPU time that the program takes to parse a byte of a header. */
double headers_parse_us_per_byte(const struct build *build, const struct program *program);
/* Whether a file that such a program read is a header, and not its source or the compiler's own. */
bool header_is_named_like_one(const char *path);
/* Whether it seldom changes: it is the system's, or another project's copy in this one. */
bool header_is_stable(const struct build *build, uint32_t program, const char *path);
/* Whether it is one of the larger public headers of the C++ library, such as <vector>. */
bool header_is_standard(const char *path);
/* Whether the compiler reads it unasked. */
bool header_is_implicit(const char *path);
/* What stands between < and > to include it in that compile; NULL if nobody should. */
const char *header_spelling(const struct program *program, const char *path);
/* The edit that precompiles `headers`, as in "<map> <string>", for these compiles. */
const char *headers_advise_precompiling(const struct build *build, const uint32_t *programs,
                                        size_t count, const char *headers, struct pool *pool);
