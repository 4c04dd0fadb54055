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

/* The allocation belongs to the queue's context and is not initialised. Zero bytes give NULL. */
KILN_API kiln_status kiln_alloc(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, void **out);

/* `alignment` is a power of two. */
KILN_API kiln_status kiln_alloc_aligned(kiln_queue *queue, kiln_memory_kind kind, size_t bytes,
                                        size_t alignment, void **out);

/* Returns at once. The memory stays valid until the work that is queued on it so far, on any queue,
 * is done. On the CPU, KILN_ERROR_KERNEL means that something wrote just outside the allocation; it
 * is freed all the same. */
KILN_API kiln_status kiln_free(kiln_queue *queue, void *pointer);

/* Private: for a destructor, which cannot fail. It logs the error, unless the context is unusable.
 */
KILN_API void kiln_free_or_warn_(kiln_queue *queue, void *pointer);

/* The direction follows from the pointers, and the two ranges must not overlap. A copy to or from
 * memory that is neither from kiln_alloc nor registered is finished when the call returns. */
KILN_API kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes);
KILN_API kiln_status kiln_zero(kiln_queue *queue, void *to, size_t bytes);

/* Repeats a value of `value_bytes`, which must divide `bytes`. */
KILN_API kiln_status kiln_fill(kiln_queue *queue, void *to, const void *value, size_t value_bytes,
                               size_t bytes);

/* These work on `rows` rows of `width` bytes each. A pitch is the distance in bytes from the start
 * of one row to the start of the next: the leading dimension times the element's size. Here a value
 * has at most 64 bytes. */
KILN_API kiln_status kiln_copy_2d(kiln_queue *queue, void *to, size_t to_pitch, const void *from,
                                  size_t from_pitch, size_t width, size_t rows);
KILN_API kiln_status kiln_zero_2d(kiln_queue *queue, void *to, size_t pitch, size_t width,
                                  size_t rows);
KILN_API kiln_status kiln_fill_2d(kiln_queue *queue, void *to, size_t pitch, const void *value,
                                  size_t value_bytes, size_t width, size_t rows);

/* Makes your own memory behave as KILN_MEMORY_HOST does. Before you free it, unregister it with the
 * same `start`; that call waits for the queued work that may use it, which can be all of it. */
KILN_API kiln_status kiln_host_register(kiln_context *context, void *start, size_t bytes);
KILN_API kiln_status kiln_host_unregister(kiln_context *context, void *start);

typedef enum kiln_pointer_origin {
    KILN_POINTER_ORDINARY,   /* unknown to the context and to its device's driver */
    KILN_POINTER_ALLOCATED,  /* by this context */
    KILN_POINTER_REGISTERED, /* with this context */
    KILN_POINTER_FREED,      /* freed, but still held by this context; you may not use it */
    KILN_POINTER_FOREIGN,    /* from another context, or from other GPU code */
} kiln_pointer_origin;

typedef struct kiln_pointer_info {
    kiln_pointer_origin origin;
    kiln_memory_kind kind; /* KILN_MEMORY_HOST for an ordinary pointer */
    void *start; /* where its allocation starts; NULL, and `bytes` is 0, if Kiln does not know */
    size_t bytes;
} kiln_pointer_info;

/* Tells what kind of memory an address is. `pointer` may be anywhere in an allocation. */
KILN_API kiln_status kiln_pointer_describe(kiln_context *context, const void *pointer,
                                           kiln_pointer_info *out);

/* Memory that a launch reaches other than through its pointer parameters. A list of them ends with
 * a NULL pointer; see kiln_accessing. */
typedef struct kiln_access {
    const void *pointer; /* stands for its whole allocation */
    bool writes;
} kiln_access;

#ifdef __cplusplus
}
#endif

#endif
