/* Contexts: a device, with its memory and its built kernels. Part of <kiln/kiln.h>. */
#ifndef KILN_CONTEXT_H
#define KILN_CONTEXT_H

#include <kiln/device.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_context kiln_context;

/* A header held in memory. A list of them ends with a NULL name. */
typedef struct kiln_header {
    const char *name, *text;
} kiln_header;

typedef struct kiln_context_options {
    /* "cpu", "gpu", "cuda", "cuda:1" or a kiln_device_info's selector. The default is KILN_DEVICE;
     * without that a GPU by node-local rank; without one the CPU. */
    const char *device;

    /* As in kiln_source, for every kernel of the context, single-source kernels included. */
    const char *const *defines, *const *include_dirs, *const *options;
    const kiln_header *headers;
    int warp_size;
    bool no_contraction;
} kiln_context_options;

typedef struct kiln_stats {
    uint64_t compiles;      /* builds that went to a compiler, failed ones included */
    uint64_t disk_hits;     /* builds that came from the cache */
    double compile_seconds; /* spent waiting for compilers */
    uint64_t live_blocks;   /* allocated and not yet freed */
    uint64_t live_bytes;
} kiln_stats;

KILN_API kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **out);
KILN_API void kiln_context_retain(kiln_context *context);

/* Memory that is still allocated is freed once the context's queues, events and programs are
 * released too. */
KILN_API void kiln_context_release(kiln_context *context);
KILN_API kiln_device *kiln_context_device(const kiln_context *context);
KILN_API kiln_stats kiln_context_stats(kiln_context *context);

#ifdef __cplusplus
}
#endif

#endif
