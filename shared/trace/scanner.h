/* scanner: takes JSON values one at a time from a stream that may be gzipped. It reuses its
 * storage, which makes it several times as fast as building a Jansson tree for each event. */
#pragma once

#include "shared/base/memory.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#define SCAN_MAX_STREAM_BYTES (8 * GIB)
#define SCAN_MAX_VALUE_BYTES (64 * MIB)

enum {
    SCAN_MAX_DEPTH = 64,
    SCAN_MAX_NODES = 2000000,
    SCAN_END = -1,
};

enum node_type {
    NODE_NULL,
    NODE_FALSE,
    NODE_TRUE,
    NODE_INTEGER, /* written with no point or exponent, and within 64 bits */
    NODE_REAL,
    NODE_STRING,
    NODE_ARRAY,
    NODE_OBJECT,
};

/* A value. Those inside it follow it in memory. Texts end with a NUL; \u0000 and a lone surrogate
 * become U+FFFD, and other bytes are passed on unchecked. */
struct node {
    const char *key; /* "" unless it is a member of an object */
    union {
        int64_t integer;
        double real;
        const char *text;
    };
    uint32_t key_size;
    uint32_t size; /* a string's bytes, or the number of items or members */
    uint32_t span; /* nodes, with itself */
    enum node_type type;
};

#define FOR_EACH_NODE(child, parent)                                                     \
    for (const struct node *(child) = (parent) + 1; (child) < (parent) + (parent)->span; \
         (child) += (child)->span)

struct scanner {
    gzFile file;
    unsigned char *window;
    const unsigned char *next, *end;
    int64_t bytes_read;
    int64_t value_offset; /* where the last value began */
    int64_t line;
    ARRAY(struct node) nodes;
    char *texts, *texts_end;
    size_t texts_capacity;
    bool exhausted;    /* the input has ended */
    bool cut;          /* it ended within the compressed data */
    const char *fault; /* why scanning stopped, unless for the end of the input */
};

/* Takes over `fd`. */
void scanner_open(struct scanner *scanner, int fd);
void scanner_close(struct scanner *scanner);
/* Whether the input goes on with these bytes. It looks only within the first block. */
bool scanner_starts_with(struct scanner *scanner, const char *bytes, size_t size);
int scanner_skip_space(struct scanner *scanner);

/* Skips white space and gives the next byte, or SCAN_END. Our own traces have almost none. */
static inline int scanner_peek(struct scanner *scanner)
{
    return *scanner->next > ' ' ? *scanner->next : scanner_skip_space(scanner);
}

/* Skips white space, and that byte if it is next. */
static inline bool scanner_accept(struct scanner *scanner, char byte)
{
    bool found = scanner_peek(scanner) == byte;

    scanner->next += found;
    return found;
}

/* The next value, valid until the scanner is next used. NULL after a fault or at the end. */
const struct node *scanner_value(struct scanner *scanner);
/* Keeps the first fault. What is missing only because the input has ended is none. Yields false. */
bool scanner_fail(struct scanner *scanner, const char *fault);

/* How many bytes of the unpacked input lie behind. */
static inline int64_t scanner_offset(const struct scanner *scanner)
{
    return scanner->bytes_read - (scanner->end - scanner->next);
}

static inline bool node_is(const struct node *node, enum node_type type)
{
    return node && node->type == type;
}

/* NULL if `object` is NULL or no object, or if the member is absent or null. */
static inline const struct node *node_get(const struct node *object, const char *key)
{
    const struct node *found = NULL;
    size_t size = strlen(key);

    if (!node_is(object, NODE_OBJECT))
        return NULL;
    FOR_EACH_NODE (member, object) {
        if (member->key_size == size && memcmp(member->key, key, size) == 0)
            found = member;
    }
    return node_is(found, NODE_NULL) ? NULL : found;
}

static inline const char *node_text(const struct node *node, const char *otherwise)
{
    return node_is(node, NODE_STRING) ? node->text : otherwise;
}

static inline bool node_is_number(const struct node *node)
{
    return node_is(node, NODE_INTEGER) || node_is(node, NODE_REAL);
}

static inline double node_number(const struct node *number)
{
    return number->type == NODE_INTEGER ? (double)number->integer : number->real;
}

/* Other tools write 1000000 as 1e+06 or 1000000.0 when they save a file again. */
static inline bool node_is_whole(const struct node *node)
{
    return node_is(node, NODE_INTEGER) || (node_is(node, NODE_REAL) && fabs(node->real) < 0x1p63 &&
                                           node->real == floor(node->real));
}

static inline int64_t node_whole(const struct node *node, int64_t otherwise)
{
    if (!node_is_whole(node))
        return otherwise;
    return node->type == NODE_INTEGER ? node->integer : (int64_t)node->real;
}
