/* Launches: the grids of index kernels, and the link that kiln_raise reports through. */
#include "base/error.h"
#include "base/numbers.h"
#include "runtime/gpu/module.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    AXES = 3,
    /* In a larger grid, the instructions for an early start cost more than they save. */
    MOST_EARLY_BLOCKS = 2048,
};

/* Points the module's link at this stream's report. A module has one link, a device variable, since
 * a helper deep in a kernel can reach nothing else. So the link is rewritten in stream order, and
 * only after the stream that used it last has finished. */
static kiln_status relink(gpu_stream *stream, const kiln_dispatch *dispatch,
                          const long start[AXES]) {
    const gpu_function *function = dispatch->function;
    gpu_module *module = function->module;
    KILN_ASSERT_HELD(&module->link_lock);
    __kiln_raise_link link;
    if (module->linked_stream == stream->id && module->linked_function == function &&
        module->is_linked_cooperative == dispatch->range.is_cooperative &&
        !memcmp(module->linked_start, start, sizeof link.start))
        return KILN_OK;
    link = (__kiln_raise_link){.start = {start[0], start[1], start[2]},
                               .is_cooperative = dispatch->range.is_cooperative};
    snprintf(link.kernel, sizeof link.kernel, "%s", dispatch->name);
    kiln_status status = gpu_stream_report(stream, &link.report);
    if (!status && module->linked_stream != stream->id)
        status = gpu_stream_follow(stream, module->linked_stream);
    if (!status) status = gpu_copy_small(stream, module->link, &link, sizeof link);
    if (status) return status;
    module->linked_stream = stream->id;
    module->linked_function = function;
    module->is_linked_cooperative = dispatch->range.is_cooperative;
    memcpy(module->linked_start, start, sizeof link.start);
    return KILN_OK;
}

static gpu_result call_driver(const gpu_stream *stream, const kiln_dispatch *dispatch,
                              const int64_t grid[AXES], void **params) {
    const gpu_function *function = dispatch->function;
    const int64_t *block = dispatch->range.block;
    const __kiln_index_range *piece = params[function->signature->param_count];
    if (function->signature->is_index && piece->starts_early) {
        static const gpu_attribute early = {.id = GPU_MAY_START_EARLY, .value = 1};
        gpu_launch_call call = {
            .stream = stream->handle, .attributes = &early, .attribute_count = 1};
        for (int axis = 0; axis < AXES; axis++)
            call.grid[axis] = (unsigned)grid[axis], call.block[axis] = (unsigned)block[axis];
        return stream->context->api->launch_with((const gpu_launch_config *)&call, function->handle,
                                                 params, NULL);
    }
    if (dispatch->range.is_cooperative)
        return stream->context->api->launch_together(
            function->handle, (unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2],
            (unsigned)block[0], (unsigned)block[1], (unsigned)block[2],
            (unsigned)dispatch->range.shared_bytes, stream->handle, params);
    return stream->context->api->launch(function->handle, (unsigned)grid[0], (unsigned)grid[1],
                                        (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                                        (unsigned)block[2], (unsigned)dispatch->range.shared_bytes,
                                        stream->handle, params, NULL);
}

/* A driver that refuses a launch for want of the current context gets it from then on. */
static kiln_status launch_grid(gpu_stream *stream, const kiln_dispatch *dispatch,
                               const int64_t grid[AXES], const long start[AXES], void **params) {
    const gpu_function *function = dispatch->function;
    kiln_status status = function->signature->can_raise ? relink(stream, dispatch, start) : KILN_OK;
    if (status) return status;
    if (stream->graph)
        return gpu_graph_take(stream->graph, function->handle, grid, dispatch->range.block,
                              dispatch->range.shared_bytes, params);
    gpu_context *context = stream->context;
    gpu_result result = call_driver(stream, dispatch, grid, params);
    if (result && !context->launch_needs_context && !gpu_enter(context)) {
        result = call_driver(stream, dispatch, grid, params);
        gpu_leave(context, KILN_OK);
        if (!result) context->launch_needs_context = true;
    }
    const gpu_api *api = context->api;
    return gpu_check(
        api, dispatch->range.is_cooperative ? api->names.launch_together : api->names.launch,
        result);
}

static int64_t most_blocks(const gpu_context *context, int axis, int64_t block) {
    int64_t blocks = context->device->info.max_grid[axis], threads = context->api->max_axis_threads;
    return threads ? MIN(blocks, threads / block) : blocks;
}

/* Sets `*taken` to as many of the `left` indices as one grid covers on this axis, and returns the
 * number of blocks. */
static int64_t cover(const gpu_context *context, const kiln_dispatch *dispatch, int axis,
                     int64_t left, long *taken) {
    int64_t block = dispatch->range.block[axis], most = most_blocks(context, axis, block) * block;
    const kiln_run *run = &dispatch->run;
    if (run->count == 1 || run->axis != axis) {
        *taken = MIN(left, most);
        return kiln_divide_up(*taken, block);
    }
    int64_t group = (int64_t)run->step * run->count;
    *taken = MIN(left, most / run->step * group);
    int64_t threads = kiln_divide_up(*taken, group) * run->step;
    return kiln_divide_up(threads, block);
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

/* Whether to launch the kernel while the one before it still runs. It then waits for that one by
 * itself. For short kernels that saves a fifth of a launch's cost. */
static bool starts_early(const gpu_stream *stream, const kiln_dispatch *dispatch,
                         const int64_t grid[AXES]) {
    const gpu_function *function = dispatch->function;
    return function->signature->outline.may_start_early && !stream->graph && !stream->is_exposed &&
           !dispatch->timing.contest && grid[0] * grid[1] * grid[2] <= MOST_EARLY_BLOCKS;
}

/* A range that is too large for one grid takes several launches. */
static kiln_status launch_indices(gpu_stream *stream, const kiln_dispatch *dispatch, void **params,
                                  __kiln_index_range *piece) {
    const kiln_range *whole = &dispatch->range;
    int64_t done[AXES] = {0}, grid[AXES];
    kiln_status status;
    do {
        for (int axis = 0; axis < AXES; axis++) {
            piece->start[axis] = whole->start[axis] + done[axis];
            grid[axis] = cover(stream->context, dispatch, axis, whole->extent[axis] - done[axis],
                               &piece->extent[axis]);
        }
        piece->starts_early = starts_early(stream, dispatch, grid);
        status = launch_grid(stream, dispatch, grid, piece->start, params);
    } while (!status && advance(done, piece, whole));
    return status;
}

kiln_status gpu_allow_shared_memory(gpu_function *function, size_t bytes) {
    if (bytes <= function->dynamic_shared) return KILN_OK;
    const gpu_api *api = function->module->context->api;
    kiln_status status = GPU_CALL(api, function_set, function->handle,
                                  api->code.function_dynamic_shared, function->most_dynamic_shared);
    if (!status) function->dynamic_shared = (size_t)function->most_dynamic_shared;
    return status;
}

static kiln_status launch_blocks(gpu_stream *stream, const kiln_dispatch *dispatch, void **params) {
    const kiln_range *range = &dispatch->range;
    const gpu_context *context = stream->context;
    for (int axis = 0; context->api->max_axis_threads && axis < AXES; axis++)
        if (range->grid[axis] > most_blocks(context, axis, range->block[axis]))
            return kiln_fail(KILN_ERROR_ARGUMENT,
                             "kernel \"%s\": the grid has %" PRId64
                             " threads in %c; the limit on %s is %lld",
                             dispatch->name, range->grid[axis] * range->block[axis], "xyz"[axis],
                             context -> device -> selector, context -> api -> max_axis_threads);
    kiln_status status = gpu_allow_shared_memory(dispatch->function, range->shared_bytes);
    return status ? status : launch_grid(stream, dispatch, range->grid, (long[AXES]){0}, params);
}

static kiln_status launch(gpu_stream *stream, const kiln_dispatch *dispatch) {
    const gpu_function *function = dispatch->function;
    const kiln_jit_kernel *signature = function->signature;
    kiln_status status = gpu_has_seen_other_address
                             ? gpu_check_addresses(stream->context->api, signature, dispatch)
                             : KILN_OK;
    if (status) return status;
    __kiln_index_range piece;
    void *params[signature->param_count + 1];
    for (size_t i = 0; i < signature->param_count; i++)
        params[i] = dispatch->offsets[i] == KILN_OFFSET_OF_AHEAD
                        ? (char *)&dispatch->ahead
                        : (char *)dispatch->arguments + dispatch->offsets[i];
    params[signature->param_count] = &piece;
    if (signature->can_raise) kiln_lock_take(&function->module->link_lock);
    status = signature->is_index ? launch_indices(stream, dispatch, params, &piece)
                                 : launch_blocks(stream, dispatch, params);
    if (signature->can_raise) kiln_lock_release(&function->module->link_lock);
    return status;
}

/* NVIDIA's driver takes a launch's context from its stream. So a launch that is no more than that
 * one call, on a stream of Kiln's own, saves making the context current. */
static bool needs_context(const gpu_stream *stream, const kiln_dispatch *dispatch) {
    const gpu_function *function = dispatch->function;
    return stream->context->launch_needs_context || stream->is_wrapped || stream->graph ||
           function->signature->can_raise || gpu_has_seen_other_address ||
           dispatch->range.is_cooperative ||
           dispatch->range.shared_bytes > function->dynamic_shared;
}

static kiln_status enter_and_launch(gpu_stream *stream, const kiln_dispatch *dispatch) {
    if (needs_context(stream, dispatch))
        return GPU_INSIDE(stream->context, launch(stream, dispatch));
    kiln_status status = launch(stream, dispatch);
    return status == KILN_ERROR_KERNEL ? kiln_device_lose(stream->context->device) : status;
}

kiln_status gpu_launch(void *on, const kiln_dispatch *dispatch) {
    gpu_function *function = dispatch->function;
    if (function->timings.oldest) gpu_timings_collect(function);
    gpu_timed_launch *timed = dispatch->timing.contest ? gpu_timing_begin(on, dispatch) : NULL;
    kiln_status status = enter_and_launch(on, dispatch);
    if (timed) gpu_timing_end(on, function, timed);
    return status;
}
