#include "shared/assembly/folder_moves.h"

#include "shared/base/hash.h"

#include <limits.h>
#include <string.h>

enum {
    /* This keeps the work for a file small, whatever the journal holds. */
    MAX_MOVES_OF_A_FILE = 64
};

void folder_moves_add(struct folder_moves *moves, const char *from, const char *to,
                      struct pool *pool)
{
    struct folder_move move = {hash_text(from), pool_copy(pool, to, strnlen(to, PATH_MAX)),
                               (uint32_t)moves->list.count};

    *ARRAY_PUSH(&moves->list) = move;
}

static int by_folder_then_time(const void *left, const void *right)
{
    const struct folder_move *a = left, *b = right;

    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->number, b->number);
}

void folder_moves_sort(struct folder_moves *moves)
{
    mem_sort(moves->list.items, moves->list.count, sizeof *moves->list.items, by_folder_then_time);
}

/* The first move of that folder, from number `first` on; or NULL. */
static const struct folder_move *find_move(const struct folder_moves *moves, uint64_t folder,
                                           uint32_t first)
{
    const struct folder_move wanted = {.from = folder, .number = first}, *items = moves->list.items;
    size_t low = 0, high = moves->list.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (by_folder_then_time(&items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < moves->list.count && items[low].from == folder ? &items[low] : NULL;
}

/* Likewise for any folder above the path. `rest` is then the part of the path below it. */
static const struct folder_move *find_next_move(const struct folder_moves *moves, const char *path,
                                                uint32_t first, const char **rest)
{
    const struct folder_move *next = NULL;

    for (const char *slash = path; (slash = strchr(slash + 1, '/')) && slash - path < PATH_MAX;) {
        const struct folder_move *move =
            find_move(moves, hash_bytes(path, (size_t)(slash - path)), first);

        if (move && (!next || move->number < next->number)) {
            next = move;
            *rest = slash;
        }
    }
    return next;
}

const char *folder_moves_follow(const struct folder_moves *moves, const char *path,
                                uint32_t moves_before, struct pool *pool)
{
    for (int i = 0; i < MAX_MOVES_OF_A_FILE && moves_before < moves->list.count; i++) {
        const char *rest = "";
        const struct folder_move *move = find_next_move(moves, path, moves_before, &rest);

        if (!move || strlen(path) > PATH_MAX)
            break;
        path = pool_printf(pool, "%s%s", move->to, rest);
        moves_before = move->number + 1;
    }
    return path;
}
