/* A libcuda.so.1 with two sm_90 devices, whose memory is the host's and which runs no kernel. */
#include "tests/host/fake_driver.h"

#include "runtime/gpu/raster_api.h"

#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define VALUE(field, name, value) name = (value),
enum { GPU_CONSTANTS(VALUE) INVALID_VALUE = 1, INVALID_IMAGE = 200, INVALID_CONTEXT = 201 };

#define DECLARE(result, field, symbol, parameters) result symbol parameters;
GPU_FUNCTIONS(DECLARE)
CUDA_FUNCTIONS(DECLARE)

#ifndef FAKE_MAX_BLOCK_Z
#define FAKE_MAX_BLOCK_Z 64
#endif

fake_state fake_driver;

static gpu_result in_context(void) {
    fake_driver.calls_without_context += !fake_driver.current_contexts;
    return 0;
}

static gpu_result count(int *counter, int step) {
    *counter += step;
    return 0;
}

static gpu_result give(int *out, int value) {
    *out = value;
    return 0;
}

/* NOLINTBEGIN(performance-no-int-to-ptr,readability-non-const-parameter): the driver's types. */
gpu_result cuInit(unsigned flags) {
    const char *result = getenv("FAKE_DRIVER_INIT");
    return result ? (gpu_result)strtoul(result, NULL, 10) : 0;
}
gpu_result cuDriverGetVersion(int *out) { return give(out, 13000); }
gpu_result cuDeviceGetCount(int *out) { return give(out, 2); }
gpu_result cuDeviceGet(int *out, int index) { return give(out, index); }

gpu_result cuGetErrorString(gpu_result result, const char **out) {
    *out = "the fake driver's error";
    return 0;
}

gpu_result cuDeviceGetName(char *out, int size, int device) {
    return snprintf(out, (size_t)size, "Fake GPU %d", device) < 0;
}

gpu_result cuDeviceTotalMem_v2(size_t *out, int device) {
    const char *bytes = getenv("FAKE_DRIVER_BYTES");
    *out = bytes ? strtoull(bytes, NULL, 10) : (size_t)1 << 30;
    return 0;
}

gpu_result cuDeviceGetAttribute(int *out, unsigned which, int device) {
    static const int values[256] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        1024,
        64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        65535,
        65535,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_PITCH] = 1 << 12,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 1,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 9,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 1 << 16,
    };
    return give(out, values[which]);
}

gpu_result cuDeviceGetPCIBusId(char *out, int size, int device) {
    return snprintf(out, (size_t)size, "0000:0%d:00.0", device) < 0;
}

gpu_result cuDeviceGetUuid_v2(gpu_uuid *out, int device) {
    memset(out, 0xA0 + device, 16);
    return 0;
}

gpu_result cuMemGetInfo_v2(size_t *available, size_t *total) {
    cuDeviceTotalMem_v2(total, 0);
    *available = *total / 2;
    return in_context();
}

gpu_result cuProfilerStop(void) { return in_context() + count(&fake_driver.profiler_stops, 1); }
gpu_result cuDevicePrimaryCtxReset_v2(int device) { return count(&fake_driver.primary_resets, 1); }
gpu_result cuDevicePrimaryCtxRetain(gpu_context_handle *out, int device) {
    *out = NULL;
    return count(&fake_driver.retained_contexts, 1);
}
gpu_result cuDevicePrimaryCtxRelease_v2(int device) {
    return count(&fake_driver.retained_contexts, -1);
}
gpu_result cuCtxPushCurrent_v2(gpu_context_handle context) {
    return count(&fake_driver.current_contexts, 1);
}
gpu_result cuCtxPopCurrent_v2(gpu_context_handle *out) {
    return count(&fake_driver.current_contexts, -1);
}

gpu_result cuCtxGetLimit(size_t *out, unsigned which) {
    *out = fake_driver.heap_bytes ? fake_driver.heap_bytes : 8 << 20;
    return in_context();
}
gpu_result cuCtxSetLimit(unsigned which, size_t bytes) {
    if (bytes > 1 << 30) return CUDA_ERROR_OUT_OF_MEMORY;
    fake_driver.heap_bytes = bytes;
    return in_context();
}

gpu_result cuStreamCreate(gpu_stream_handle *out, unsigned flags) {
    return in_context() + count(&fake_driver.live_streams, 1);
}
gpu_result cuStreamDestroy_v2(gpu_stream_handle stream) {
    return in_context() + count(&fake_driver.live_streams, -1);
}
gpu_result cuStreamSynchronize(gpu_stream_handle stream) {
    return in_context() + fake_driver.wait_result;
}
gpu_result cuStreamQuery(gpu_stream_handle stream) {
    return in_context() + fake_driver.query_result;
}
gpu_result cuStreamWaitEvent(gpu_stream_handle stream, gpu_event_handle event, unsigned flags) {
    return in_context();
}
gpu_result cuLaunchHostFunc(gpu_stream_handle stream, void (*function)(void *), void *user) {
    if (!fake_driver.wait_result) function(user);
    return in_context();
}
gpu_result cuStreamAddCallback(gpu_stream_handle stream,
                               void (*function)(gpu_stream_handle, gpu_result, void *), void *user,
                               unsigned flags) {
    if (flags) return INVALID_VALUE;
    function(stream, fake_driver.wait_result, user);
    return in_context();
}
gpu_result cuStreamBeginCapture_v2(gpu_stream_handle stream, unsigned mode) { return in_context(); }
gpu_result cuGraphCreate(gpu_graph_handle *out, unsigned flags) {
    *out = (gpu_graph_handle)&fake_driver;
    return count(&fake_driver.live_graphs, 1);
}
gpu_result cuStreamEndCapture(gpu_stream_handle stream, gpu_graph_handle *out) {
    return cuGraphCreate(out, 0);
}
gpu_result cuGraphDestroy(gpu_graph_handle graph) { return count(&fake_driver.live_graphs, -1); }
gpu_result cuGraphAddChildGraphNode(gpu_node_handle *out, gpu_graph_handle graph,
                                    const gpu_node_handle *after, size_t edges,
                                    gpu_graph_handle child) {
    return count(&fake_driver.graph_nodes, 1) + count(&fake_driver.graph_edges, (int)edges);
}
gpu_result cuGraphAddKernelNode_v2(gpu_node_handle *out, gpu_graph_handle graph,
                                   const gpu_node_handle *after, size_t edges,
                                   const gpu_kernel_node *node) {
    return in_context() + cuGraphAddChildGraphNode(out, graph, after, edges, NULL);
}
gpu_result cuGraphInstantiateWithFlags(gpu_replay_handle *out, gpu_graph_handle graph,
                                       unsigned long long flags) {
    return in_context() + cuGraphCreate((gpu_graph_handle *)out, 0);
}
gpu_result cuGraphExecKernelNodeSetParams_v2(gpu_replay_handle replay, gpu_node_handle which,
                                             const gpu_kernel_node *node) {
    return fake_driver.update_result + in_context();
}
gpu_result cuGraphLaunch(gpu_replay_handle replay, gpu_stream_handle stream) {
    return in_context() + count(&fake_driver.graph_launches, 1);
}
gpu_result cuGraphExecDestroy(gpu_replay_handle replay) { return cuGraphDestroy(NULL); }
gpu_result cuEventCreate(gpu_event_handle *out, unsigned flags) {
    return in_context() + count(&fake_driver.live_events, 1);
}
gpu_result cuEventDestroy_v2(gpu_event_handle event) {
    return in_context() + count(&fake_driver.live_events, -1);
}
gpu_result cuEventRecord(gpu_event_handle event, gpu_stream_handle stream) { return in_context(); }
gpu_result cuEventSynchronize(gpu_event_handle event) { return in_context(); }
gpu_result cuEventQuery(gpu_event_handle event) { return in_context() + fake_driver.query_result; }
gpu_result cuEventElapsedTime(float *out, gpu_event_handle start, gpu_event_handle end) {
    return INVALID_VALUE;
}

gpu_result cuMemHostAlloc(void **out, size_t bytes, unsigned flags) {
    if ((fake_driver.refused_bytes && bytes >= fake_driver.refused_bytes) ||
        posix_memalign(out, 256, bytes))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return in_context() + count(&fake_driver.live_blocks, 1);
}
gpu_result cuMemAlloc_v2(gpu_address *out, size_t bytes) {
    void *block = NULL;
    gpu_result result = cuMemHostAlloc(&block, bytes, 0);
    *out = (uintptr_t)block;
    return result;
}
gpu_result cuMemAllocManaged(gpu_address *out, size_t bytes, unsigned flags) {
    return cuMemAlloc_v2(out, bytes);
}
gpu_result cuMemFreeHost(void *block) {
    free(block);
    return in_context() + count(&fake_driver.live_blocks, -1);
}
gpu_result cuMemFree_v2(gpu_address block) { return cuMemFreeHost((void *)block); }
gpu_result cuMemHostRegister_v2(void *start, size_t bytes, unsigned flags) {
    return in_context() + count(&fake_driver.registered_ranges, 1);
}
gpu_result cuMemHostUnregister(void *start) {
    return in_context() + count(&fake_driver.registered_ranges, -1);
}
gpu_result cuPointerGetAttribute(void *out, unsigned which, gpu_address address) {
    return INVALID_VALUE;
}
gpu_result cuMemcpyAsync(gpu_address to, gpu_address from, size_t bytes, gpu_stream_handle stream) {
    memcpy((void *)to, (void *)from, bytes);
    return in_context();
}
gpu_result cuMemsetD8Async(gpu_address to, unsigned char byte, size_t bytes,
                           gpu_stream_handle stream) {
    memset((void *)to, byte, bytes);
    return in_context();
}
gpu_result cuMemsetD32Async(gpu_address to, unsigned word, size_t words, gpu_stream_handle stream) {
    if (to % sizeof word) return INVALID_VALUE;
    for (size_t i = 0; i < words; i++) ((unsigned *)to)[i] = word;
    return in_context();
}
gpu_result cuMemcpy2DAsync_v2(const gpu_rows_copy *copy, gpu_stream_handle stream) {
    const gpu_rows *rows = (const gpu_rows *)copy;
    if (rows->to.pitch > 1 << 12 || rows->from.pitch > 1 << 12) return INVALID_VALUE;
    for (size_t i = 0; i < rows->count; i++)
        cuMemcpyAsync(rows->to.address + i * rows->to.pitch,
                      rows->from.address + i * rows->from.pitch, rows->width, stream);
    return in_context();
}
gpu_result cuMemsetD2D8Async(gpu_address to, size_t pitch, unsigned char byte, size_t width,
                             size_t rows, gpu_stream_handle stream) {
    for (size_t i = 0; i < rows; i++) memset((void *)(to + i * pitch), byte, width);
    return in_context();
}

gpu_result cuArray3DCreate_v2(gpu_array_handle *out,
                              const struct CUDA_ARRAY3D_DESCRIPTOR_st *shape) {
    *out = (gpu_array_handle)&fake_driver;
    return in_context() + count(&fake_driver.live_rasters, 1);
}
gpu_result cuArrayDestroy(gpu_array_handle array) {
    return in_context() + count(&fake_driver.live_rasters, -1);
}
gpu_result cuMipmappedArrayCreate(gpu_mipmap_handle *out,
                                  const struct CUDA_ARRAY3D_DESCRIPTOR_st *shape, unsigned levels) {
    return cuArray3DCreate_v2((gpu_array_handle *)out, shape);
}
gpu_result cuMipmappedArrayGetLevel(gpu_array_handle *out, gpu_mipmap_handle mipmap,
                                    unsigned level) {
    *out = (gpu_array_handle)mipmap;
    return in_context();
}
gpu_result cuMipmappedArrayDestroy(gpu_mipmap_handle mipmap) { return cuArrayDestroy(NULL); }
gpu_result cuMemcpy3DAsync_v2(const struct CUDA_MEMCPY3D_st *copy, gpu_stream_handle stream) {
    const gpu_box *box = (const gpu_box *)copy;
    return !box->from.array == !box->to.array ? INVALID_VALUE : in_context();
}
gpu_result cuSurfObjectCreate(unsigned long long *out, const struct CUDA_RESOURCE_DESC_st *of) {
    static _Atomic unsigned long long last;
    *out = ++last;
    return in_context() + count(&fake_driver.live_rasters, 1);
}
gpu_result cuSurfObjectDestroy(unsigned long long surface) { return cuArrayDestroy(NULL); }
gpu_result cuTexObjectCreate(unsigned long long *out, const struct CUDA_RESOURCE_DESC_st *of,
                             const struct CUDA_TEXTURE_DESC_st *how,
                             const struct CUDA_RESOURCE_VIEW_DESC_st *view) {
    return cuSurfObjectCreate(out, of);
}
gpu_result cuTexObjectDestroy(unsigned long long texture) { return cuArrayDestroy(NULL); }

gpu_result cuModuleLoadData(gpu_module_handle *out, const void *image) {
    if (fake_driver.loads_to_refuse) return count(&fake_driver.loads_to_refuse, -1) + INVALID_IMAGE;
    return in_context() + count(&fake_driver.live_modules, 1);
}
gpu_result cuModuleUnload(gpu_module_handle module) {
    return in_context() + count(&fake_driver.live_modules, -1);
}
gpu_result cuModuleGetFunction(gpu_function_handle *out, gpu_module_handle module,
                               const char *symbol) {
    return in_context();
}
gpu_result cuModuleGetGlobal_v2(gpu_address *out, size_t *size, gpu_module_handle module,
                                const char *symbol) {
    static char variable[1024];
    *out = (uintptr_t)variable;
    return in_context();
}
gpu_result cuFuncGetAttribute(int *out, unsigned which, gpu_function_handle function) {
    return in_context() + give(out, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}
gpu_result cuFuncSetAttribute(gpu_function_handle function, unsigned which, int value) {
    return in_context();
}
gpu_result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *out, gpu_function_handle function,
                                                       int threads, size_t shared) {
    int resident = fake_driver.resident_threads[(threads < 256) + (threads < 128)];
    return in_context() + give(out, (resident ? resident : 2048) / (threads > 64 ? threads : 64));
}

gpu_result cuLaunchKernel(gpu_function_handle function, unsigned gx, unsigned gy, unsigned gz,
                          unsigned bx, unsigned by, unsigned bz, unsigned shared,
                          gpu_stream_handle stream, void **params, void **extra) {
    if (gx > INT32_MAX || gy > 65535 || gz > 65535 || bx * by * bz > 1024 || bz > FAKE_MAX_BLOCK_Z)
        return INVALID_VALUE;
    fake_driver.launches_without_context += !fake_driver.current_contexts;
    if (fake_driver.launch_needs_context && !fake_driver.current_contexts) return INVALID_CONTEXT;
    fake_driver.launches++;
    memcpy(fake_driver.block, (unsigned[]){bx, by, bz}, sizeof fake_driver.block);
    fake_driver.threads += (uint64_t)gx * gy * gz * bx * by * bz;
    return 0;
}

gpu_result cuLaunchCooperativeKernel(gpu_function_handle function, unsigned gx, unsigned gy,
                                     unsigned gz, unsigned bx, unsigned by, unsigned bz,
                                     unsigned shared, gpu_stream_handle stream, void **params) {
    fake_driver.cooperative_launches++;
    return in_context() +
           cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, params, NULL);
}

gpu_result cuLaunchKernelEx(const gpu_launch_call *call, gpu_function_handle function,
                            void **params, void **extra) {
    const unsigned *grid = call->grid, *block = call->block;
    fake_driver.early_launches +=
        call->attribute_count == 1 && call->attributes->id == GPU_MAY_START_EARLY;
    return cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                          call->shared_bytes, call->stream, params, extra);
}
/* NOLINTEND(performance-no-int-to-ptr,readability-non-const-parameter) */
