/* A context's allocations, found by any address inside them. */
#pragma once

#include "base/bytes.h"

#include <kiln/kiln.h>
#include <pthread.h>
#include <stdatomic.h>

typedef struct kiln_blocks_table {
    pthread_mutex_t lock;
    void *tree; /* for tsearch; a freed block stays until its work is done */
    _Atomic uint64_t live_count, live_bytes;
} kiln_blocks_table;

typedef struct kiln_extent {
    char *start;
    size_t bytes; /* as requested */
    kiln_memory_kind kind;
} kiln_extent;

/* The live block that `pointer` is inside, if there is one. It may be called during a launch. */
bool kiln_block_extent(kiln_context *context, const void *pointer, kiln_extent *out);

/* Adds a kiln_extent for each live block. */
void kiln_blocks_list(kiln_context *context, kiln_bytes *extents);

/* Checks one end of a transfer of `bytes`, and sets `*is_foreign` if the context did not allocate
 * it. `role` names it in the error. */
kiln_status kiln_blocks_check(kiln_context *context, const char *role, const void *pointer,
                              size_t bytes, bool *is_foreign);

/* Frees the blocks that the user did not. */
void kiln_blocks_destroy(kiln_context *context);
