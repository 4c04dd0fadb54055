/* Questions about a context's memory, for the rest of the runtime. */
#pragma once

#include "base/bytes.h"

#include <kiln/kiln.h>

typedef struct kiln_extent {
    char *start;
    size_t bytes; /* as requested */
    kiln_memory_kind kind;
} kiln_extent;

/* The live block that `pointer` is inside, if there is one. It may be called during a launch. */
bool kiln_block_extent(kiln_context *context, const void *pointer, kiln_extent *out);

/* Checks one end of a transfer of `bytes`, and sets `*is_foreign` if it is in none of the context's
 * blocks. `role` names it in the error. */
kiln_status kiln_blocks_check(kiln_context *context, const char *role, const void *pointer,
                              size_t bytes, bool *is_foreign);

/* transfer.c. Copies between a device variable and `other`, after kiln_context_check. */
kiln_status kiln_variable_copy(kiln_queue *queue, void *variable, void *other, size_t bytes,
                               bool is_write);
