/* Contexts: a device, with its memory and its built kernels. Part of <kiln/kiln.h>. */
#ifndef KILN_CONTEXT_H
#define KILN_CONTEXT_H

#include <kiln/device.h>
#include <kiln/geometry.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_context kiln_context;

/* A header held in memory. A list of them ends with a NULL name. */
typedef struct kiln_header {
    const char *name, *text;
} kiln_header;

/* A debug fill is 0 for none, KILN_FILL_DEFAULT, or KILN_FILL_BYTE(0x00) to KILN_FILL_BYTE(0xFF).
 */
#define KILN_FILL_DEFAULT 0x200
#define KILN_FILL_BYTE(byte) (0x100 | (unsigned char)(byte))

#define KILN_CACHE_NOTHING ((size_t)1)
#define KILN_CACHE_UNLIMITED SIZE_MAX

typedef struct kiln_allocator_options {
    /* A request is rounded up to a bin: 256 bytes, 512, 1,024 and so on. The smallest bin has
     * min_bin_bytes (default 2^8), and each is bin_growth (2) times the one before. A request of
     * more than max_bin_bytes (2^30) is neither rounded nor cached. */
    unsigned bin_growth;
    size_t min_bin_bytes, max_bin_bytes;

    /* Freed memory is cached for reuse, up to the lower of these two limits. The fraction (0.8) is
     * of the device's memory or of the host's. By default there is no byte limit for a GPU's
     * memory. For pinned memory it is 1/16 of the rank's share of the host's memory, and on the CPU
     * device it is that or 512 MiB, whichever is less. */
    size_t max_cached_bytes;
    double max_cached_fraction;

    int fill_on_allocation; /* 0xA5 */
    int fill_on_reuse;      /* 0x69; used instead for memory that comes from the cache */
    int fill_on_release;    /* 0x5A */
    int fill_on_caching;    /* 0x96; used instead for memory that goes to the cache */
} kiln_allocator_options;

typedef struct kiln_allocator_stats {
    uint64_t live_blocks, live_bytes; /* allocated and not yet freed, at their bins' sizes */
    uint64_t requested_bytes;         /* the sizes that were asked for those allocations */
    uint64_t cached_blocks, cached_bytes;
    uint64_t releasing_bytes; /* freed and not cached, but held until queued work is done */
    uint64_t peak_bytes;      /* the most that live_bytes has been */
    uint64_t hits, misses;    /* allocations served from the cache, and by the device */
} kiln_allocator_stats;

typedef struct kiln_context_options {
    /* A selector: "cpu", "gpu", "cuda", "cuda:1" or that of a kiln_device_info. The default is
     * KILN_DEVICE. If that is unset, it is a GPU chosen by the process's rank on its node, or else
     * the CPU. KILN_DEVICE=check overrides this field. */
    const char *device;

    /* These mean what they do in kiln_source, and apply to every kernel of the context,
     * single-source kernels included. */
    const char *const *defines, *const *include_dirs, *const *options;
    const kiln_header *headers;
    int warp_size;
    bool no_contraction;

    /* Replaces Kiln's choice of blocks for KILN_FOR kernels on a GPU. */
    kiln_geometry_function *geometry;
    void *geometry_user;

    /* Managed memory has a cache of its own, with the settings of pinned memory. */
    kiln_allocator_options device_memory, host_memory;

    /* The most that kernels may hold from their own malloc and new; by default 8 MiB. An NVIDIA GPU
     * has one such heap for the process, which can grow only until a kernel first uses it. */
    size_t heap_bytes;
} kiln_context_options;

typedef struct kiln_stats {
    uint64_t compiles;      /* builds that went to a compiler, failed ones included */
    uint64_t disk_hits;     /* builds that came from the cache */
    double compile_seconds; /* spent waiting for compilers */
    uint64_t live_blocks;   /* the number of allocations that are not yet freed */
    uint64_t live_bytes;    /* their sizes, as requested */
    kiln_allocator_stats device_memory, host_memory, shared_memory;
} kiln_stats;

KILN_API kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **out);
KILN_API void kiln_context_retain(kiln_context *context);

/* Memory that is still allocated is freed once the context's queues, events, graphs and programs
 * are released too. */
KILN_API void kiln_context_release(kiln_context *context);
KILN_API kiln_device *kiln_context_device(const kiln_context *context);
KILN_API kiln_stats kiln_context_stats(kiln_context *context);

/* Waits for every queue of the context, and returns the first error that one reported. */
KILN_API kiln_status kiln_context_wait(kiln_context *context);

/* Gives all cached memory back to the device, after waiting for the work that may still use it. */
KILN_API kiln_status kiln_context_trim(kiln_context *context);

/* Describes the device, the queues and the allocators, as lines of text. */
KILN_API void kiln_context_print(kiln_context *context, FILE *to);

#ifdef __cplusplus
}
#endif

#endif
