#include "preload/probe/make_memory.h"

#include "preload/probe/symbols.h"
#include "shared/signal_safe/sys.h"

#include <string.h>

enum {
    LEAST_PAGE_SIZE = 4096,
    REMEMBERED_PAGES = 2048,
    MOST_READS = 1 << 25, /* for one child; it ends a walk around a loop */
    ORDER_ONLY_BIT = 1 << 9,
    WAIT_BIT = 1 << 14,
};

/* Offsets, in a 64-bit program. */
struct layout {
    char since[4];                             /* the first release to have it */
    uint8_t next_child, child_file, child_pid; /* in `struct child` */
    uint8_t prerequisite_flags;                /* in `struct dep` */
    bool has_waits;
};

static const struct layout layouts[] = {
    {"4.2", 0, 8, 64, 32, false},
    {"4.3", 32, 40, 76, 32, false},
    {"4.4", 32, 40, 76, 40, true},
};

static struct {
    bool was_sought, failed;
    const struct layout *layout; /* NULL in any other program */
    const char *const *children;
    const int *not_parallel, *remaking_makefiles;
    uint32_t reads;
    long heap_end;
    uintptr_t *readable_pages;
} make;

/* The kernel fetches the new mask before it finds that `how` is wrong. */
static bool is_page_readable(uintptr_t page)
{
    uintptr_t *remembered = &make.readable_pages[page % REMEMBERED_PAGES];

    if (page != *remembered &&
        SYS(rt_sigprocmask, -1, page * LEAST_PAGE_SIZE, NULL, sizeof(uint64_t)) == -EINVAL)
        *remembered = page;
    return page != 0 && page == *remembered;
}

static const void *checked(const void *address, size_t size)
{
    uintptr_t start = (uintptr_t)address;

    if (address && (++make.reads > MOST_READS || !is_page_readable(start / LEAST_PAGE_SIZE) ||
                    !is_page_readable((start + size - 1) / LEAST_PAGE_SIZE)))
        make.failed = true;
    return make.failed ? NULL : address;
}

const struct make_file *make_file_at(const struct make_file *address)
{
    const struct make_file *file = checked(address, sizeof *file);

    while (file && file->renamed_to)
        file = checked(file->renamed_to, sizeof *file);
    return file;
}

const struct make_prerequisite *make_prerequisite_at(const struct make_prerequisite *address)
{
    return checked(address, sizeof *address);
}

const char *make_text_at(const char *address)
{
    for (const char *at = address; checked(at, 1); at++)
        if (!*at)
            return address;
    return NULL;
}

static void find_layout(void)
{
    const char *const *version = symbols_find_in_program("version_string");

    make.children = symbols_find_in_program("children");
    make.not_parallel = symbols_find_in_program("not_parallel");
    make.remaking_makefiles = symbols_find_in_program("rebuilding_makefiles");
    if (!version || !make.children || !make.not_parallel || !make.remaking_makefiles)
        return;
    make.readable_pages = sys_map(REMEMBERED_PAGES * sizeof *make.readable_pages);

    const char *release = make.readable_pages ? make_text_at(*version) : NULL;
    for (size_t i = 0; release && i < ARRAY_LEN(layouts); i++)
        if (strcmp(release, layouts[i].since) >= 0)
            make.layout = &layouts[i];
}

bool make_memory_open(void)
{
    if (!make.was_sought && symbols_find_in_program("gmk_eval"))
        find_layout();
    make.was_sought = true;
    if (!make.layout)
        return false;
    make.failed = false;
    make.reads = 0;

    /* Its structures lie in the heap, whose pages go only when it shrinks. */
    long heap_end = SYS(brk, 0);
    if (heap_end < make.heap_end)
        memset(make.readable_pages, 0, REMEMBERED_PAGES * sizeof *make.readable_pages);
    make.heap_end = heap_end;
    return true;
}

bool make_memory_failed(void)
{
    return make.failed;
}

static const void *pointer_at(const char *field)
{
    const void *pointer;

    memcpy((void *)&pointer, field, sizeof pointer);
    return pointer;
}

static uint32_t number_at(const char *field)
{
    uint32_t number;

    memcpy(&number, field, sizeof number);
    return number;
}

/* A release with another layout does not have these pointers where we look. */
static const struct make_file *if_as_expected(const struct make_file *file)
{
    const struct make_file *first = file ? make_file_at(file->first_rule) : NULL;

    return file && (first ? first->first_rule == first : file->last_rule == file) ? file : NULL;
}

/* make takes a child off its list only after it has waited for it. */
const struct make_file *make_target_of_child(int32_t pid)
{
    const struct layout *layout = make.layout;

    for (const char *child = *make.children; checked(child, layout->child_pid + sizeof pid);
         child = pointer_at(child + layout->next_child))
        if (number_at(child + layout->child_pid) == (uint32_t)pid)
            return if_as_expected(make_file_at(pointer_at(child + layout->child_file)));
    return NULL;
}

static uint32_t flags_of(const struct make_prerequisite *prerequisite)
{
    const char *flags = (const char *)prerequisite + make.layout->prerequisite_flags;

    return checked(flags, sizeof(uint32_t)) ? number_at(flags) : 0;
}

bool make_only_orders(const struct make_prerequisite *prerequisite)
{
    return flags_of(prerequisite) & ORDER_ONLY_BIT;
}

bool make_waits_before(const struct make_prerequisite *prerequisite)
{
    return make_has_waits() && flags_of(prerequisite) & WAIT_BIT;
}

bool make_has_waits(void)
{
    return make.layout->has_waits;
}

bool make_is_not_parallel(void)
{
    return *make.not_parallel;
}

bool make_is_remaking_makefiles(void)
{
    return *make.remaking_makefiles;
}
