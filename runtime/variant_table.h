/* A kernel's variants by the values of its constants, and the rule for when to build one. */
#pragma once

#include "runtime/constants.h"

#include <pthread.h>

enum { KILN_REMEMBERED_MISSES = 64 };

/* Starts zeroed, but for the lock. A launch whose variant exists takes no lock. */
typedef struct kiln_variant_table {
    pthread_mutex_t lock; /* for every write; held while a variant builds */
    atomic_size_t count;
    struct kiln_variant *items[KILN_MAX_VARIANTS];
    uint64_t misses[KILN_REMEMBERED_MISSES]; /* hashes of the latest values that had no variant */
    size_t miss_count;
    char *failure;
    _Atomic(const char *) reason;
} kiln_variant_table;

/* The variant for these arguments, or `general`. The range gets the blocks that `general` would
 * have. It may compile, and never fails. */
const kiln_kernel *kiln_variant_table_choose(kiln_variant_table *table,
                                             const kiln_constants *constants,
                                             const kiln_kernel *general, kiln_range *range,
                                             const void *arguments);

/* Adds this table's figures. */
void kiln_variant_table_describe(const kiln_variant_table *table, kiln_variants *total);

void kiln_variant_table_free(kiln_variant_table *table);
