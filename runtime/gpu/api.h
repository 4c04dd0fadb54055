/* The driver calls that the GPU back end makes, under neutral names. CUDA's driver API and HIP's
 * module API have the same shapes, so a vendor supplies only symbols and constants. */
#pragma once

#include "base/symbols.h"

#include <stddef.h>

typedef unsigned gpu_result;
typedef unsigned long long gpu_address;
typedef struct CUctx_st *gpu_context_handle;
typedef struct CUstream_st *gpu_stream;
typedef struct CUevent_st *gpu_event_handle;
typedef struct CUmod_st *gpu_module_handle;
typedef struct CUfunc_st *gpu_function_handle;

#define GPU_FUNCTIONS(X)                                                                           \
    X(gpu_result, init, cuInit, (unsigned))                                                        \
    X(gpu_result, driver_version, cuDriverGetVersion, (int *))                                     \
    X(gpu_result, error_string, cuGetErrorString, (gpu_result, const char **))                     \
    X(gpu_result, device_count, cuDeviceGetCount, (int *))                                         \
    X(gpu_result, device_get, cuDeviceGet, (int *, int))                                           \
    X(gpu_result, device_name, cuDeviceGetName, (char *, int, int))                                \
    X(gpu_result, device_memory, cuDeviceTotalMem_v2, (size_t *, int))                             \
    X(gpu_result, device_attribute, cuDeviceGetAttribute, (int *, unsigned, int))                  \
    X(gpu_result, context_retain, cuDevicePrimaryCtxRetain, (gpu_context_handle *, int))           \
    X(gpu_result, context_release, cuDevicePrimaryCtxRelease_v2, (int))                            \
    X(gpu_result, context_push, cuCtxPushCurrent_v2, (gpu_context_handle))                         \
    X(gpu_result, context_pop, cuCtxPopCurrent_v2, (gpu_context_handle *))                         \
    X(gpu_result, stream_create, cuStreamCreate, (gpu_stream *, unsigned))                         \
    X(gpu_result, stream_destroy, cuStreamDestroy_v2, (gpu_stream))                                \
    X(gpu_result, stream_wait, cuStreamSynchronize, (gpu_stream))                                  \
    X(gpu_result, stream_query, cuStreamQuery, (gpu_stream))                                       \
    X(gpu_result, stream_follow, cuStreamWaitEvent, (gpu_stream, gpu_event_handle, unsigned))      \
    X(gpu_result, event_create, cuEventCreate, (gpu_event_handle *, unsigned))                     \
    X(gpu_result, event_destroy, cuEventDestroy_v2, (gpu_event_handle))                            \
    X(gpu_result, event_record, cuEventRecord, (gpu_event_handle, gpu_stream))                     \
    X(gpu_result, event_wait, cuEventSynchronize, (gpu_event_handle))                              \
    X(gpu_result, event_query, cuEventQuery, (gpu_event_handle))                                   \
    X(gpu_result, event_elapsed, cuEventElapsedTime,                                               \
      (float *, gpu_event_handle, gpu_event_handle))                                               \
    X(gpu_result, alloc_device, cuMemAlloc_v2, (gpu_address *, size_t))                            \
    X(gpu_result, alloc_managed, cuMemAllocManaged, (gpu_address *, size_t, unsigned))             \
    X(gpu_result, alloc_host, cuMemHostAlloc, (void **, size_t, unsigned))                         \
    X(gpu_result, free_device, cuMemFree_v2, (gpu_address))                                        \
    X(gpu_result, free_host, cuMemFreeHost, (void *))                                              \
    X(gpu_result, pointer_attribute, cuPointerGetAttribute, (void *, unsigned, gpu_address))       \
    X(gpu_result, copy, cuMemcpyAsync, (gpu_address, gpu_address, size_t, gpu_stream))             \
    X(gpu_result, fill, cuMemsetD8Async, (gpu_address, unsigned char, size_t, gpu_stream))         \
    X(gpu_result, module_load, cuModuleLoadData, (gpu_module_handle *, const void *))              \
    X(gpu_result, module_unload, cuModuleUnload, (gpu_module_handle))                              \
    X(gpu_result, module_function, cuModuleGetFunction,                                            \
      (gpu_function_handle *, gpu_module_handle, const char *))                                    \
    X(gpu_result, module_variable, cuModuleGetGlobal_v2,                                           \
      (gpu_address *, size_t *, gpu_module_handle, const char *))                                  \
    X(gpu_result, function_attribute, cuFuncGetAttribute, (int *, unsigned, gpu_function_handle))  \
    X(gpu_result, function_set, cuFuncSetAttribute, (gpu_function_handle, unsigned, int))          \
    X(gpu_result, launch, cuLaunchKernel,                                                          \
      (gpu_function_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
       gpu_stream, void **, void **))

/* X(our name, CUDA's name, CUDA's value). The y and z limits follow their x. */
#define GPU_CONSTANTS(X)                                                                           \
    X(out_of_memory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                  \
    X(no_device, CUDA_ERROR_NO_DEVICE, 100)                                                        \
    X(not_ready, CUDA_ERROR_NOT_READY, 600)                                                        \
    X(illegal_address, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                            \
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
    X(function_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                \
    X(function_static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                              \
    X(function_dynamic_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                 \
    X(memory_type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                            \
    X(non_blocking, CU_STREAM_NON_BLOCKING, 1)                                                     \
    X(untimed, CU_EVENT_DISABLE_TIMING, 2)                                                         \
    X(attach_global, CU_MEM_ATTACH_GLOBAL, 1)                                                      \
    X(portable, CU_MEMHOSTALLOC_PORTABLE, 1)                                                       \
    X(mapped, CU_MEMHOSTALLOC_DEVICEMAP, 2)

#define GPU_CONSTANT_FIELD(field, name, value) unsigned field;
#define GPU_NAME_FIELD(result, field, symbol, parameters) const char *field;

typedef struct gpu_api {
    GPU_FUNCTIONS(KILN_SYMBOL_FIELD)
    struct {
        GPU_FUNCTIONS(GPU_NAME_FIELD)
    } names; /* the vendor's symbols, for messages */
    struct {
        GPU_CONSTANTS(GPU_CONSTANT_FIELD)
    } code;
    /* Writes the compiler's name for the device's architecture. */
    gpu_result (*name_target)(const struct gpu_api *api, int device, char *out, size_t size);
} gpu_api;
