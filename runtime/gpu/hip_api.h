/* HIP's calls and constants, as ROCm 6 and 7 have them. */
#pragma once

#include "runtime/gpu/api.h"

/* X(field of gpu_api, symbol), for the calls that have the same signature as CUDA's. */
#define HIP_FUNCTIONS(X)                                                                           \
    X(init, hipInit)                                                                               \
    X(error_string, hipDrvGetErrorString)                                                          \
    X(device_count, hipGetDeviceCount)                                                             \
    X(device_get, hipDeviceGet)                                                                    \
    X(device_name, hipDeviceGetName)                                                               \
    X(device_memory, hipDeviceTotalMem)                                                            \
    X(device_attribute, hipDeviceGetAttribute)                                                     \
    X(device_pci_address, hipDeviceGetPCIBusId)                                                    \
    X(device_uuid, hipDeviceGetUuid)                                                               \
    X(memory_free, hipMemGetInfo)                                                                  \
    X(profiler_stop, hipProfilerStop)                                                              \
    X(stream_create, hipStreamCreateWithFlags)                                                     \
    X(stream_destroy, hipStreamDestroy)                                                            \
    X(stream_wait, hipStreamSynchronize)                                                           \
    X(stream_query, hipStreamQuery)                                                                \
    X(stream_follow, hipStreamWaitEvent)                                                           \
    X(stream_call, hipLaunchHostFunc)                                                              \
    X(stream_call_with_result, hipStreamAddCallback)                                               \
    X(capture_begin, hipStreamBeginCapture)                                                        \
    X(capture_end, hipStreamEndCapture)                                                            \
    X(graph_create, hipGraphCreate)                                                                \
    X(graph_add_graph, hipGraphAddChildGraphNode)                                                  \
    X(graph_destroy, hipGraphDestroy)                                                              \
    X(replay_create, hipGraphInstantiateWithFlags)                                                 \
    X(replay_launch, hipGraphLaunch)                                                               \
    X(replay_destroy, hipGraphExecDestroy)                                                         \
    X(event_create, hipEventCreateWithFlags)                                                       \
    X(event_destroy, hipEventDestroy)                                                              \
    X(event_record, hipEventRecord)                                                                \
    X(event_wait, hipEventSynchronize)                                                             \
    X(event_query, hipEventQuery)                                                                  \
    X(event_elapsed, hipEventElapsedTime)                                                          \
    X(alloc_device, hipMalloc)                                                                     \
    X(alloc_managed, hipMallocManaged)                                                             \
    X(alloc_host, hipHostMalloc)                                                                   \
    X(free_device, hipFree)                                                                        \
    X(free_host, hipHostFree)                                                                      \
    X(host_register, hipHostRegister)                                                              \
    X(host_unregister, hipHostUnregister)                                                          \
    X(fill, hipMemsetD8Async)                                                                      \
    X(fill_words, hipMemsetD32Async)                                                               \
    X(module_load, hipModuleLoadData)                                                              \
    X(module_unload, hipModuleUnload)                                                              \
    X(module_function, hipModuleGetFunction)                                                       \
    X(module_variable, hipModuleGetGlobal)                                                         \
    X(function_attribute, hipFuncGetAttribute)                                                     \
    X(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)                               \
    X(launch_together, hipModuleLaunchCooperativeKernel)                                           \
    X(launch, hipModuleLaunchKernel)

/* X(field of gpu_api, the symbol to name in errors), for the calls that need an adapter in
 * hip.c. */
#define HIP_ADAPTERS(X)                                                                            \
    X(driver_version, hipDriverGetVersion)                                                         \
    X(context_retain, hipSetDevice)                                                                \
    X(context_release, hipSetDevice)                                                               \
    X(context_push, hipSetDevice)                                                                  \
    X(context_pop, hipSetDevice)                                                                   \
    X(context_reset, hipDeviceReset)                                                               \
    X(graph_add_kernel, hipGraphAddKernelNode)                                                     \
    X(replay_set_kernel, hipGraphExecKernelNodeSetParams)                                          \
    X(pointer_attribute, hipPointerGetAttributes)                                                  \
    X(copy, hipMemcpyAsync)                                                                        \
    X(copy_rows, hipMemcpy2DAsync)                                                                 \
    X(fill_rows, hipMemset2DAsync)                                                                 \
    X(function_set, hipFuncSetAttribute)

/* hipDeviceProp_tR0600 */
typedef struct hip_properties {
    _Alignas(8) char before[1160];
    char architecture[256]; /* "gfx90a:sramecc+:xnack-" */
    char after[56];
} hip_properties;

/* hipPointerAttribute_t */
typedef struct hip_pointer_facts {
    unsigned type;
    int device;
    void *on_device, *on_host;
    int is_managed;
    unsigned flags;
} hip_pointer_facts;

/* hipKernelNodeParams */
typedef struct hip_kernel_call {
    unsigned block[3];
    void **extra;
    gpu_function_handle function;
    unsigned grid[3];
    void **params;
    unsigned shared_bytes;
} hip_kernel_call;

enum { HIP_INVALID_VALUE = 1, HIP_UNREGISTERED_MEMORY = 0, HIP_COPY_BY_ADDRESS = 4 };

/* What the adapters call. */
#define HIP_OWN_FUNCTIONS(X)                                                                       \
    X(gpu_result, version, hipDriverGetVersion, (int *))                                           \
    X(gpu_result, get_device, hipGetDevice, (int *))                                               \
    X(gpu_result, set_device, hipSetDevice, (int))                                                 \
    X(gpu_result, reset_device, hipDeviceReset, (void))                                            \
    X(gpu_result, properties, hipGetDevicePropertiesR0600, (hip_properties *, int))                \
    X(gpu_result, add_kernel, hipGraphAddKernelNode,                                               \
      (gpu_node_handle *, gpu_graph_handle, const gpu_node_handle *, size_t,                       \
       const hip_kernel_call *))                                                                   \
    X(gpu_result, set_kernel, hipGraphExecKernelNodeSetParams,                                     \
      (gpu_replay_handle, gpu_node_handle, const hip_kernel_call *))                               \
    X(gpu_result, describe, hipPointerGetAttributes, (hip_pointer_facts *, gpu_address))           \
    X(gpu_result, copy, hipMemcpyAsync,                                                            \
      (gpu_address, gpu_address, size_t, unsigned, gpu_stream_handle))                             \
    X(gpu_result, copy_rows, hipMemcpy2DAsync,                                                     \
      (gpu_address, size_t, gpu_address, size_t, size_t, size_t, unsigned, gpu_stream_handle))     \
    X(gpu_result, fill_rows, hipMemset2DAsync,                                                     \
      (gpu_address, size_t, int, size_t, size_t, gpu_stream_handle))

/* As GPU_CONSTANTS. */
#define HIP_CONSTANTS(X)                                                                           \
    X(out_of_memory, hipErrorOutOfMemory, 2)                                                       \
    X(not_started, hipErrorNotInitialized, 3)                                                      \
    X(no_device, hipErrorNoDevice, 100)                                                            \
    X(not_ready, hipErrorNotReady, 600)                                                            \
    X(illegal_address, hipErrorIllegalAddress, 700)                                                \
    X(timed_out, hipErrorLaunchTimeOut, 702)                                                       \
    X(bad_ecc, hipErrorECCNotCorrectable, 214)                                                     \
    X(failed_assert, hipErrorAssert, 710)                                                          \
    X(first_trap, hipErrorLaunchFailure, 719)                                                      \
    X(last_trap, hipErrorLaunchFailure, 719)                                                       \
    X(max_threads, hipDeviceAttributeMaxThreadsPerBlock, 56)                                       \
    X(max_block_x, hipDeviceAttributeMaxBlockDimX, 26)                                             \
    X(max_grid_x, hipDeviceAttributeMaxGridDimX, 29)                                               \
    X(warp_size, hipDeviceAttributeWarpSize, 87)                                                   \
    X(multiprocessors, hipDeviceAttributeMultiprocessorCount, 63)                                  \
    X(major, hipDeviceAttributeComputeCapabilityMajor, 23)                                         \
    X(minor, hipDeviceAttributeComputeCapabilityMinor, 61)                                         \
    X(max_shared, hipDeviceAttributeMaxSharedMemoryPerBlock, 74)                                   \
    X(constant_bytes, hipDeviceAttributeTotalConstantMemory, 83)                                   \
    X(max_pitch, hipDeviceAttributeMaxPitch, 58)                                                   \
    X(block_registers, hipDeviceAttributeMaxRegistersPerBlock, 71)                                 \
    X(clock_khz, hipDeviceAttributeClockRate, 5)                                                   \
    X(maps_host, hipDeviceAttributeCanMapHostMemory, 3)                                            \
    X(concurrent_kernels, hipDeviceAttributeConcurrentKernels, 8)                                  \
    X(ecc, hipDeviceAttributeEccEnabled, 0)                                                        \
    X(memory_clock_khz, hipDeviceAttributeMemoryClockRate, 60)                                     \
    X(bus_bits, hipDeviceAttributeMemoryBusWidth, 59)                                              \
    X(l2_bytes, hipDeviceAttributeL2CacheSize, 19)                                                 \
    X(unit_threads, hipDeviceAttributeMaxThreadsPerMultiProcessor, 57)                             \
    X(copy_engines, hipDeviceAttributeAsyncEngineCount, 2)                                         \
    X(unit_shared, hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 10002)                      \
    X(unit_registers, hipDeviceAttributeMaxRegistersPerMultiprocessor, 72)                         \
    X(function_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                               \
    X(function_registers, HIP_FUNC_ATTRIBUTE_NUM_REGS, 4)                                          \
    X(function_private, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)                                    \
    X(function_static_shared, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                             \
    X(function_dynamic_shared, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                \
    X(memory_type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                           \
    X(device_address, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                                     \
    X(is_managed, HIP_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                             \
    X(host_memory, hipMemoryTypeHost, 1)                                                           \
    X(any_memory, hipMemoryTypeUnified, 11)                                                        \
    X(relaxed_capture, hipStreamCaptureModeRelaxed, 2)                                             \
    X(register_portable, hipHostRegisterPortable, 1)                                               \
    X(register_mapped, hipHostRegisterMapped, 2)                                                   \
    X(non_blocking, hipStreamNonBlocking, 1)                                                       \
    X(untimed, hipEventDisableTiming, 2)                                                           \
    X(attach_global, hipMemAttachGlobal, 1)                                                        \
    X(portable, hipHostMallocPortable, 1)                                                          \
    X(mapped, hipHostMallocMapped, 2)
