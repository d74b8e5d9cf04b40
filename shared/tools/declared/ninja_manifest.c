#include "shared/tools/declared/ninja_manifest.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/declared/ninja_lexer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEPTH = 64,
    BYTES_PER_ITEM = 16, /* what a path or a variable counts as, beyond its text */
};

struct parser {
    struct ninja_manifest *manifest;
    const char *at;
    uint32_t scope;
    unsigned depth;
    ARRAY(struct ninja_text) paths; /* of the edge at hand */
    struct buffer text, path;
};

/* Where variables are looked up. */
struct context {
    uint32_t scope;
    const struct ninja_edge *edge; /* NULL unless its rule's variables, $in and $out count too */
    bool quotes_paths;
    unsigned depth;
};

static uint64_t key_of(uint32_t scope, struct ninja_text name)
{
    return hash_mix(hash_bytes(name.start, name.size), scope);
}

static struct ninja_text text_of(const char *text)
{
    return (struct ninja_text){text, strlen(text)};
}

static uint32_t add_scope(struct ninja_manifest *manifest, uint32_t parent)
{
    *ARRAY_PUSH(&manifest->scope_parents) = parent;
    return (uint32_t)manifest->scope_parents.count - 1;
}

/* Looks in the scope and then in those around it. */
static uint32_t find_name(const struct ninja_manifest *manifest, const struct map *map,
                          uint32_t scope, struct ninja_text name)
{
    uint32_t found = MAP_ABSENT;

    for (; scope != NO_SCOPE && found == MAP_ABSENT; scope = manifest->scope_parents.items[scope])
        found = map_get(map, key_of(scope, name));
    return found;
}

static void append(struct ninja_manifest *manifest, struct ninja_text text, struct buffer *out)
{
    if (reading_spend(manifest->reading, text.size))
        buffer_append(out, text.start, text.size);
}

static bool needs_quotes(const char *path)
{
    for (; *path; path++)
        if (!chars_is_letter(*path) && !chars_is_digit(*path) && !strchr("_+-./", *path))
            return true;
    return false;
}

/* Exactly as ninja quotes, since commands are compared. */
static void append_quoted(struct ninja_manifest *manifest, const char *path, struct buffer *out)
{
    append(manifest, text_of("'"), out);
    for (; *path; path++)
        append(manifest, *path == '\'' ? text_of("'\\''") : (struct ninja_text){path, 1}, out);
    append(manifest, text_of("'"), out);
}

/* Returns whether the name is one of those that stand for the edge's paths. */
static bool append_paths(struct ninja_manifest *manifest, struct ninja_text name,
                         struct context context, struct buffer *out)
{
    const struct ninja_edge *edge = context.edge;
    bool is_out = ninja_text_is(name, "out"), is_by_line = ninja_text_is(name, "in_newline");

    if (!is_out && !is_by_line && !ninja_text_is(name, "in"))
        return false;

    uint32_t first = edge->first_path + (is_out ? 0 : edge->output_count);
    uint32_t count = is_out ? edge->named_outputs : edge->named_inputs;
    for (uint32_t i = 0; i < count && !reading_failed(manifest->reading); i++) {
        const char *path = manifest->paths.items[first + i];

        if (i > 0)
            append(manifest, text_of(is_by_line ? "\n" : " "), out);
        if (context.quotes_paths && needs_quotes(path))
            append_quoted(manifest, path, out);
        else
            append(manifest, text_of(path), out);
    }
    return true;
}

static void expand(struct ninja_manifest *manifest, struct ninja_text text, struct context context,
                   struct buffer *out);

/* An edge's own variable comes first, then its rule's, then its file's. Only those of rules are
 * stored unexpanded. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static void append_variable(struct ninja_manifest *manifest, struct ninja_text name,
                            struct context context, struct buffer *out)
{
    const struct map *values = &manifest->value_by_name;
    uint32_t value;

    if (context.edge && append_paths(manifest, name, context, out))
        return;
    if (context.edge && map_get(values, key_of(context.scope, name)) == MAP_ABSENT &&
        (value = find_name(manifest, values, context.edge->rule_scope, name)) != MAP_ABSENT) {
        if (++context.depth > MAX_DEPTH)
            reading_fail(manifest->reading, GRAPH_UNREADABLE);
        expand(manifest, text_of(manifest->values.items[value]), context, out);
    } else if ((value = find_name(manifest, values, context.scope, name)) != MAP_ABSENT) {
        append(manifest, text_of(manifest->values.items[value]), out);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static void expand(struct ninja_manifest *manifest, struct ninja_text text, struct context context,
                   struct buffer *out)
{
    while (text.size > 0 && reading_spend(manifest->reading, BYTES_PER_ITEM)) {
        bool is_variable;
        struct ninja_text piece = ninja_take_piece(&text, &is_variable);

        if (is_variable)
            append_variable(manifest, piece, context, out);
        else
            append(manifest, piece, out);
    }
}

void ninja_manifest_evaluate(struct ninja_manifest *manifest, uint32_t edge, const char *name,
                             struct buffer *out)
{
    const struct ninja_edge *own = &manifest->edges.items[edge];

    buffer_truncate(out, 0);
    append_variable(manifest, text_of(name),
                    (struct context){own->scope, own, strcmp(name, "command") == 0, 0}, out);
}

/* The result is valid until the next call. */
static const char *expand_in(struct parser *parser, uint32_t scope, struct ninja_text text)
{
    buffer_truncate(&parser->text, 0);
    expand(parser->manifest, text, (struct context){.scope = scope}, &parser->text);
    return buffer_text(&parser->text);
}

static const char *expand_path(struct parser *parser, uint32_t scope, struct ninja_text text)
{
    path_resolve(&parser->path, NULL, expand_in(parser, scope, text));
    return buffer_text(&parser->path);
}

static bool refuse(struct parser *parser)
{
    return reading_fail(parser->manifest->reading, GRAPH_UNREADABLE);
}

static bool end_line(struct parser *parser)
{
    return ninja_take_line_end(&parser->at) || refuse(parser);
}

/* Takes "= VALUE" after its name. */
static bool parse_variable(struct parser *parser, uint32_t scope, struct ninja_text name,
                           bool expands)
{
    struct ninja_manifest *manifest = parser->manifest;

    if (name.size == 0 || !ninja_take_sign(&parser->at, "="))
        return refuse(parser);

    struct ninja_text value = ninja_take_value(&parser->at);
    if (expands)
        value = text_of(expand_in(parser, parser->scope, value));
    map_put(&manifest->value_by_name, key_of(scope, name), (uint32_t)manifest->values.count);
    *ARRAY_PUSH(&manifest->values) = pool_copy(&manifest->reading->pool, value.start, value.size);
    return reading_spend(manifest->reading, BYTES_PER_ITEM) && end_line(parser);
}

/* Takes the end of a statement's line, and the indented variables under it. */
static bool parse_block(struct parser *parser, uint32_t scope, bool expands)
{
    if (!end_line(parser))
        return false;
    while (ninja_begin_line(&parser->at))
        if (!parse_variable(parser, scope, ninja_take_name(&parser->at), expands))
            return false;
    return true;
}

static bool parse_rule(struct parser *parser)
{
    uint32_t scope = add_scope(parser->manifest, NO_SCOPE);

    map_put(&parser->manifest->rule_by_name, key_of(parser->scope, ninja_take_name(&parser->at)),
            scope);
    return parse_block(parser, scope, false);
}

static void add_pool(struct ninja_manifest *manifest, struct ninja_text name, uint32_t depth)
{
    const char *copy = pool_copy(&manifest->reading->pool, name.start, name.size);

    map_put(&manifest->pool_by_name, key_of(0, name), (uint32_t)manifest->rules.pools.count);
    *ARRAY_PUSH(&manifest->rules.pools) = (struct job_pool){copy, depth};
}

/* A depth of 0 is no limit. */
static bool parse_pool(struct parser *parser)
{
    struct ninja_text name = ninja_take_name(&parser->at);
    uint32_t scope = add_scope(parser->manifest, NO_SCOPE);

    if (!parse_block(parser, scope, true))
        return false;

    long depth = strtol(expand_in(parser, scope, text_of("$depth")), NULL, 10);
    if (depth > 0)
        add_pool(parser->manifest, name, (uint32_t)MIN_OF(depth, INT32_MAX));
    return true;
}

/* Returns how many it took. */
static uint32_t take_paths(struct parser *parser)
{
    uint32_t count = 0;

    for (struct ninja_text path; reading_spend(parser->manifest->reading, BYTES_PER_ITEM) &&
                                 (path = ninja_take_path(&parser->at)).size > 0;
         count++)
        *ARRAY_PUSH(&parser->paths) = path;
    return count;
}

/* Takes a `build` line into `edge` and the parser's paths, and gives its rule's name. */
static bool take_edge(struct parser *parser, struct ninja_edge *edge, struct ninja_text *rule)
{
    parser->paths.count = 0;
    edge->output_count = edge->named_outputs = take_paths(parser);
    if (ninja_take_sign(&parser->at, "|"))
        edge->output_count += take_paths(parser);
    if (edge->output_count == 0 || !ninja_take_sign(&parser->at, ":"))
        return refuse(parser);
    *rule = ninja_take_name(&parser->at);
    edge->input_count = edge->named_inputs = take_paths(parser);
    if (!chars_after(parser->at, "|@") && !chars_after(parser->at, "||") &&
        ninja_take_sign(&parser->at, "|"))
        edge->input_count += take_paths(parser);
    edge->timed_inputs = edge->input_count;
    if (ninja_take_sign(&parser->at, "||"))
        edge->input_count += take_paths(parser);
    if (ninja_take_sign(&parser->at, "|@"))
        take_paths(parser); /* validations, for which nothing waits */
    return true;
}

/* `maker` is the edge that its outputs belong to. */
static void add_edge(struct parser *parser, struct ninja_edge edge, uint32_t maker)
{
    struct ninja_manifest *manifest = parser->manifest;

    edge.first_path = (uint32_t)manifest->paths.count;
    for (uint32_t i = 0; i < edge.output_count + edge.input_count; i++) {
        const char *path = expand_path(parser, edge.scope, parser->paths.items[i]);
        struct ninja_text text = text_of(path);

        *ARRAY_PUSH(&manifest->paths) = pool_copy(&manifest->reading->pool, path, text.size);
        /* Of two edges with one output, ninja before 1.9 keeps the first. */
        if (i < edge.output_count &&
            map_get(&manifest->edge_by_output, key_of(0, text)) == MAP_ABSENT)
            map_put(&manifest->edge_by_output, key_of(0, text), maker);
    }
    *ARRAY_PUSH(&manifest->edges) = edge;
    rules_add(&manifest->rules, NO_PROGRAM);
}

static bool parse_edge(struct parser *parser)
{
    struct ninja_manifest *manifest = parser->manifest;
    struct ninja_edge edge = {.scope = add_scope(manifest, parser->scope)};
    uint32_t index = (uint32_t)manifest->edges.count;
    struct ninja_text rule = {"", 0};

    if (!take_edge(parser, &edge, &rule) || !parse_block(parser, edge.scope, true))
        return false;

    uint32_t rule_scope = find_name(manifest, &manifest->rule_by_name, parser->scope, rule);
    if (rule_scope == MAP_ABSENT && !ninja_text_is(rule, "phony"))
        return refuse(parser);
    edge.rule_scope = rule_scope == MAP_ABSENT ? NO_SCOPE : rule_scope;
    add_edge(parser, edge, index);
    ninja_manifest_evaluate(manifest, index, "pool", &parser->text);

    uint32_t pool =
        map_get(&manifest->pool_by_name, key_of(0, text_of(buffer_text(&parser->text))));
    manifest->rules.list.items[index].pool = pool == MAP_ABSENT ? NO_JOB_POOL : pool;
    return true;
}

/* A dyndep file's statement becomes a phony edge, which the edge that it adds to needs. */
static bool parse_dyndep_edge(struct parser *parser)
{
    struct ninja_manifest *manifest = parser->manifest;
    struct ninja_edge edge = {add_scope(manifest, NO_SCOPE), .rule_scope = NO_SCOPE};
    struct ninja_text rule = {"", 0};

    if (!take_edge(parser, &edge, &rule) || !parse_block(parser, edge.scope, true))
        return false;

    uint32_t maker =
        ninja_manifest_maker(manifest, expand_in(parser, edge.scope, parser->paths.items[0]));
    if (maker == NO_RULE || !ninja_text_is(rule, "dyndep"))
        return refuse(parser);
    add_edge(parser, edge, maker);
    rules_add_need(&manifest->rules, maker, (uint32_t)manifest->edges.count - 1);
    return true;
}

static bool parse_file(struct parser *outer, const char *path, uint32_t scope,
                       bool (*parse_build)(struct parser *));

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static bool parse_include(struct parser *parser, uint32_t scope)
{
    const char *path = expand_in(parser, parser->scope, ninja_take_path(&parser->at));

    return end_line(parser) && parse_file(parser, path, scope, parse_edge);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static bool parse_statement(struct parser *parser, bool (*parse_build)(struct parser *))
{
    struct ninja_text word = ninja_take_name(&parser->at);

    if (ninja_text_is(word, "build"))
        return parse_build(parser);
    if (ninja_text_is(word, "rule"))
        return parse_rule(parser);
    if (ninja_text_is(word, "pool"))
        return parse_pool(parser);
    if (ninja_text_is(word, "include"))
        return parse_include(parser, parser->scope);
    if (ninja_text_is(word, "subninja"))
        return parse_include(parser, add_scope(parser->manifest, parser->scope));
    if (!ninja_text_is(word, "default"))
        return parse_variable(parser, parser->scope, word, true);
    ninja_take_value(&parser->at);
    return end_line(parser);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static bool parse_file(struct parser *outer, const char *path, uint32_t scope,
                       bool (*parse_build)(struct parser *))
{
    struct reading *reading = outer->manifest->reading;
    struct parser parser = {outer->manifest, .scope = scope, .depth = outer->depth + 1};

    if (parser.depth > MAX_DEPTH)
        return refuse(outer);
    parser.at = reading_failed(reading) ? NULL : reading->load(reading, path);
    if (!parser.at)
        return reading_fail(reading, GRAPH_CHANGED);
    ninja_begin_line(&parser.at);
    while (*parser.at && reading_spend(reading, BYTES_PER_ITEM) &&
           parse_statement(&parser, parse_build))
        ninja_begin_line(&parser.at);
    free(parser.paths.items);
    buffer_free(&parser.text);
    buffer_free(&parser.path);
    return !reading_failed(reading);
}

bool ninja_manifest_parse(struct ninja_manifest *manifest, const char *path)
{
    add_pool(manifest, text_of("console"), 1);
    return parse_file(&(struct parser){.manifest = manifest}, path, add_scope(manifest, NO_SCOPE),
                      parse_edge);
}

bool ninja_manifest_add_dyndep(struct ninja_manifest *manifest, const char *path)
{
    return parse_file(&(struct parser){.manifest = manifest}, path, add_scope(manifest, NO_SCOPE),
                      parse_dyndep_edge);
}

static uint32_t maker_of(const struct ninja_manifest *manifest, const char *plain_path)
{
    uint32_t edge = map_get(&manifest->edge_by_output, key_of(0, text_of(plain_path)));

    return edge == MAP_ABSENT ? NO_RULE : edge;
}

uint32_t ninja_manifest_maker(struct ninja_manifest *manifest, const char *path)
{
    struct buffer plain = {0};

    path_resolve(&plain, NULL, path);

    uint32_t edge = maker_of(manifest, buffer_text(&plain));
    buffer_free(&plain);
    return edge;
}

void ninja_manifest_link(struct ninja_manifest *manifest)
{
    for (uint32_t i = 0; i < manifest->edges.count; i++) {
        const struct ninja_edge *edge = &manifest->edges.items[i];
        const char **inputs = manifest->paths.items + edge->first_path + edge->output_count;

        for (uint32_t at = 0;
             at < edge->input_count && reading_spend(manifest->reading, BYTES_PER_ITEM); at++)
            rules_add_need(&manifest->rules, i, maker_of(manifest, inputs[at]));
    }
}

void ninja_manifest_free(struct ninja_manifest *manifest)
{
    free(manifest->edges.items);
    rules_free(&manifest->rules);
    free(manifest->paths.items);
    free(manifest->values.items);
    free(manifest->scope_parents.items);
    map_free(&manifest->edge_by_output);
    map_free(&manifest->pool_by_name);
    map_free(&manifest->value_by_name);
    map_free(&manifest->rule_by_name);
}
