#include "shared/tools/toolchains/go.h"

#include "shared/base/hash.h"
#include "shared/base/path.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/declared/rules.h"
#include "shared/tools/subject.h"

#include <stdlib.h>
#include <string.h>

#define WORK_FOLDER "/go-build"
/* go asks each tool for its version, and this then stands in its label in place of a package. */
#define VERSION_OPTION "-V=full"
/* From this version of Go 1 on, the C files of a package are compiled side by side. */
#define PARALLEL_CGO_VERSION 26

enum {
    MAX_FOLDER = 1 << 24,
    HASH_LENGTH = 64,
};

/* The programs of one stage of one package run one after the other. A product is numbered as the
 * stage that makes it, and journals hold these numbers. */
enum stage {
    STAGE_BUILD, /* cover, cgo, the C compiler, asm and compile */
    STAGE_VET,
    STAGE_LINK, /* and the run of what was linked */
    STAGE_COUNT = 4,
};

static uint32_t stage_number(uint32_t folder, enum stage stage)
{
    return folder * STAGE_COUNT + stage;
}

/* Moves `text` past the next go-buildN/bN, and returns the second number; 0 if there is none. */
static uint32_t take_folder(const char **text)
{
    for (const char *at = *text; (at = strstr(at, WORK_FOLDER));) {
        at += strlen(WORK_FOLDER);
        if (!chars_is_digit(*at))
            continue;
        at += strspn(at, "0123456789");
        if (!chars_after(at, "/b") || !chars_is_digit(at[2]))
            continue;
        at += strlen("/b");

        int64_t folder = chars_take_number(&at);
        *text = at;
        if (folder > 0 && folder < MAX_FOLDER)
            return (uint32_t)folder;
    }
    return 0;
}

/* The last, since a go that a test runs may have its folders inside the test's. */
uint32_t go_folder_of(const char *path)
{
    uint32_t last = 0;

    for (uint32_t folder; (folder = take_folder(&path));)
        last = folder;
    return last;
}

bool go_is_configuration(const char *path)
{
    return *path == '/' && words_listed(path_base(path), "importcfg importcfg.link vet.cfg") &&
           go_folder_of(path);
}

uint32_t go_take_product(const char **text)
{
    for (uint32_t folder; (folder = take_folder(text));) {
        if (chars_after(*text, "/_pkg_.a"))
            return stage_number(folder, STAGE_BUILD);
        if (chars_after(*text, "/vet.out"))
            return stage_number(folder, STAGE_VET);
    }
    return 0;
}

bool go_is_the_command(const struct program *program)
{
    return strcmp(tool_of_program(program).name, "go") == 0;
}

/* The rules of a stage so far. Each may be NO_RULE. */
struct stage_rules {
    uint32_t first, last;
    uint32_t c_files; /* needs those compiled side by side since `last` */
};

/* One run of go. */
struct run {
    struct build *build;
    struct go_child *children;
    size_t count;
    bool has_parallel_cgo;
    struct rules rules; /* the first are the children's, in order */
    ARRAY(struct stage_rules) stages;
    struct map stage_by_number, child_by_folder, vet_by_package;
    struct buffer text;
};

static struct program *program_of(const struct run *run, const struct go_child *child)
{
    return &run->build->programs.items[child->program];
}

/* Under -toolexec, the tool is among the arguments of another program. */
static struct tool_call call_of(const struct program *program)
{
    struct words words = {program->argv, program->argc};

    for (; words.count > 0 && words.next[0] != '-'; words_take(&words))
        if (strstr(words.next, "/pkg/tool/"))
            return tool_of_command(words);
    return tool_of_program(program);
}

static uint32_t find_folder(const struct program *program)
{
    struct words words = {program->argv, program->argc};
    uint32_t folder = 0;

    for (const char *word; !folder && (word = words_take(&words));)
        folder = go_folder_of(word);
    return folder || !program->cwd ? folder : go_folder_of(program->cwd);
}

/* `go run` keeps what it has linked in a folder of its cache, named HASH-d. */
static bool is_in_cache(const char *path)
{
    const char *end = path_base(path);

    return end - path > HASH_LENGTH + 3 && chars_after(end - 3, "-d/") &&
           strspn(end - 3 - HASH_LENGTH, "0123456789abcdef") == HASH_LENGTH;
}

/* Whether it is a program that go has built. */
static bool is_product(const struct tool_call *call)
{
    return go_folder_of(call->path) || is_in_cache(call->path);
}

static bool compiles_c(const struct tool_call *call)
{
    return tool_has(call, TOOL_COMPILES_C) && tool_has_argument(call, "-c");
}

static enum stage stage_of(const struct tool_call *call)
{
    if (is_product(call) || strcmp(call->name, "link") == 0)
        return STAGE_LINK;
    for (struct words words = call->arguments; words.count > 0;)
        if (path_has_suffix(words_take(&words), "/vet.cfg"))
            return STAGE_VET;
    return STAGE_BUILD;
}

/* Valid until the next stage is added. */
static struct stage_rules *find_stage(struct run *run, uint32_t number)
{
    if (map_get(&run->stage_by_number, number) == MAP_ABSENT) {
        map_put(&run->stage_by_number, number, (uint32_t)run->stages.count);
        *ARRAY_PUSH(&run->stages) = (struct stage_rules){NO_RULE, NO_RULE, NO_RULE};
    }
    return &run->stages.items[map_get(&run->stage_by_number, number)];
}

static void join_stage(struct run *run, struct stage_rules *stage, uint32_t rule, bool is_c_file)
{
    rules_add_need(&run->rules, rule, stage->last);
    if (stage->first == NO_RULE)
        stage->first = rule;
    if (is_c_file && run->has_parallel_cgo) {
        if (stage->c_files == NO_RULE)
            stage->c_files = rules_add(&run->rules, NO_PROGRAM);
        rules_add_need(&run->rules, stage->c_files, rule);
    } else {
        rules_add_need(&run->rules, rule, stage->c_files);
        *stage = (struct stage_rules){stage->first, rule, NO_RULE};
    }
}

static uint32_t find_vet(struct run *run, const char *package, int length, const char *suffix,
                         const char *test)
{
    buffer_truncate(&run->text, 0);
    buffer_printf(&run->text, test ? "%.*s%s [%s]" : "%.*s%s", length, package, suffix, test);

    uint32_t rule = map_get(&run->vet_by_package, hash_bytes(run->text.data, run->text.size));
    return rule == MAP_ABSENT ? NO_RULE : rule;
}

/* The test a.test runs only once a and a_test have passed vet. */
static void need_vets(struct run *run, uint32_t rule, const char *test)
{
    int length = (int)(strlen(test) - strlen(".test"));
    uint32_t with_tests = find_vet(run, test, length, "", test);

    rules_add_need(&run->rules, rule,
                   with_tests != NO_RULE ? with_tests : find_vet(run, test, length, "", NULL));
    rules_add_need(&run->rules, rule, find_vet(run, test, length, "_test", test));
}

static void add_needs(struct run *run, uint32_t rule, const struct tool_call *call)
{
    const struct go_child *child = &run->children[rule];
    enum stage stage = stage_of(call);
    uint32_t own = stage_number(child->folder, stage);

    join_stage(run, find_stage(run, own), rule,
               compiles_c(call) && !tool_has_argument(call, "_cgo_main.c"));

    /* go begins a stage only when all that it needs is there. */
    uint32_t first = find_stage(run, own)->first;
    for (size_t i = 0; i < child->product_count; i++)
        if (child->products[i] != own)
            rules_add_need(&run->rules, first, find_stage(run, (uint32_t)child->products[i])->last);
    if (stage != STAGE_BUILD && first == rule)
        rules_add_need(&run->rules, rule,
                       find_stage(run, stage_number(child->folder, STAGE_BUILD))->last);
    if (stage == STAGE_VET && child->package)
        map_put(&run->vet_by_package, hash_text(child->package), rule);
    if (is_product(call) && child->package && path_has_suffix(child->package, ".test"))
        need_vets(run, rule, child->package);
}

static void need_all_before(struct run *run, uint32_t rule)
{
    for (uint32_t earlier = 0; earlier < rule; earlier++)
        rules_add_need(&run->rules, rule, earlier);
}

/* What tells it from the other runs of its tool for the same package. */
static void add_detail(struct buffer *out, const struct tool_call *call)
{
    struct words words = call->arguments;
    const char *last = NULL;

    while (words.count > 0)
        last = words_take(&words);
    if (tool_has_argument(call, "-gensymabis"))
        buffer_add(out, " (symbols)");
    else if (tool_has_argument(call, "-dynimport"))
        buffer_add(out, " (imports)");
    else if ((strcmp(call->name, "asm") == 0 && last && *last != '-') || compiles_c(call))
        subject_add_file(out, last);
}

static void set_label(struct run *run, const struct go_child *child, const struct tool_call *call)
{
    struct buffer *label = &run->text;

    buffer_truncate(label, 0);
    if (!is_product(call))
        buffer_printf(label, "%s ", path_base(call->path));
    else if (!path_has_suffix(child->package, ".test"))
        buffer_add(label, "run ");
    buffer_add(label, child->package);
    if (!is_product(call))
        add_detail(label, call);
    program_of(run, child)->label = pool_intern(&run->build->pool, label->data);
}

/* Some children were not seen in time, and a test is not told its package. */
static void complete_children(struct run *run)
{
    for (uint32_t i = 0; i < run->count; i++) {
        struct go_child *child = &run->children[i];
        struct tool_call call = call_of(program_of(run, child));
        const char *version = tool_option_value(&call, "-goversion");

        if (!child->folder)
            child->folder = find_folder(program_of(run, child));
        if (tool_has_argument(&call, VERSION_OPTION))
            child->package = VERSION_OPTION;
        else if (child->folder && child->package)
            map_put(&run->child_by_folder, child->folder, i);
        if (version && (version = chars_after(version, "go1.")))
            run->has_parallel_cgo = chars_take_number(&version) >= PARALLEL_CGO_VERSION;
    }
    for (struct go_child *child = run->children; child < run->children + run->count; child++) {
        uint32_t told = map_get(&run->child_by_folder, child->folder);

        if (!child->package && told != MAP_ABSENT)
            child->package = run->children[told].package;
    }
}

static void mark_declared(struct declared *declared, uint32_t go)
{
    size_t at = 0;

    while (at < declared->schedulers.count && declared->schedulers.items[at].program != go)
        at++;
    if (at == declared->schedulers.count)
        *ARRAY_PUSH(&declared->schedulers) = (struct scheduler_facts){.program = go};
    declared->schedulers.items[at].graph = GRAPH_DECLARED;
}

static void declare_run(struct build *build, struct go_child *children, size_t count)
{
    struct run run = {build, children, .count = count};
    bool has_configuration = false;

    for (size_t i = 0; i < count; i++) {
        has_configuration |= children[i].folder != 0;
        rules_add(&run.rules, children[i].program);
    }
    complete_children(&run);
    for (uint32_t i = 0; i < count; i++) {
        struct tool_call call = call_of(program_of(&run, &children[i]));

        /* Any other only answers a question of go's, such as what options it takes. */
        if (children[i].folder)
            add_needs(&run, i, &call);
        else if (is_in_cache(call.path))
            need_all_before(&run, i);
        if (children[i].package)
            set_label(&run, &children[i], &call);
    }
    if (has_configuration) {
        rules_declare(&run.rules, &build->declared, &build->pool);
        mark_declared(&build->declared, children->go);
    }
    rules_free(&run.rules);
    free(run.stages.items);
    map_free(&run.stage_by_number);
    map_free(&run.child_by_folder);
    map_free(&run.vet_by_package);
    buffer_free(&run.text);
}

static int by_go_and_start(const void *left, const void *right)
{
    const struct go_child *a = left, *b = right;

    if (a->go != b->go)
        return COMPARE(a->go, b->go);
    return a->start_us != b->start_us ? COMPARE(a->start_us, b->start_us)
                                      : COMPARE(a->program, b->program);
}

void go_declare(struct build *build, struct go_child *children, size_t count)
{
    mem_sort(children, count, sizeof *children, by_go_and_start);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && children[end].go == children[first].go)
            end++;
        declare_run(build, children + first, end - first);
    }
}
