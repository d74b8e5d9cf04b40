/* Finds the edge of the manifest that each child of ninja ran for. */
#include "shared/base/hash.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/declared/ninja_files.h"
#include "shared/tools/declared/readers.h"

#include <stdlib.h>
#include <string.h>

/* In place of an edge, for a command that several have. */
#define SHARED_COMMAND (MAP_ABSENT - 1)

struct matcher {
    struct run *run;
    struct ninja_manifest manifest;
    uint32_t *edge_of_child; /* NO_RULE if it has none */
    struct buffer text;
    ARRAY(uint32_t) stack;
};

static struct map index_commands(struct matcher *matcher)
{
    struct ninja_manifest *manifest = &matcher->manifest;
    struct map edge_by_command = {0};

    for (uint32_t i = 0; i < manifest->edges.count && !reading_failed(manifest->reading); i++) {
        if (manifest->edges.items[i].rule_scope == NO_SCOPE)
            continue;
        ninja_manifest_evaluate(manifest, i, "command", &matcher->text);

        uint64_t key = hash_text(buffer_text(&matcher->text));
        map_put(&edge_by_command, key,
                map_get(&edge_by_command, key) == MAP_ABSENT ? i : SHARED_COMMAND);
    }
    return edge_by_command;
}

static bool is_free(const struct matcher *matcher, uint32_t edge)
{
    const struct ninja_manifest *manifest = &matcher->manifest;

    return edge < manifest->edges.count && manifest->edges.items[edge].rule_scope != NO_SCOPE &&
           manifest->rules.list.items[edge].program == NO_PROGRAM;
}

static void claim(struct matcher *matcher, uint32_t child, uint32_t edge)
{
    if (!is_free(matcher, edge))
        return;

    struct ninja_manifest *manifest = &matcher->manifest;
    struct rule *rule = &manifest->rules.list.items[edge];
    rule->program = matcher->run->children[child];
    if (manifest->edges.items[edge].output_count > 0)
        rule->name = manifest->paths.items[manifest->edges.items[edge].first_path];
    matcher->edge_of_child[child] = edge;
}

static uint32_t maker_of_file(struct matcher *matcher, const char *path)
{
    const char *inside = chars_after(path, matcher->run->reading.folder);
    uint32_t edge =
        inside && *inside == '/' ? ninja_manifest_maker(&matcher->manifest, inside + 1) : NO_RULE;

    return edge != NO_RULE ? edge : ninja_manifest_maker(&matcher->manifest, path);
}

/* The one free edge whose outputs the child or its descendants wrote; else NO_RULE. */
static uint32_t edge_by_outputs(struct matcher *matcher, uint32_t child)
{
    struct run *run = matcher->run;
    uint32_t found = NO_RULE;

    matcher->stack.count = 0;
    *ARRAY_PUSH(&matcher->stack) = run->children[child];
    while (matcher->stack.count > 0 && !reading_failed(&run->reading)) {
        uint32_t program = matcher->stack.items[--matcher->stack.count];

        FOR_EACH_ACCESS (access, run->build, &run->build->programs.items[program]) {
            const char *path = run->build->files.items[access->file].path;

            if (access->kind != ACCESS_WRITE || !reading_spend(&run->reading, strlen(path)))
                continue;

            uint32_t edge = maker_of_file(matcher, path);
            if (is_free(matcher, edge) && found != NO_RULE && edge != found)
                return NO_RULE;
            if (is_free(matcher, edge))
                found = edge;
        }
        for (uint32_t at = run->first_child[program]; at != NO_PROGRAM; at = run->next_sibling[at])
            *ARRAY_PUSH(&matcher->stack) = at;
    }
    return found;
}

/* Outputs decide where a command had a secret masked, or is shared. The latest child comes first,
 * since an edge that ran before the manifest was remade may run again after. */
static void match_children(struct matcher *matcher)
{
    const struct run *run = matcher->run;
    struct map edge_by_command = index_commands(matcher);

    for (uint32_t i = run->child_count; i-- > 0;) {
        struct tool_call call = tool_of_program(run_child(run, i));
        const char *command = call.tool->style == STYLE_SHELL ? tool_shell_string(&call) : NULL;

        matcher->edge_of_child[i] = NO_RULE;
        if (command)
            claim(matcher, i, map_get(&edge_by_command, hash_text(command)));
    }
    for (uint32_t i = run->child_count; i-- > 0;)
        if (matcher->edge_of_child[i] == NO_RULE)
            claim(matcher, i, edge_by_outputs(matcher, i));
    map_free(&edge_by_command);
}

/* The build itself writes these files, so each need only be older than the edges that use it. */
static void add_dyndeps(struct matcher *matcher)
{
    struct run *run = matcher->run;
    struct map loaded = {0};

    for (uint32_t i = 0; i < run->child_count && !reading_failed(&run->reading); i++) {
        if (matcher->edge_of_child[i] == NO_RULE)
            continue;
        ninja_manifest_evaluate(&matcher->manifest, matcher->edge_of_child[i], "dyndep",
                                &matcher->text);

        const char *path = buffer_text(&matcher->text);
        if (!*path || map_get(&loaded, hash_text(path)) != MAP_ABSENT)
            continue;
        map_put(&loaded, hash_text(path), i);
        run->reading.changed_ns = 0;
        if (ninja_manifest_add_dyndep(&matcher->manifest, path) &&
            run->reading.changed_ns > run_start_ns(run, run->children[i]))
            reading_fail(&run->reading, GRAPH_CHANGED);
    }
    map_free(&loaded);
}

/* ninja first brings its manifest up to date, and loads it again. Returns how many children it ran
 * for that. Any others that started before the manifest last changed show that someone else did it.
 */
static uint32_t count_remakers(struct matcher *matcher, uint32_t remake, int64_t changed_ns)
{
    struct run *run = matcher->run;
    uint32_t count = 0;

    if (remake == NO_RULE) {
        if (changed_ns > run_start_ns(run, run->children[0]))
            reading_fail(&run->reading, GRAPH_CHANGED);
        return 0;
    }

    bool *is_for_manifest = rules_reached(&matcher->manifest.rules, remake);
    int64_t end_us = 0;
    for (; count < run->child_count; count++) {
        uint32_t edge = matcher->edge_of_child[count], program = run->children[count];
        bool is_early = run_start_ns(run, program) < changed_ns;

        if (edge == NO_RULE ? !is_early : !is_for_manifest[edge])
            break;
        end_us = MAX_OF(end_us, run_end_us(run, program));
    }
    free(is_for_manifest);
    if (changed_ns > (count < run->child_count ? run_start_ns(run, run->children[count])
                                               : run->build->start_time_ns + end_us * NS_PER_US))
        reading_fail(&run->reading, GRAPH_CHANGED);
    return count;
}

/* Makes every later child wait for those that remade the manifest. One of those that has no edge
 * ran under an older manifest, and is taken to follow the one before it. */
static void follow_remakers(struct matcher *matcher, uint32_t count)
{
    const struct run *run = matcher->run;
    struct rules *rules = &matcher->manifest.rules;
    uint32_t *edges = matcher->edge_of_child;
    uint32_t remade = rules_add(rules, NO_PROGRAM);
    bool follows_old = false;

    for (uint32_t i = 0; i < count; i++) {
        bool is_old = edges[i] == NO_RULE;

        if (is_old)
            edges[i] = rules_add(rules, run->children[i]);
        if (i > 0 && (is_old || follows_old))
            rules_add_need(rules, edges[i], edges[i - 1]);
        rules_add_need(rules, remade, edges[i]);
        follows_old = is_old;
    }
    for (uint32_t i = count; i < run->child_count; i++)
        if (edges[i] != NO_RULE)
            rules_add_need(rules, edges[i], remade);
}

static enum graph_state read_manifest(struct matcher *matcher, const char *path)
{
    struct run *run = matcher->run;
    uint32_t matched = 0;

    if (!ninja_manifest_parse(&matcher->manifest, path))
        return run->reading.fault;

    int64_t changed_ns = run->reading.changed_ns;
    match_children(matcher);
    add_dyndeps(matcher);
    ninja_manifest_link(&matcher->manifest);

    uint32_t remake = ninja_manifest_maker(&matcher->manifest, path);
    follow_remakers(matcher, count_remakers(matcher, remake, changed_ns));
    for (uint32_t i = 0; i < run->child_count; i++)
        matched += matcher->edge_of_child[i] != NO_RULE;
    ninja_files_add(run, &matcher->manifest);
    run->rules = matcher->manifest.rules;
    matcher->manifest.rules = (struct rules){0};
    return matched == run->child_count ? GRAPH_DECLARED : GRAPH_PARTIAL;
}

enum graph_state ninja_read(struct run *run)
{
    const char *path = tool_option_value(&run->call, "-f");
    struct matcher matcher = {run,
                              {.reading = &run->reading},
                              .edge_of_child = mem_alloc(run->child_count, sizeof(uint32_t))};
    enum graph_state state = read_manifest(&matcher, path ? path : "build.ninja");

    ninja_manifest_free(&matcher.manifest);
    free(matcher.edge_of_child);
    buffer_free(&matcher.text);
    free(matcher.stack.items);
    return state;
}
