/* The driver calls that the GPU back end makes, under neutral names. CUDA's driver API and HIP's
 * module API have the same shapes, so a vendor supplies only symbols and constants. */
#pragma once

#include "base/symbols.h"

#include <stdbool.h>
#include <stddef.h>

typedef unsigned gpu_result;
typedef unsigned long long gpu_address;
typedef struct CUctx_st *gpu_context_handle;
typedef struct CUstream_st *gpu_stream_handle;
typedef struct CUevent_st *gpu_event_handle;
typedef struct CUmod_st *gpu_module_handle;
typedef struct CUfunc_st *gpu_function_handle;
typedef struct CUgraph_st *gpu_graph_handle;
typedef struct CUgraphExec_st *gpu_replay_handle;
typedef struct CUuuid_st gpu_uuid; /* 16 bytes */
typedef struct CUDA_MEMCPY2D_st gpu_rows_copy;
typedef struct CUlaunchConfig_st gpu_launch_config;
typedef struct CUgraphNode_st *gpu_node_handle;
typedef struct CUDA_KERNEL_NODE_PARAMS_v2_st gpu_kernel_node;

typedef struct CUarray_st *gpu_array_handle;
typedef struct CUmipmappedArray_st *gpu_mipmap_handle;
struct CUDA_ARRAY3D_DESCRIPTOR_st;
struct CUDA_RESOURCE_DESC_st;
struct CUDA_TEXTURE_DESC_st;
struct CUDA_RESOURCE_VIEW_DESC_st;
struct CUDA_MEMCPY3D_st;

/* A gpu_kernel_node, as CUDA lays it out. */
typedef struct gpu_kernel_call {
    gpu_function_handle function;
    unsigned grid[3], block[3], shared_bytes;
    void **params;
    void *unused[3];
} gpu_kernel_call;

/* A gpu_launch_config with one attribute, as CUDA lays it out. */
typedef struct gpu_attribute {
    _Alignas(8) unsigned id;
    unsigned padding;
    int value, unused[15];
} gpu_attribute;
typedef struct gpu_launch_call {
    unsigned grid[3], block[3], shared_bytes;
    gpu_stream_handle stream;
    const gpu_attribute *attributes;
    unsigned attribute_count;
} gpu_launch_call;
enum { GPU_MAY_START_EARLY = 6 }; /* an attribute's id: programmatic stream serialisation */

/* A gpu_rows_copy, which has this layout for both vendors. */
typedef struct gpu_rows {
    struct gpu_rows_end {
        size_t x, y;
        unsigned memory_type;
        void *host;
        gpu_address address;
        void *array;
        size_t pitch;
    } from, to;
    size_t width, count;
} gpu_rows;

#define GPU_FUNCTIONS(X)                                                                           \
    X(gpu_result, init, cuInit, (unsigned))                                                        \
    X(gpu_result, driver_version, cuDriverGetVersion, (int *))                                     \
    X(gpu_result, error_string, cuGetErrorString, (gpu_result, const char **))                     \
    X(gpu_result, device_count, cuDeviceGetCount, (int *))                                         \
    X(gpu_result, device_get, cuDeviceGet, (int *, int))                                           \
    X(gpu_result, device_name, cuDeviceGetName, (char *, int, int))                                \
    X(gpu_result, device_memory, cuDeviceTotalMem_v2, (size_t *, int))                             \
    X(gpu_result, device_attribute, cuDeviceGetAttribute, (int *, unsigned, int))                  \
    X(gpu_result, device_pci_address, cuDeviceGetPCIBusId, (char *, int, int))                     \
    X(gpu_result, device_uuid, cuDeviceGetUuid_v2, (gpu_uuid *, int))                              \
    X(gpu_result, memory_free, cuMemGetInfo_v2, (size_t *, size_t *))                              \
    X(gpu_result, profiler_stop, cuProfilerStop, (void))                                           \
    X(gpu_result, context_reset, cuDevicePrimaryCtxReset_v2, (int))                                \
    X(gpu_result, context_retain, cuDevicePrimaryCtxRetain, (gpu_context_handle *, int))           \
    X(gpu_result, context_release, cuDevicePrimaryCtxRelease_v2, (int))                            \
    X(gpu_result, context_push, cuCtxPushCurrent_v2, (gpu_context_handle))                         \
    X(gpu_result, context_pop, cuCtxPopCurrent_v2, (gpu_context_handle *))                         \
    X(gpu_result, stream_create, cuStreamCreate, (gpu_stream_handle *, unsigned))                  \
    X(gpu_result, stream_destroy, cuStreamDestroy_v2, (gpu_stream_handle))                         \
    X(gpu_result, stream_wait, cuStreamSynchronize, (gpu_stream_handle))                           \
    X(gpu_result, stream_query, cuStreamQuery, (gpu_stream_handle))                                \
    X(gpu_result, stream_follow, cuStreamWaitEvent,                                                \
      (gpu_stream_handle, gpu_event_handle, unsigned))                                             \
    X(gpu_result, stream_call, cuLaunchHostFunc, (gpu_stream_handle, void (*)(void *), void *))    \
    X(gpu_result, stream_call_with_result, cuStreamAddCallback,                                    \
      (gpu_stream_handle, void (*)(gpu_stream_handle, gpu_result, void *), void *, unsigned))      \
    X(gpu_result, capture_begin, cuStreamBeginCapture_v2, (gpu_stream_handle, unsigned))           \
    X(gpu_result, capture_end, cuStreamEndCapture, (gpu_stream_handle, gpu_graph_handle *))        \
    X(gpu_result, graph_create, cuGraphCreate, (gpu_graph_handle *, unsigned))                     \
    X(gpu_result, graph_add_kernel, cuGraphAddKernelNode_v2,                                       \
      (gpu_node_handle *, gpu_graph_handle, const gpu_node_handle *, size_t,                       \
       const gpu_kernel_node *))                                                                   \
    X(gpu_result, graph_add_graph, cuGraphAddChildGraphNode,                                       \
      (gpu_node_handle *, gpu_graph_handle, const gpu_node_handle *, size_t, gpu_graph_handle))    \
    X(gpu_result, graph_destroy, cuGraphDestroy, (gpu_graph_handle))                               \
    X(gpu_result, replay_create, cuGraphInstantiateWithFlags,                                      \
      (gpu_replay_handle *, gpu_graph_handle, unsigned long long))                                 \
    X(gpu_result, replay_set_kernel, cuGraphExecKernelNodeSetParams_v2,                            \
      (gpu_replay_handle, gpu_node_handle, const gpu_kernel_node *))                               \
    X(gpu_result, replay_launch, cuGraphLaunch, (gpu_replay_handle, gpu_stream_handle))            \
    X(gpu_result, replay_destroy, cuGraphExecDestroy, (gpu_replay_handle))                         \
    X(gpu_result, event_create, cuEventCreate, (gpu_event_handle *, unsigned))                     \
    X(gpu_result, event_destroy, cuEventDestroy_v2, (gpu_event_handle))                            \
    X(gpu_result, event_record, cuEventRecord, (gpu_event_handle, gpu_stream_handle))              \
    X(gpu_result, event_wait, cuEventSynchronize, (gpu_event_handle))                              \
    X(gpu_result, event_query, cuEventQuery, (gpu_event_handle))                                   \
    X(gpu_result, event_elapsed, cuEventElapsedTime,                                               \
      (float *, gpu_event_handle, gpu_event_handle))                                               \
    X(gpu_result, alloc_device, cuMemAlloc_v2, (gpu_address *, size_t))                            \
    X(gpu_result, alloc_managed, cuMemAllocManaged, (gpu_address *, size_t, unsigned))             \
    X(gpu_result, alloc_host, cuMemHostAlloc, (void **, size_t, unsigned))                         \
    X(gpu_result, free_device, cuMemFree_v2, (gpu_address))                                        \
    X(gpu_result, free_host, cuMemFreeHost, (void *))                                              \
    X(gpu_result, host_register, cuMemHostRegister_v2, (void *, size_t, unsigned))                 \
    X(gpu_result, host_unregister, cuMemHostUnregister, (void *))                                  \
    X(gpu_result, pointer_attribute, cuPointerGetAttribute, (void *, unsigned, gpu_address))       \
    X(gpu_result, copy, cuMemcpyAsync, (gpu_address, gpu_address, size_t, gpu_stream_handle))      \
    X(gpu_result, fill, cuMemsetD8Async, (gpu_address, unsigned char, size_t, gpu_stream_handle))  \
    X(gpu_result, fill_words, cuMemsetD32Async,                                                    \
      (gpu_address, unsigned, size_t, gpu_stream_handle))                                          \
    X(gpu_result, copy_rows, cuMemcpy2DAsync_v2, (const gpu_rows_copy *, gpu_stream_handle))       \
    X(gpu_result, fill_rows, cuMemsetD2D8Async,                                                    \
      (gpu_address, size_t, unsigned char, size_t, size_t, gpu_stream_handle))                     \
    X(gpu_result, module_load, cuModuleLoadData, (gpu_module_handle *, const void *))              \
    X(gpu_result, module_unload, cuModuleUnload, (gpu_module_handle))                              \
    X(gpu_result, module_function, cuModuleGetFunction,                                            \
      (gpu_function_handle *, gpu_module_handle, const char *))                                    \
    X(gpu_result, module_variable, cuModuleGetGlobal_v2,                                           \
      (gpu_address *, size_t *, gpu_module_handle, const char *))                                  \
    X(gpu_result, function_attribute, cuFuncGetAttribute, (int *, unsigned, gpu_function_handle))  \
    X(gpu_result, function_set, cuFuncSetAttribute, (gpu_function_handle, unsigned, int))          \
    X(gpu_result, occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor,                          \
      (int *, gpu_function_handle, int, size_t))                                                   \
    X(gpu_result, launch_together, cuLaunchCooperativeKernel,                                      \
      (gpu_function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
       gpu_stream_handle, void **))                                                                \
    X(gpu_result, launch, cuLaunchKernel,                                                          \
      (gpu_function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
       gpu_stream_handle, void **, void **))

/* The calls that Kiln makes only to NVIDIA's driver. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(gpu_result, limit_get, cuCtxGetLimit, (size_t *, unsigned))                                  \
    X(gpu_result, limit_set, cuCtxSetLimit, (unsigned, size_t))                                    \
    X(gpu_result, array_create, cuArray3DCreate_v2,                                                \
      (gpu_array_handle *, const struct CUDA_ARRAY3D_DESCRIPTOR_st *))                             \
    X(gpu_result, array_destroy, cuArrayDestroy, (gpu_array_handle))                               \
    X(gpu_result, mipmap_create, cuMipmappedArrayCreate,                                           \
      (gpu_mipmap_handle *, const struct CUDA_ARRAY3D_DESCRIPTOR_st *, unsigned))                  \
    X(gpu_result, mipmap_level, cuMipmappedArrayGetLevel,                                          \
      (gpu_array_handle *, gpu_mipmap_handle, unsigned))                                           \
    X(gpu_result, mipmap_destroy, cuMipmappedArrayDestroy, (gpu_mipmap_handle))                    \
    X(gpu_result, copy_box, cuMemcpy3DAsync_v2,                                                    \
      (const struct CUDA_MEMCPY3D_st *, gpu_stream_handle))                                        \
    X(gpu_result, texture_create, cuTexObjectCreate,                                               \
      (unsigned long long *, const struct CUDA_RESOURCE_DESC_st *,                                 \
       const struct CUDA_TEXTURE_DESC_st *, const struct CUDA_RESOURCE_VIEW_DESC_st *))            \
    X(gpu_result, texture_destroy, cuTexObjectDestroy, (unsigned long long))                       \
    X(gpu_result, surface_create, cuSurfObjectCreate,                                              \
      (unsigned long long *, const struct CUDA_RESOURCE_DESC_st *))                                \
    X(gpu_result, surface_destroy, cuSurfObjectDestroy, (unsigned long long))
enum { CUDA_HEAP_LIMIT = 2 };

/* X(our name, CUDA's name, CUDA's value). The y and z limits follow their x. */
#define GPU_CONSTANTS(X)                                                                           \
    X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                  \
    X(not_started, CUDA_ERROR_NOT_INITIALIZED, 3)                                                  \
    X(no_device, CUDA_ERROR_NO_DEVICE, 100)                                                        \
    X(not_ready, CUDA_ERROR_NOT_READY, 600)                                                        \
    X(illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                            \
    X(timed_out, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                   \
    X(bad_ecc, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                                  \
    X(failed_assert, CUDA_ERROR_ASSERT, 710)                                                       \
    X(first_trap, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                            \
    X(last_trap, CUDA_ERROR_LAUNCH_FAILED, 719)                                                    \
    X(max_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                   \
    X(max_block_x, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                         \
    X(max_grid_x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                           \
    X(warp_size, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                                \
    X(multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                               \
    X(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                     \
    X(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                     \
    X(max_shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)                       \
    X(constant_bytes, CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY, 9)                                \
    X(max_pitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11)                                                \
    X(block_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 12)                            \
    X(clock_khz, CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                                               \
    X(maps_host, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 19)                                      \
    X(concurrent_kernels, CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 31)                              \
    X(ecc, CU_DEVICE_ATTRIBUTE_ECC_ENABLED, 32)                                                    \
    X(memory_clock_khz, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)                                 \
    X(bus_bits, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)                                   \
    X(l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)                                             \
    X(unit_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39)                        \
    X(copy_engines, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, 40)                                    \
    X(unit_shared, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                   \
    X(unit_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 82)                    \
    X(function_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                \
    X(function_registers, CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                                           \
    X(function_private, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                     \
    X(function_static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                              \
    X(function_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                 \
    X(memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                            \
    X(device_address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                                      \
    X(is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                              \
    X(host_memory, CU_MEMORYTYPE_HOST, 1)                                                          \
    X(any_memory, CU_MEMORYTYPE_UNIFIED, 4)                                                        \
    X(relaxed_capture, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                          \
    X(register_portable, CU_MEMHOSTREGISTER_PORTABLE, 1)                                           \
    X(register_mapped, CU_MEMHOSTREGISTER_DEVICEMAP, 2)                                            \
    X(non_blocking, CU_STREAM_NON_BLOCKING, 1)                                                     \
    X(untimed, CU_EVENT_DISABLE_TIMING, 2)                                                         \
    X(attach_global, CU_MEM_ATTACH_GLOBAL, 1)                                                      \
    X(portable, CU_MEMHOSTALLOC_PORTABLE, 1)                                                       \
    X(mapped, CU_MEMHOSTALLOC_DEVICEMAP, 2)

#define GPU_CONSTANT_FIELD(field, name, value) unsigned field;
#define GPU_NAME_FIELD(result, field, symbol, parameters) const char *field;

typedef struct gpu_api {
    GPU_FUNCTIONS(KILN_SYMBOL_FIELD)
    CUDA_FUNCTIONS(KILN_SYMBOL_FIELD) /* NULL for other vendors */
    struct {
        GPU_FUNCTIONS(GPU_NAME_FIELD)
        CUDA_FUNCTIONS(GPU_NAME_FIELD)
    } names; /* the vendor's symbols, for messages */
    struct {
        GPU_CONSTANTS(GPU_CONSTANT_FIELD)
    } code;
    /* cuLaunchKernelEx; NULL for other vendors. */
    gpu_result (*launch_with)(const gpu_launch_config *, gpu_function_handle, void **, void **);
    bool has_contexts; /* a gpu_context_handle is the vendor's own */
    /* A copy from ordinary memory first waits for all the stream's work. */
    bool drains_before_pageable_copy;
    bool keeps_old_arguments; /* replay_set_kernel takes new device memory each time */
    /* The most threads of a grid along one axis; 0 if only its blocks are limited. */
    long long max_axis_threads;
    /* Writes the compiler's name for the device's architecture. */
    gpu_result (*name_target)(const struct gpu_api *api, int device, char *out, size_t size);
} gpu_api;
