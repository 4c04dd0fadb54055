/* Allocations and copies. Part of <kiln/kiln.h>. */
#ifndef KILN_MEMORY_H
#define KILN_MEMORY_H

#include <kiln/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_memory_kind {
    KILN_MEMORY_DEVICE, /* for kernels and copies only */
    KILN_MEMORY_HOST,   /* pinned host memory, which kernels can use too */
    KILN_MEMORY_SHARED, /* managed: moves to whoever uses it */
} kiln_memory_kind;

/* The block belongs to the queue's context and is not initialised. Zero bytes give NULL. */
KILN_API kiln_status kiln_alloc(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, void **out);

/* Returns at once. The block lives until the work queued so far, on any queue, is done. */
KILN_API kiln_status kiln_free(kiln_queue *queue, void *pointer);

/* The direction follows from the pointers, and the two ranges must not overlap. A copy to or from
 * memory that Kiln did not allocate is finished when the call returns. */
KILN_API kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes);
KILN_API kiln_status kiln_zero(kiln_queue *queue, void *to, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
