/* Loaded binaries and their functions. */
#pragma once

#include "runtime/gpu/gpu.h"

typedef struct gpu_module {
    gpu_context *context;
    gpu_module_handle handle;
    kiln_lock lock; /* module.c takes it for these two: */
    struct gpu_function *functions;
    gpu_address link;    /* its __kiln_raise_link; set with the first function that can raise */
    kiln_lock link_lock; /* launch.c holds it through such a launch, for what the link holds: */
    uint64_t linked_stream;
    const struct gpu_function *linked_function;
    long linked_start[3];
    bool is_linked_cooperative;
} gpu_module;

typedef struct gpu_timed_launch {
    kiln_timing timing;
    void *start, *end; /* events */
    struct gpu_timed_launch *next;
} gpu_timed_launch;

typedef struct gpu_function {
    gpu_module *module;
    gpu_function_handle handle;
    const kiln_jit_kernel *signature;
    int most_dynamic_shared;
    atomic_size_t dynamic_shared; /* what the driver allows it so far */
    struct {
        kiln_lock lock;
        _Atomic(gpu_timed_launch *) oldest; /* of those whose times are not yet reported */
    } timings;
    struct gpu_function *next;
} gpu_function;

/* launch.c. With the context current: lets the function have that much dynamic shared memory. */
kiln_status gpu_allow_shared_memory(gpu_function *function, size_t bytes);

/* timing.c. Call the first two round a launch that is to be timed. A launch that cannot be timed is
 * not reported, and is no error. */
gpu_timed_launch *gpu_timing_begin(gpu_stream *stream, const kiln_dispatch *dispatch);
void gpu_timing_end(gpu_stream *stream, gpu_function *function, gpu_timed_launch *timed);
/* Reports the times of those that are done, and never waits. */
void gpu_timings_collect(gpu_function *function);
void gpu_timings_close(gpu_function *function);
