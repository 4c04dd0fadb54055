/* The structs and constants of CUDA's arrays, textures and surfaces. */
#pragma once

#include "runtime/gpu/api.h"

typedef struct gpu_array_shape { /* CUDA_ARRAY3D_DESCRIPTOR */
    size_t width, height, depth;
    unsigned format, channels, flags;
} gpu_array_shape;

typedef struct gpu_resource { /* CUDA_RESOURCE_DESC */
    unsigned type;
    const void *start; /* an array, a mipmap or an address */
    unsigned format, channels;
    size_t width; /* in bytes for linear memory, and otherwise in texels */
    size_t height, pitch;
    int unused[24];
} gpu_resource;

typedef struct gpu_sampling { /* CUDA_TEXTURE_DESC */
    unsigned address[3], filter, flags, anisotropy, level_filter;
    float level_bias, least_level, most_level, border[4];
    int unused[12];
} gpu_sampling;

typedef struct gpu_box { /* CUDA_MEMCPY3D */
    struct gpu_box_end {
        size_t x_bytes, y, z, level;
        unsigned memory_type;
        const void *host, *address, *array, *unused;
        size_t pitch, rows_per_slice;
    } from, to;
    size_t width_bytes, height, depth;
} gpu_box;

/* X(our name, CUDA's name, its value) */
#define GPU_RASTER_CONSTANTS(X)                                                                    \
    X(GPU_UINT8, CU_AD_FORMAT_UNSIGNED_INT8, 1)                                                    \
    X(GPU_UINT16, CU_AD_FORMAT_UNSIGNED_INT16, 2)                                                  \
    X(GPU_UINT32, CU_AD_FORMAT_UNSIGNED_INT32, 3)                                                  \
    X(GPU_INT8, CU_AD_FORMAT_SIGNED_INT8, 8)                                                       \
    X(GPU_INT16, CU_AD_FORMAT_SIGNED_INT16, 9)                                                     \
    X(GPU_INT32, CU_AD_FORMAT_SIGNED_INT32, 10)                                                    \
    X(GPU_HALF, CU_AD_FORMAT_HALF, 16)                                                             \
    X(GPU_FLOAT, CU_AD_FORMAT_FLOAT, 32)                                                           \
    X(GPU_LAYERED, CUDA_ARRAY3D_LAYERED, 1)                                                        \
    X(GPU_FOR_SURFACES, CUDA_ARRAY3D_SURFACE_LDST, 2)                                              \
    X(GPU_CUBEMAP, CUDA_ARRAY3D_CUBEMAP, 4)                                                        \
    X(GPU_OF_ARRAY, CU_RESOURCE_TYPE_ARRAY, 0)                                                     \
    X(GPU_OF_MIPMAP, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, 1)                                          \
    X(GPU_OF_LINE, CU_RESOURCE_TYPE_LINEAR, 2)                                                     \
    X(GPU_OF_ROWS, CU_RESOURCE_TYPE_PITCH2D, 3)                                                    \
    X(GPU_WRAP, CU_TR_ADDRESS_MODE_WRAP, 0)                                                        \
    X(GPU_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, 1)                                                      \
    X(GPU_MIRROR, CU_TR_ADDRESS_MODE_MIRROR, 2)                                                    \
    X(GPU_BORDER, CU_TR_ADDRESS_MODE_BORDER, 3)                                                    \
    X(GPU_POINT, CU_TR_FILTER_MODE_POINT, 0)                                                       \
    X(GPU_LINEAR, CU_TR_FILTER_MODE_LINEAR, 1)                                                     \
    X(GPU_READS_INTEGERS, CU_TRSF_READ_AS_INTEGER, 1)                                              \
    X(GPU_NORMALIZED, CU_TRSF_NORMALIZED_COORDINATES, 2)                                           \
    X(GPU_EXACT_LEVELS, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, 32)                                \
    X(GPU_ARRAY_MEMORY, CU_MEMORYTYPE_ARRAY, 3)

#define GPU_RASTER_CONSTANT(name, theirs, value) name = (value),
enum { GPU_RASTER_CONSTANTS(GPU_RASTER_CONSTANT) };
