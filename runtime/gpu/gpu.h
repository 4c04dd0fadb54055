/* The GPU back end's objects and functions, which all vendors share. */
#pragma once

#include "base/lock.h"
#include "kernels/glue/kiln_gpu_abi.h"
#include "runtime/backend/backend.h"
#include "runtime/gpu/api.h"

#include <stdatomic.h>

typedef struct gpu_device {
    const gpu_api *api;
    int handle;
    size_t max_pitch;
    char name[256], target[32], pci_address[16], uuid[37];
} gpu_device;

typedef struct gpu_context {
    const gpu_api *api;
    const kiln_device *device;
    atomic_size_t small_bytes;        /* of the allocations that memory.c counts as small */
    gpu_context_handle handle;        /* the device's primary context */
    atomic_bool launch_needs_context; /* as the current one */
    _Atomic uint64_t last_stream_id;
    kiln_lock linked_lock; /* stream.c takes it for this: */
    void *linked;          /* a tree, by ID, of the streams that a module has been linked to */
    struct gpu_spare_events {
        kiln_lock lock;             /* event.c takes it */
        struct gpu_event *first[2]; /* untimed and timed */
        size_t count;
    } events;
} gpu_context;

typedef struct gpu_stream {
    gpu_context *context;
    gpu_stream_handle handle;
    bool is_wrapped;
    atomic_bool is_exposed;    /* other code has its handle, as it has a wrapped stream's */
    struct gpu_graph *graph;   /* if not NULL, gets the launches in place of the driver */
    struct gpu_stream *leader; /* the queue whose report its kernels use, or NULL */
    uint64_t id;               /* never 0, never reused */
    _Atomic(__kiln_raise_report *) report; /* made for the first kernel that can raise */
    kiln_lock staging_lock;                /* staging.c takes it for this: */
    struct gpu_page *staging;              /* the page that gpu_copy_small is filling, or NULL */
} gpu_stream;

/* Whether the result says that a kernel faulted, after which the GPU is lost. */
bool gpu_is_fault(const gpu_api *api, gpu_result result);
#define GPU_FAULT_TEXT "a kernel faulted, and the GPU is lost to this process"

/* Turns a failed call's result into a status and a message. */
kiln_status gpu_failure(const gpu_api *api, const char *call, gpu_result result);

static inline kiln_status gpu_check(const gpu_api *api, const char *call, gpu_result result) {
    return result ? gpu_failure(api, call, result) : KILN_OK;
}
#define GPU_CALL(api, field, ...) gpu_check(api, (api)->names.field, (api)->field(__VA_ARGS__))

static inline kiln_status gpu_check_query(const gpu_api *api, const char *call, gpu_result result,
                                          bool *done) {
    *done = result != api->code.not_ready;
    return *done ? gpu_check(api, call, result) : KILN_OK;
}

/* Kiln's context is current only between these two, so the application's own stays as it was. */
static inline kiln_status gpu_enter(const gpu_context *context) {
    return GPU_CALL(context->api, context_push, context->handle);
}
static inline kiln_status gpu_leave(const gpu_context *context, kiln_status status) {
    gpu_context_handle popped;
    context->api->context_pop(&popped);
    return status == KILN_ERROR_KERNEL ? kiln_device_lose(context->device) : status;
}

/* Evaluates `work`, a kiln_status, with the context current. */
#define GPU_INSIDE(context, work)                                                                  \
    (gpu_enter(context) ? KILN_ERROR_DEVICE : gpu_leave(context, work))
#define GPU_CALL_IN(context, field, ...)                                                           \
    GPU_INSIDE(context, GPU_CALL((context)->api, field, __VA_ARGS__))

/* Makes a driver call during clean-up. It ignores a failure, and keeps the thread's last error. */
#define GPU_DISCARD_IN(context, field, ...)                                                        \
    ((context)->api->context_push((context)->handle)                                               \
         ? (void)0                                                                                 \
         : (void)((context)->api->field(__VA_ARGS__), gpu_leave(context, KILN_OK)))

/* Finishes `discover` once the table is loaded: starts the driver and lists its devices. Its error
 * starts with "no driver" or "no device". A caller that cannot load the table reports "no
 * library". */
kiln_status gpu_start(const gpu_api *api, kiln_device **devices, size_t *count, bool *present);

/* With the context current: makes `stream` wait for the work now on the stream of that ID, if that
 * still exists. From now on others can follow `stream` by its own ID. */
kiln_status gpu_stream_follow(gpu_stream *stream, uint64_t id);

/* report.c. With the context current: gives the buffer to which the stream's kernels write a
 * kiln_raise. */
kiln_status gpu_stream_report(gpu_stream *stream, __kiln_raise_report **out);
/* Returns, and forgets, what a kernel has raised. */
kiln_status gpu_report_take(gpu_stream *stream);
void gpu_report_close(gpu_stream *stream);
kiln_status gpu_stream_call(void *self, const kiln_call *call);

/* With the context current: queues a copy of at most 16 KiB without waiting. The caller may
 * overwrite the source at once. */
kiln_status gpu_copy_small(gpu_stream *stream, gpu_address to, const void *from, size_t bytes);
void gpu_staging_close(gpu_stream *stream);

/* With the context current: fails if an argument points to memory that kernels know by another
 * address. It need be called only once such memory has been seen. */
extern __attribute__((visibility("hidden"))) atomic_bool gpu_has_seen_other_address;
kiln_status gpu_check_addresses(const gpu_api *api, const kiln_jit_kernel *kernel,
                                const kiln_dispatch *dispatch);

/* With the context current: whether the driver knows the address. */
bool gpu_describe_pointer(const gpu_api *api, const void *pointer, kiln_memory_kind *kind);

/* With the context current: adds a kernel node to the graph, or updates an existing one. */
kiln_status gpu_graph_take(struct gpu_graph *graph, gpu_function_handle function,
                           const int64_t grid[3], const int64_t block[3], size_t shared_bytes,
                           void **params);

/* raster.c. With the context current: queues a transfer that has an array at one end. */
kiln_status gpu_copy_array(const gpu_stream *stream, const kiln_transfer *transfer);

void gpu_events_close(gpu_context *context);

/* The parts of the tables that other files call too. */
kiln_status gpu_alloc(void *in, kiln_memory_kind kind, size_t bytes, size_t alignment, void **out);
kiln_status gpu_event_record(void *on, bool timed, void **out);
void gpu_event_destroy(void *self);
kiln_status gpu_stream_follow_event(void *self, void *event);
kiln_status gpu_stream_wrap(void *parent, void *handle, void **out);
kiln_status gpu_transfer(void *on, const kiln_transfer *what, bool finish);
kiln_status gpu_launch(void *on, const kiln_dispatch *dispatch);
void *gpu_native_event(void *self);

extern const kiln_context_table gpu_contexts;
extern const kiln_memory_table gpu_memory;
extern const kiln_module_table gpu_modules;
extern const kiln_stream_table gpu_streams;
extern const kiln_event_table gpu_events;
extern const kiln_native_table gpu_natives;
extern const kiln_graph_table gpu_graphs;
extern const kiln_raster_table gpu_rasters; /* for NVIDIA */

#define GPU_SHARED_TABLES                                                                          \
    .capabilities = KILN_FREE_WAITS_FOR_DEVICE, .contexts = &gpu_contexts, .memory = &gpu_memory,  \
    .modules = &gpu_modules, .streams = &gpu_streams, .events = &gpu_events,                       \
    .native = &gpu_natives, .graphs = &gpu_graphs

/* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers. */
static inline void *gpu_pointer(gpu_address address) { return (void *)(uintptr_t)address; }

/* cuda_compiler.c. Gives the folder that has cub/, or "". The CPU's compiler uses it too. */
void gpu_find_cuda_headers(char folder[PATH_MAX]);
