/* Allocations and transfers. Addresses are unified, so the driver works out directions. */
#include "runtime/gpu/gpu.h"

enum { SPACED_BYTES = 4 << 20 };

kiln_status gpu_alloc(void *in, kiln_memory_kind kind, size_t bytes, void **out) {
    const gpu_context *context = in;
    const gpu_api *api = context->api;
    if (kind == KILN_MEMORY_HOST)
        return GPU_CALL_IN(context, alloc_host, out, bytes, api->code.portable | api->code.mapped);
    /* Then no large array ends where another starts, and a launch can prove that they differ. */
    bytes += bytes >= SPACED_BYTES;
    gpu_address address = 0;
    kiln_status status =
        kind == KILN_MEMORY_SHARED
            ? GPU_CALL_IN(context, alloc_managed, &address, bytes, api->code.attach_global)
            : GPU_CALL_IN(context, alloc_device, &address, bytes);
    *out = gpu_pointer(address);
    return status;
}

void gpu_free(void *in, kiln_memory_kind kind, void *pointer, size_t bytes) {
    (void)bytes;
    const gpu_context *context = in;
    if (kind == KILN_MEMORY_HOST) {
        GPU_DISCARD_IN(context, free_host, pointer);
    } else {
        GPU_DISCARD_IN(context, free_device, (uintptr_t)pointer);
    }
}

static bool is_known_to_driver(const gpu_api *api, const void *pointer) {
    unsigned type;
    return !api->pointer_attribute(&type, api->code.memory_type, (uintptr_t)pointer);
}

static kiln_status copy(const gpu_queue *queue, void *to, const void *from, size_t bytes,
                        bool finish) {
    const gpu_api *api = queue->context->api;
    kiln_status status = GPU_CALL(api, copy, (uintptr_t)to, (uintptr_t)from, bytes, queue->stream);
    return status || !finish ? status : GPU_CALL(api, stream_wait, queue->stream);
}

kiln_status gpu_copy(void *on, void *to, const void *from, size_t bytes, bool finish) {
    const gpu_queue *queue = on;
    return GPU_INSIDE(queue->context, copy(queue, to, from, bytes, finish));
}

static kiln_status zero(const gpu_queue *queue, void *to, size_t bytes, bool finish) {
    const gpu_api *api = queue->context->api;
    bool is_ordinary = finish && !is_known_to_driver(api, to);
    kiln_status status =
        is_ordinary ? KILN_OK : GPU_CALL(api, fill, (uintptr_t)to, 0, bytes, queue->stream);
    if (!status && finish) status = GPU_CALL(api, stream_wait, queue->stream);
    if (!status && is_ordinary) memset(to, 0, bytes);
    return status;
}

kiln_status gpu_zero(void *on, void *to, size_t bytes, bool finish) {
    const gpu_queue *queue = on;
    return GPU_INSIDE(queue->context, zero(queue, to, bytes, finish));
}
