/* Each line that ran is a target, numbered from 1. A file that ran nothing stands for the targets
 * behind it: none, one, or a junction of several. All that a line needed was finished before it
 * started, so what a file stands for is worked out once. */
#include "preload/probe/make_targets.h"

#include "preload/probe/make_memory.h"
#include "preload/probe/make_rule.h"
#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "shared/signal_safe/sys.h"

#include <string.h>

enum {
    NOTHING = 0, /* in place of a target */
    FIRST_CAPACITY = 256,
    MAX_DEPTH = 1024,
};

struct known_file {
    const struct make_file *file; /* NULL in a free place */
    uint32_t target;
    bool ran;
};

static struct {
    bool is_busy; /* make also waits in its signal handler */
    bool has_given_up;
    bool was_remaking;
    uint32_t last_target;
    uint32_t barrier; /* a target that all later lines wait for */
    struct known_file *known;
    size_t known_count, known_capacity; /* a power of two */
    uint32_t *needs;                    /* a stack: those of the files that are being worked out */
    size_t need_count, need_capacity;
} walk;

static struct known_file *place_of(const struct make_file *file)
{
    size_t mask = walk.known_capacity - 1, place = hash_mix(0, (uintptr_t)file) & mask;

    while (walk.known[place].file && walk.known[place].file != file)
        place = (place + 1) & mask;
    return &walk.known[place];
}

static bool grow_known(void)
{
    size_t old_capacity = walk.known_capacity, capacity = MAX_OF(2 * old_capacity, FIRST_CAPACITY);
    struct known_file *old = walk.known, *grown = sys_map(capacity * sizeof *grown);

    if (!grown)
        return false;
    walk.known = grown;
    walk.known_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].file)
            *place_of(old[i].file) = old[i];
    if (old)
        SYS(munmap, old, old_capacity * sizeof *old);
    return true;
}

static struct known_file recall(const struct make_file *file)
{
    return walk.known ? *place_of(file) : (struct known_file){0};
}

static void remember(const struct make_file *file, uint32_t target, bool ran)
{
    if (2 * walk.known_count >= walk.known_capacity && !grow_known()) {
        walk.has_given_up = true;
        return;
    }

    struct known_file *place = place_of(file);
    walk.known_count += !place->file;
    *place = (struct known_file){file, target, ran};
}

static bool grow_needs(void)
{
    size_t size = walk.need_capacity * sizeof *walk.needs;
    size_t capacity = MAX_OF(2 * walk.need_capacity, FIRST_CAPACITY);
    uint32_t *grown = sys_map(capacity * sizeof *grown);

    if (!grown)
        return false;
    if (walk.needs) {
        memcpy(grown, walk.needs, size);
        SYS(munmap, walk.needs, size);
    }
    walk.needs = grown;
    walk.need_capacity = capacity;
    return true;
}

/* `first` is where the list that it joins begins. */
static void push_need(size_t first, uint32_t target)
{
    if (target == NOTHING || (walk.need_count > first && walk.needs[walk.need_count - 1] == target))
        return;
    if (walk.need_count == walk.need_capacity && !grow_needs())
        walk.has_given_up = true;
    else
        walk.needs[walk.need_count++] = target;
}

/* Pops the needs from `first` on. It is not inlined, to keep its draft out of the recursion. */
__attribute__((noinline)) static uint32_t send_target(size_t first, int32_t child, const char *name)
{
    struct record_target body = {++walk.last_target, child};
    struct draft draft;

    walk.has_given_up |= make_memory_failed();
    if (!walk.has_given_up) {
        recorder_begin(&draft, RECORD_TARGET, &body, sizeof body);

        size_t start = draft.size;
        draft_add_text(&draft, name);
        draft_mask_known(&draft, start, probe.preload.secrets);
        if (walk.need_count > first)
            draft_add(&draft, walk.needs + first, (walk.need_count - first) * sizeof *walk.needs);
        recorder_send(&draft);
    }
    walk.need_count = first;
    return body.number;
}

static uint32_t join_needs(size_t first)
{
    if (walk.need_count > first + 1)
        return send_target(first, 0, "");
    return walk.need_count > first ? walk.needs[--walk.need_count] : NOTHING;
}

static uint32_t target_for(const struct make_file *file, unsigned depth);

/* The rules from `rule` up to `end`, which may be NULL. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static void push_rules(size_t first, const struct make_file *rule, const struct make_file *end,
                       unsigned depth)
{
    for (; (rule = make_file_at(rule)) && rule != end; rule = rule->next_rule)
        push_need(first, target_for(rule, depth + 1));
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static void push_prerequisites(size_t first, const struct make_prerequisite *at,
                               const struct make_prerequisite *end, unsigned depth)
{
    for (; make_prerequisite_at(at) && at != end; at = at->next)
        push_rules(first, at->file, NULL, depth);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static uint32_t target_for(const struct make_file *file, unsigned depth)
{
    struct known_file known = recall(file);
    size_t first = walk.need_count;

    /* Sources and headers end here, and take no room. */
    if (known.file || !file->prerequisites)
        return known.target;
    walk.has_given_up |= depth > MAX_DEPTH;
    if (walk.has_given_up)
        return NOTHING;
    remember(file, NOTHING, false); /* which cuts a loop */
    push_prerequisites(first, file->prerequisites, NULL, depth);

    uint32_t target = join_needs(first);
    remember(file, target, false);
    return target;
}

/* The prerequisite after the last .WAIT that make passed on its way from `parent` to `file`. */
static const struct make_prerequisite *last_wait(const struct make_file *parent,
                                                 const struct make_file *file)
{
    const struct make_prerequisite *wait = NULL;

    for (const struct make_prerequisite *at = parent->prerequisites; make_prerequisite_at(at);
         at = at->next) {
        if (make_waits_before(at))
            wait = at;
        if (make_file_at(at->file) == file)
            return wait;
    }
    return NULL;
}

/* make does not even look at a double-colon rule until those before it are done, nor at what
 * stands after .WAIT. That holds up everything that it reached by that way. */
static void push_gates(const struct make_file *file)
{
    for (unsigned depth = 0; file && depth < MAX_DEPTH; depth++) {
        const struct make_file *head = file->first_rule ? make_file_at(file->first_rule) : file;
        const struct make_file *parent = head ? make_file_at(head->wanted_by) : NULL;
        const struct make_prerequisite *wait =
            parent && make_has_waits() ? last_wait(parent, head) : NULL;

        push_rules(0, head, file, 0);
        if (wait)
            push_prerequisites(0, parent->prerequisites, wait, 0);
        file = parent;
    }
}

static void push_first_lines_needs(const struct make_file *file)
{
    push_prerequisites(0, file->prerequisites, NULL, 0);
    for (const struct make_prerequisite *at = file->also_made; make_prerequisite_at(at);
         at = at->next) {
        const struct make_file *other = make_file_at(at->file);

        if (other)
            push_prerequisites(0, other->prerequisites, NULL, 0);
    }
    push_gates(file);
    push_need(0, walk.barrier);
}

/* make turns to its goals only when its makefiles are up to date. */
static void follow_remaking(void)
{
    if (walk.was_remaking && !make_is_remaking_makefiles()) {
        for (uint32_t target = 1; target <= walk.last_target; target++)
            push_need(0, target);
        walk.barrier = join_needs(0);
    }
    walk.was_remaking = make_is_remaking_makefiles();
}

static void note_line(const struct make_file *file, int32_t pid)
{
    struct known_file known = recall(file);

    follow_remaking();
    if (known.ran)
        push_need(0, known.target);
    else
        push_first_lines_needs(file);

    const char *name = make_text_at(file->name);
    uint32_t target = send_target(0, pid, name ? name : "");
    make_rule_send(file, pid, !known.ran);
    remember(file, target, true);
    for (const struct make_prerequisite *at = file->also_made; make_prerequisite_at(at);
         at = at->next)
        if (make_file_at(at->file))
            remember(make_file_at(at->file), target, true);
    if (make_is_not_parallel())
        walk.barrier = target;
}

void make_targets_note_child(int32_t pid)
{
    if (walk.has_given_up || __atomic_exchange_n(&walk.is_busy, true, __ATOMIC_ACQUIRE))
        return;
    walk.has_given_up = !make_memory_open();

    const struct make_file *file = walk.has_given_up ? NULL : make_target_of_child(pid);
    if (file)
        note_line(file, pid);
    __atomic_store_n(&walk.is_busy, false, __ATOMIC_RELEASE);
}
