/* heap: picks the blocks to sample, and records their allocation and release.
 *
 * Each thread counts down the bytes to its next sample. A block is recorded after the allocator has
 * given it, and its release before the allocator can give the address to anyone else. Nothing here
 * locks or changes errno. */
#pragma once

#include "preload/stacks/core.h"
#include "preload/stacks/heap_table.h"

/* A block of fewer bytes than this is not sampled, and is taken off it. */
extern STACKS_PER_THREAD uint64_t heap_countdown __attribute__((visibility("hidden")));

/* Called once before main, after the settings are made, if the heap is sampled. Returns whether
 * the program has an allocator of its own. */
bool heap_start(void);
/* Called in the child of a fork, if the heap is sampled. */
void heap_after_fork(void);
/* Makes this thread draw a new countdown at its next allocation. */
void heap_restart_countdown(void);
/* For a block that the countdown did not cover. Returns `block`, which may be NULL. */
void *heap_sample(void *block, size_t size);
/* Call it before the block is freed, if heap_table_may_have it. */
void heap_release(void *block);

/* These go around a realloc, the second only if the first says that the block is a sampled one. */
bool heap_begin_resize(uintptr_t block);
void heap_end_resize(uintptr_t block, bool is_gone);

/* Follows any successful mmap. */
void heap_note_mapped(void *start, size_t size, int protection, int flags);
/* Precedes munmap. */
void heap_note_unmapping(void *start, size_t size);
/* Follows a successful mremap. */
void heap_note_remapped(void *old_start, size_t old_size, void *start, size_t size, int flags);
