/* Allocating and freeing, as the user calls them. */
#include "base/error.h"
#include "runtime/queue/internal.h"

static kiln_status allocate(const char *caller, kiln_queue *queue, kiln_memory_kind kind,
                            size_t bytes, size_t alignment, void **out) {
    if (!queue || !out)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %s is NULL", caller, queue ? "out" : "queue");
    if ((unsigned)kind > KILN_MEMORY_SHARED)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %d is not a kiln_memory_kind", caller,
                         (int)kind);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    if (bytes)
        return kiln_memory_allocate(queue->context->memory, queue->stream, kind, bytes, alignment,
                                    out);
    *out = NULL;
    return KILN_OK;
}

kiln_status kiln_alloc(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, void **out) {
    return allocate(__func__, queue, kind, bytes, 1, out);
}

kiln_status kiln_alloc_aligned(kiln_queue *queue, kiln_memory_kind kind, size_t bytes,
                               size_t alignment, void **out) {
    if (!alignment || alignment & (alignment - 1))
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the alignment, %zu, is not a power of two",
                         __func__, alignment);
    return allocate(__func__, queue, kind, bytes, alignment, out);
}

kiln_status kiln_free(kiln_queue *queue, void *pointer) {
    if (!queue) return kiln_null(queue);
    if (!pointer) return KILN_OK;
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    if (queue->recording) return kiln_record_free(queue, pointer);
    return kiln_memory_free(queue->context->memory, queue->stream, pointer);
}

void kiln_free_or_warn_(kiln_queue *queue, void *pointer) {
    if (queue && !kiln_context_check(queue->context) && kiln_free(queue, pointer))
        kiln_warn("%s", kiln_last_error());
}
