#include "cli/sample/process_tree.h"

#include "shared/model/counter_names.h"
#include "shared/proc/emitter.h"
#include "shared/proc/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct link {
    int32_t pid, parent_pid;
};

struct family {
    int proc_fd;
    int32_t root_pid;
    ARRAY(struct link) links; /* of every process but the root, so no loop leads back to it */
};

static void add_link(void *context, int32_t pid)
{
    struct family *family = context;
    struct process_stat stat;

    if (pid != family->root_pid && process_stat_read(family->proc_fd, pid, &stat))
        *ARRAY_PUSH(&family->links) = (struct link){pid, stat.parent_pid};
}

static int compare_parents(const void *a, const void *b)
{
    return COMPARE(((const struct link *)a)->parent_pid, ((const struct link *)b)->parent_pid);
}

static size_t first_child(const struct family *family, int32_t pid)
{
    size_t low = 0, high = family->links.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (family->links.items[middle].parent_pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct reading count_tree_fds(int proc_fd, int32_t root_pid)
{
    struct family family = {.proc_fd = proc_fd, .root_pid = root_pid};
    ARRAY(int32_t) members = {0};
    struct reading total = {0};

    process_list(proc_fd, ".", add_link, &family);
    mem_sort(family.links.items, family.links.count, sizeof(struct link), compare_parents);
    *ARRAY_PUSH(&members) = root_pid;
    /* The second bound matters only in a made-up folder that lists a pid twice, as 7 and 07. */
    for (size_t i = 0; i < members.count && i <= family.links.count; i++) {
        int32_t pid = members.items[i];
        int64_t count = process_count_fds(proc_fd, pid);

        if (count != UNMEASURED)
            total = (struct reading){.value = total.value + (uint64_t)count, .known = true};
        for (size_t child = first_child(&family, pid);
             child < family.links.count && family.links.items[child].parent_pid == pid; child++)
            *ARRAY_PUSH(&members) = family.links.items[child].pid;
    }
    free(members.items);
    free(family.links.items);
    return total;
}

static struct reading measure(struct process_tree *tree, int proc_fd)
{
    struct process_stat root;

    if (!process_stat_read(proc_fd, tree->root_pid, &root) ||
        (tree->seen && root.start_ticks != tree->root_start_ticks)) {
        tree->ended = true;
        return (struct reading){.value = 0, .known = tree->seen};
    }
    tree->seen = true;
    tree->root_start_ticks = root.start_ticks;
    return count_tree_fds(proc_fd, tree->root_pid);
}

void process_tree_sample(struct process_tree *tree, const char *proc_dir,
                         const struct counter_sink *sink)
{
    struct emitter emitter = {.sink = sink, .category = "process"};
    int proc_fd = tree->ended ? -1 : open(proc_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (proc_fd < 0)
        return;
    emit_integer(&emitter, COUNTER_FDS_PROCESS, UNIT_COUNT, measure(tree, proc_fd), 1);
    close(proc_fd);
}
