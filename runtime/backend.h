/* The one contract between the front and a back end.
 *
 * The front validates and a back end trusts it. A slot that fails sets the thread's error with
 * kiln_fail. Any slot may be called from any thread, also at once on one object. `context`,
 * `queue`, `event`, `module` and `function` are the back end's own objects.
 *
 * The front keeps things alive: it calls `free` and `module_unload` only when all work that was
 * queued before the user's release, on every queue, is done; `queue_destroy` only after a wait;
 * and `context_destroy` last. Queued work needs no references of its own. */
#pragma once

#include "jit/compiler.h"
#include "jit/request.h"
#include "jit/result.h"

#include <kiln/kiln.h>

enum { KILN_MAX_ARGUMENT_BYTES = 4096, KILN_MAX_ARGUMENT_ALIGNMENT = 128 };

typedef struct kiln_backend kiln_backend;

/* `discover` fills `info`, less its selector and backend, and `native`. The front does the rest. */
struct kiln_device {
    kiln_device_info info;
    void *native;
    const kiln_backend *backend;
    char selector[24];
};

/* What `function_find` gives. The front checks launches against the limits. */
typedef struct kiln_function {
    void *native;
    int64_t max_block_threads; /* 0: the device's limit */
    size_t static_shared_bytes;
} kiln_function;

/* The range is not empty. An index kernel gets `start` and `extent`, where neither start + extent
 * nor the product of the extents overflows. Any other gets `grid`, `block` and `shared_bytes`,
 * within the limits. */
typedef struct kiln_dispatch {
    void *function;
    const char *name; /* for messages; lives as long as the module */
    kiln_range range;
    /* In order, each at its natural alignment, in a buffer aligned for any of them. It is the
     * caller's, so copy it if the work runs later. */
    const void *arguments;
    size_t argument_bytes;
    const size_t *offsets; /* of the arguments; lives as long as the module */
} kiln_dispatch;

struct kiln_backend {
    const char *name;

    /* Called once. The array is the back end's and lasts. With no usable device it fails and says
     * why, and sets `*present` if the hardware seems to be there all the same. */
    kiln_status (*discover)(kiln_device **devices, size_t *count, bool *present);
    /* Called once, on the first build. It must not load the compiler. */
    kiln_status (*find_compiler)(kiln_compiler *out);
    /* The request's target for a name given to `kiln build`; NULL if it is not this back end's. */
    const char *(*resolve_target)(const char *name);

    /* `owner` is for kiln_context_build, and outlives the back end's context. */
    kiln_status (*context_create)(const kiln_device *device, kiln_context *owner, void **context);
    void (*context_destroy)(void *context);

    kiln_status (*queue_create)(void *context, void **queue);
    void (*queue_destroy)(void *queue);
    /* Both return, and forget, the first error of the finished work, and flush its printf output.
     * `queue_poll` does so only when it sets `*done`. */
    kiln_status (*queue_wait)(void *queue);
    kiln_status (*queue_poll)(void *queue, bool *done);

    /* An event may outlive its queue, and may be destroyed before it completes. Waiting for one
     * leaves kernels' errors to the queue. Only `timed` events reach `event_elapsed`, complete.
     * They are the user's; the others are the front's own, and waiting for one orders nothing that
     * the checker may rely on. */
    kiln_status (*event_record)(void *queue, bool timed, void **event);
    kiln_status (*event_wait)(void *event);
    kiln_status (*event_poll)(void *event, bool *done);
    kiln_status (*event_elapsed)(void *start, void *end, double *seconds);
    void (*event_destroy)(void *event);

    /* Sizes are never 0. Running out gives KILN_ERROR_MEMORY. */
    kiln_status (*alloc)(void *context, kiln_memory_kind kind, size_t bytes, void **pointer);
    void (*free)(void *context, kiln_memory_kind kind, void *pointer, size_t bytes);
    /* May be NULL. Hears of each kiln_free at once. A back end that has it gets every block at its
     * exact size, and none is ever reused without passing through `free`. */
    void (*freed)(void *context, void *pointer);
    /* In queue order. With `finish` the work is done on return; kernels' errors stay queued. */
    kiln_status (*copy)(void *queue, void *to, const void *from, size_t bytes, bool finish);
    kiln_status (*zero)(void *queue, void *to, size_t bytes, bool finish);

    /* `built` outlives the module. If a binary from the cache fails to load, the front compiles it
     * again, once. Each load has its own device variables. */
    kiln_status (*module_load)(void *context, const kiln_jit_result *built, void **module);
    void (*module_unload)(void *module);
    /* `kernel` and `variable` point into `built`. Called once per kernel; the module owns what it
     * gives. `copy` must accept the address. */
    kiln_status (*function_find)(void *module, const kiln_jit_kernel *kernel, kiln_function *out);
    kiln_status (*variable_find)(void *module, const kiln_jit_variable *variable, void **address);

    kiln_status (*launch)(void *queue, const kiln_dispatch *dispatch);
    /* For kiln_kernel_executor; the dispatch has no arguments. */
    kiln_status (*executor)(const kiln_dispatch *dispatch, kiln_executor *out);
};

extern const kiln_backend kiln_cpu_backend, kiln_check_backend, kiln_cuda_backend, kiln_hip_backend;

/* For a back end's specialised forms: builds through the context's cache and counts in its stats.
 * `rebuild` ignores a cached entry. Free the result with kiln_jit_result_free. */
kiln_status kiln_context_build(kiln_context *context, const kiln_jit_request *request, bool rebuild,
                               kiln_jit_result *out);
