/* The parts of DLPack's ABI that Kiln uses. Debian's dlpack.h is from before its version 1.0. */
#pragma once

#include <stdint.h>

enum dl_device_type {
    DL_CPU = 1,
    DL_CUDA = 2,
    DL_CUDA_HOST = 3,
    DL_ROCM = 10,
    DL_ROCM_HOST = 11,
    DL_CUDA_MANAGED = 13,
};

enum dl_type_code { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_COMPLEX, DL_BOOL };

enum dl_flag { DL_READ_ONLY = 1, DL_IS_COPIED = 2 };

typedef struct dl_device {
    int32_t type, number;
} dl_device;

typedef struct dl_tensor {
    void *data;
    dl_device device;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; /* in items; NULL strides mean row-major */
    uint64_t byte_offset;
} dl_tensor;

#define DL_CAPSULE "dltensor"
typedef struct dl_managed {
    dl_tensor tensor;
    void *owner;
    void (*deleter)(struct dl_managed *);
} dl_managed;

#define DL_VERSIONED_CAPSULE "dltensor_versioned"
typedef struct dl_versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct dl_versioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

/* A type's __dlpack_c_exchange_api__, from version 1.3. It describes an array with no capsule. */
#define DL_EXCHANGE_CAPSULE "dlpack_exchange_api"
typedef struct dl_exchange {
    uint32_t major, minor;
    void *older;
    void (*unused[3])(void);
    int (*describe)(void *array, dl_tensor *out); /* may be NULL */
} dl_exchange;
