/* What NVIDIA's own headers need before them. The worker includes this from their first header. */
#pragma once

#include <stddef.h>
#include <type_traits>

/* Atomics work on any of the CPU's memory, so libcu++ need not test where it is. */
#define _LIBCUDACXX_ATOMIC_UNSAFE_AUTOMATIC_STORAGE

/* Otherwise they would include the headers of the smallest floats, which are slow or refused. */
#define CCCL_DISABLE_NVFP8_SUPPORT
#define CCCL_DISABLE_NVFP6_SUPPORT
#define CCCL_DISABLE_NVFP4_SUPPORT

/* NVRTC defines these. */
#define __NV_BUILTIN_INITIALIZER_LIST
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

enum cudaDeviceAttr : int;
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte
};

/* These are hints for a GPU's cache. */
enum cudaAccessProperty {
    cudaAccessPropertyNormal,
    cudaAccessPropertyStreaming,
    cudaAccessPropertyPersisting
};
inline void *__nv_associate_access_property(const void *pointer, unsigned long long) {
    return (void *)pointer;
}
