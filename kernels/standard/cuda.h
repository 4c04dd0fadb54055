/* The driver API is for the host. Kernel files include it for its handles, and for what comes with
 * it. */
#pragma once

#include <cuda_runtime.h>

#define CUDA_VERSION CUDART_VERSION

typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef int CUdevice;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUarray_st *CUarray;

/* A kernel can carry a tensor map on any device, but only NVIDIA's GPUs can use one. */
typedef struct alignas(128) CUtensorMap_st {
    unsigned long long opaque[16];
} CUtensorMap;
