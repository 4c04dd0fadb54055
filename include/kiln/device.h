/* Devices and back ends. Part of <kiln/kiln.h>. */
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#include <kiln/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_device kiln_device; /* borrowed: valid until the process ends */

typedef struct kiln_device_info {
    const char *selector; /* "cpu:0", "cuda:1" */
    const char *backend;  /* "cpu", "cuda" */
    const char *name;     /* "NVIDIA H100 80GB HBM3" */
    const char *target;   /* what kernels are compiled for: "sm_90" */
    bool is_gpu;
    int compute_units; /* multiprocessors, or CPU threads */
    int warp_size;
    uint64_t memory_bytes;
    size_t alignment;        /* of every allocation */
    size_t max_shared_bytes; /* per block, static and dynamic together */
    int64_t max_block_threads, max_block[3], max_grid[3];
} kiln_device_info;

/* The usable devices of all back ends, GPUs first. kiln_device_at gives NULL past the last. */
KILN_API size_t kiln_device_count(void);
KILN_API kiln_device *kiln_device_at(size_t index);
KILN_API const kiln_device_info *kiln_device_describe(const kiln_device *device);

/* The back ends' names; NULL past the last. */
KILN_API const char *kiln_backend_name(size_t index);

/* Succeeds if the back end has a device and a compiler. Otherwise the error says what is missing
 * and which paths were tried. */
KILN_API kiln_status kiln_backend_check(const char *name);

#ifdef __cplusplus
}
#endif

#endif
