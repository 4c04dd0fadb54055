/* Launches: the geometry of index kernels, and the link that kiln_raise reports through. */
#include "runtime/gpu/module.h"

#include <stdio.h>

enum { AXES = 3, INDEX_BLOCK_THREADS = 256, INDEX_ROW_THREADS = 64 };

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static kiln_status launch_grid(const gpu_queue *queue, const gpu_function *function,
                               const kiln_range *range, void **params) {
    const int64_t *grid = range->grid, *block = range->block;
    return GPU_CALL(queue->context->api, launch, function->handle, (unsigned)grid[0],
                    (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                    (unsigned)block[2], (unsigned)range->shared_bytes, queue->stream, params, NULL);
}

/* Doubles an axis while that helps to cover it and the block has room. */
static void widen(int64_t block[AXES], int axis, int64_t up_to, int64_t threads) {
    while (block[axis] < up_to && 2 * block[0] * block[1] * block[2] <= threads) block[axis] *= 2;
}

/* A tile that is wide enough for whole memory transactions and otherwise tall, so that a stencil's
 * rows share a cache. Threads that short axes cannot use go back to x. */
static void choose_block(const gpu_function *function, const int64_t extent[AXES],
                         int64_t block[AXES]) {
    const int64_t *limits = function->module->context->device->info.max_block;
    int64_t threads = smaller(function->max_threads, INDEX_BLOCK_THREADS);
    block[0] = block[1] = block[2] = 1;
    widen(block, 0, smaller(extent[0], INDEX_ROW_THREADS), threads);
    widen(block, 1, smaller(extent[1], limits[1]), threads);
    widen(block, 2, smaller(extent[2], limits[2]), threads);
    widen(block, 0, extent[0], threads);
}

/* Steps `done` to the next piece of the range, x first; false after the last. */
static bool advance(int64_t done[AXES], const __kiln_index_range *piece, const kiln_range *whole) {
    for (int axis = 0; axis < AXES; axis++) {
        done[axis] += piece->extent[axis];
        if (done[axis] < whole->extent[axis]) return true;
        done[axis] = 0;
    }
    return false;
}

/* A range that no one grid covers takes several. */
static kiln_status launch_indices(const gpu_queue *queue, const gpu_function *function,
                                  const kiln_range *whole, void **params,
                                  __kiln_index_range *piece) {
    const int64_t *max_grid = queue->context->device->info.max_grid;
    kiln_range shape = {0};
    int64_t done[AXES] = {0};
    choose_block(function, whole->extent, shape.block);
    kiln_status status;
    do {
        for (int axis = 0; axis < AXES; axis++) {
            piece->start[axis] = whole->start[axis] + done[axis];
            piece->extent[axis] =
                smaller(whole->extent[axis] - done[axis], max_grid[axis] * shape.block[axis]);
            shape.grid[axis] = (piece->extent[axis] - 1) / shape.block[axis] + 1;
        }
        status = launch_grid(queue, function, &shape, params);
    } while (!status && advance(done, piece, whole));
    return status;
}

static kiln_status allow_shared_memory(gpu_function *function, size_t bytes) {
    if (bytes <= function->dynamic_shared) return KILN_OK;
    const gpu_api *api = function->module->context->api;
    kiln_status status = GPU_CALL(api, function_set, function->handle,
                                  api->code.function_dynamic_shared, function->most_dynamic_shared);
    if (!status) function->dynamic_shared = (size_t)function->most_dynamic_shared;
    return status;
}

static kiln_status launch(const gpu_queue *queue, const kiln_dispatch *dispatch) {
    gpu_function *function = dispatch->function;
    const kiln_jit_kernel *signature = function->signature;
    __kiln_index_range piece;
    void *params[signature->param_count + 1];
    for (size_t i = 0; i < signature->param_count; i++)
        params[i] = (char *)dispatch->arguments + dispatch->offsets[i];
    params[signature->param_count] = &piece;
    if (signature->is_index)
        return launch_indices(queue, function, &dispatch->range, params, &piece);
    kiln_status status = allow_shared_memory(function, dispatch->range.shared_bytes);
    return status ? status : launch_grid(queue, function, &dispatch->range, params);
}

/* A module has one link, since a helper deep in a kernel can reach only a variable. So the link
 * changes in stream order, and only after the queue that had it has finished with it. */
static kiln_status relink(gpu_queue *queue, const kiln_dispatch *dispatch) {
    const gpu_function *function = dispatch->function;
    gpu_module *module = function->module;
    if (module->linked_queue == queue->id && module->linked_function == function) return KILN_OK;
    __kiln_raise_link link = {0};
    snprintf(link.kernel, sizeof link.kernel, "%s", dispatch->name);
    kiln_status status = gpu_queue_report(queue, &link.report);
    if (!status && module->linked_queue != queue->id)
        status = gpu_queue_follow(queue, module->linked_queue);
    /* The driver has read pageable memory by the time the call returns. */
    if (!status)
        status = GPU_CALL(queue->context->api, copy, module->link, (uintptr_t)&link, sizeof link,
                          queue->stream);
    if (status) return status;
    module->linked_queue = queue->id;
    module->linked_function = function;
    return KILN_OK;
}

static kiln_status launch_linked(gpu_queue *queue, gpu_module *module,
                                 const kiln_dispatch *dispatch) {
    pthread_mutex_lock(&module->lock);
    kiln_status status = relink(queue, dispatch);
    if (!status) status = launch(queue, dispatch);
    pthread_mutex_unlock(&module->lock);
    return status;
}

kiln_status gpu_launch(void *on, const kiln_dispatch *dispatch) {
    gpu_queue *queue = on;
    const gpu_function *function = dispatch->function;
    return GPU_INSIDE(queue->context, function->signature->can_raise
                                          ? launch_linked(queue, function->module, dispatch)
                                          : launch(queue, dispatch));
}

kiln_status gpu_executor(const kiln_dispatch *dispatch, kiln_executor *out) {
    (void)dispatch;
    *out = (kiln_executor){.name = "device", .reason = ""};
    return KILN_OK;
}
