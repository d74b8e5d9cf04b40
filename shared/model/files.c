#include "shared/model/files.h"

struct read_set read_set_pack(const uint32_t *files, uint32_t count, uint32_t miss_count,
                              struct pool *pool)
{
    uint8_t step[VARINT_MAX_SIZE];
    size_t size = 0;

    for (uint32_t i = 0, last = 0; i < count + miss_count; last = files[i++])
        size += varint_put(step, varint_step(last, files[i]));

    uint8_t *steps = pool_alloc(pool, size, 1), *next = steps;
    for (uint32_t i = 0, last = 0; i < count + miss_count; last = files[i++])
        next += varint_put(next, varint_step(last, files[i]));
    return (struct read_set){steps, next, count, miss_count, NO_READS};
}

struct file_cursor read_set_all(struct read_set set)
{
    return (struct file_cursor){set.steps, set.end, set.count + set.miss_count, 0};
}

struct file_cursor read_set_reads(struct read_set set)
{
    return (struct file_cursor){set.steps, set.end, set.count, 0};
}

struct file_cursor read_set_misses(struct read_set set)
{
    struct file_cursor cursor = read_set_reads(set);

    while (set.miss_count > 0 && file_cursor_next(&cursor))
        continue;
    cursor.left = set.miss_count;
    return cursor;
}
