/* The memory that a context's kernels get from malloc and new. */
#pragma once

#include "base/lock.h"

#include <kiln/kiln.h>
#include <stdatomic.h>

/* Where the bytes come from. `take` may give NULL. Neither is called with the heap's lock. */
typedef struct kiln_heap_source {
    void *(*take)(void *context, size_t bytes);
    void (*give_back)(void *context, void *pointer);
} kiln_heap_source;

typedef struct kiln_cpu_heap {
    const kiln_heap_source *source;
    size_t limit;
    atomic_size_t used;
    kiln_lock lock; /* guards this: */
    void *pieces;   /* a tree, by address */
} kiln_cpu_heap;

/* Each `context` starts with a kiln_cpu_context. A NULL source is the host's own heap. */
void kiln_cpu_heap_open(void *context, const kiln_heap_source *source);
kiln_status kiln_cpu_heap_size(void *context, size_t bytes);
/* Frees what the kernels have left. */
void kiln_cpu_heap_close(void *context);
