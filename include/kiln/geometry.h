/* How a GPU covers the range of a KILN_FOR kernel. Part of <kiln/kiln.h>. */
#ifndef KILN_GEOMETRY_H
#define KILN_GEOMETRY_H

#include <kiln/device.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { KILN_MAX_INDICES_PER_THREAD = 16 };

/* The grid follows from this and the range. No choice changes which indices run. */
typedef struct kiln_geometry {
    int64_t block[3]; /* threads; y and z count only where the range extends along them */
    /* 0 runs the kernel's general form, with one index a thread. Any other number takes a form that
     * is compiled for this kind of launch, or the general one where that cannot be had. */
    int indices_per_thread;
} kiln_geometry;

typedef struct kiln_geometry_query {
    const kiln_device_info *device;
    const char *kernel;
    int64_t extent[3];
    int64_t max_block_threads; /* this kernel's limit */
    int64_t resident_threads;  /* how many of its threads one multiprocessor holds */
} kiln_geometry_query;

/* Set one in kiln_context_options. It is called at each launch of an index kernel on a GPU, on the
 * launching thread, with Kiln's own choice in `geometry`, and may change that. A geometry past the
 * limits fails the launch. It must not call Kiln. */
typedef void kiln_geometry_function(const kiln_geometry_query *query, kiln_geometry *geometry,
                                    void *user);

#ifdef __cplusplus
}
#endif

#endif
