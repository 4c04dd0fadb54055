/* The caching allocators, one for each kind of memory. The context's lock guards them.
 *
 * A cached block is in one of three places: `clean`, once all its work is done; idle on a lane, if
 * it is device memory that only that lane has used; or else retired, on its way to `clean`. */
#pragma once

#include "runtime/blocks.h"

enum {
    KILN_MEMORY_KINDS = KILN_MEMORY_SHARED + 1,
    KILN_NO_FILL = -1,
};

typedef struct kiln_allocator {
    size_t bin_bytes[KILN_MAX_BINS];
    int bin_count;               /* 0 if nothing is cached */
    unsigned char first_bin[65]; /* by a size's number of bits: the lowest bin that may hold it */
    uint64_t max_cached_bytes;
    uint64_t max_releasing_bytes; /* past this, memory counts as having run out */
    int fill_fresh, fill_reused, fill_released, fill_cached; /* a byte, or KILN_NO_FILL */
    kiln_allocator_stats stats;
    kiln_block_list clean[KILN_MAX_BINS];
} kiln_allocator;

/* allocator_options.c. Checks the options, for a context whose device is chosen. */
kiln_status kiln_allocators_configure(kiln_context *context, const kiln_context_options *options);

/* `bytes` is not 0. `alignment` is a power of two. */
kiln_status kiln_allocate(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, size_t alignment,
                          void **out);

/* memory.c. Finds the live block that the user may free. On success it keeps the context's lock. */
kiln_status kiln_block_to_free(kiln_context *context, void *pointer, kiln_block **out);

/* Takes back a live block; `queue` may be NULL. It is called with the context's lock, and gives it
 * up. */
void kiln_deallocate(kiln_context *context, const kiln_queue *queue, kiln_block *block);

/* With the lock: makes a finished lane's idle blocks clean. */
void kiln_allocator_adopt(kiln_context *context, kiln_lane *lane);

/* Gives back all that was freed, after its work. */
void kiln_allocators_trim(kiln_context *context);

/* After a trim: gives back the live blocks too. No work may be left. */
void kiln_allocators_empty(kiln_context *context);

/* These three need the lock. The first fill is for a block that no work uses, and the second is
 * queued. `byte` may be KILN_NO_FILL. */
void kiln_block_fill_now(kiln_context *context, const kiln_block *block, int byte);
void kiln_block_fill_after(kiln_context *context, kiln_lane *lane, const kiln_block *block,
                           int byte);
kiln_block *kiln_uncache(kiln_allocator *allocator, kiln_block_list *list, kiln_block *block);

/* With the lock: whether the lane's work may use the live block. */
static inline bool kiln_block_is_used_on(const kiln_block *block, const kiln_lane *lane) {
    return block->users & lane->bit || lane->blind_at >= block->born || lane->is_exposed ||
           block->guard.lane == lane;
}

static inline const char *kiln_memory_kind_name(kiln_memory_kind kind) {
    return kind == KILN_MEMORY_DEVICE ? "device" : kind == KILN_MEMORY_HOST ? "pinned" : "managed";
}
