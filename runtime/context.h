/* Contexts and queues, as the rest of the front sees them. */
#pragma once

#include "jit/jit.h"
#include "runtime/backend.h"
#include "runtime/macro_kernel.h"
#include "runtime/memory.h"
#include "runtime/retire.h"
#include "runtime/source.h"

#include <pthread.h>

/* Lock order: `queue_lock`, then the lock of `retired`. No other two are held together. */
struct kiln_context {
    atomic_size_t references; /* the user's, and one per queue, event and program */
    kiln_device *device;
    const kiln_backend *backend;
    void *native;
    kiln_jit jit;
    kiln_recipe defaults; /* the options that every build starts from */
    kiln_geometry_function *geometry;
    void *geometry_user;

    pthread_mutex_t queue_lock;
    kiln_queue *queues;
    size_t queues_made;

    kiln_blocks_table blocks;
    kiln_retired_list retired;
    kiln_macro_table macro_kernels;
};

struct kiln_queue {
    atomic_size_t references;
    kiln_context *context;
    const kiln_backend *backend;
    void *native;
    char *name;
    kiln_queue *next;
};
