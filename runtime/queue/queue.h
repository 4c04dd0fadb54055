/* Queues, and the one form in which all work reaches them. */
#pragma once

#include "runtime/raster/raster.h"
#include "runtime/variant/variant.h"

struct kiln_queue {
    atomic_size_t references;
    kiln_context *context;
    kiln_stream *stream;              /* an in-order queue has this, */
    struct kiln_scheduler *scheduler; /* and an out-of-order queue has this */
    char *name;
    size_t number;                   /* in its context */
    atomic_size_t waits_to_skip;     /* for kiln_memory_inspect_guards */
    _Atomic(kiln_graph *) recording; /* usually NULL */
    kiln_lock recording_lock;        /* guards that graph */
    kiln_lock turn;                  /* for binding/staging.c */
    kiln_history history;
    TAILQ_ENTRY(kiln_queue) link;
};

/* queue.c. Steps through a context's queues. Start with NULL and go on until NULL: each step
 * retains the next queue and releases `previous`. */
kiln_queue *kiln_queue_next(kiln_context *context, kiln_queue *previous);

/* All work that can be queued becomes a command, so that the allocator, the out-of-order queue,
 * graphs and the profile each handle work in one place. */
typedef struct kiln_command {
    enum {
        KILN_COMMAND_LAUNCH,
        KILN_COMMAND_TRANSFER,
        KILN_COMMAND_CALL,
        KILN_COMMAND_FOLLOW, /* later work waits for `event` */
        KILN_COMMAND_MARK,   /* records a user's event in `*marked` */
        KILN_COMMAND_REPLAY, /* with the graph's lock */
    } type;
    bool finish;       /* a transfer that is done on return */
    bool is_barrier;   /* a transfer that kernels depend on without naming its memory */
    kiln_array *array; /* of a transfer, if that is one of its ends */
    /* Of a launch, as in a kiln_choice. */
    const kiln_kernel *kernel, *build;
    const char *why_general;
    union {
        kiln_dispatch dispatch;
        kiln_transfer transfer;
        kiln_call call;
        void *event, **marked;
        kiln_graph *graph;
    };
} kiln_command;

/* launch.c. The error for a queue and a kernel of two contexts. */
kiln_status kiln_refuse_contexts(const kiln_queue *queue, const kiln_kernel *kernel);
/* A launch as the user sees it, once the arguments are packed. */
kiln_status kiln_launch_packed(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments);
/* Launches one kernel on the device. That is the whole launch, except for a reduction, which has
 * several passes. Call it after kiln_context_check. The options are those of
 * kiln_variant_choose. */
kiln_status kiln_launch_pass(kiln_queue *queue, const kiln_kernel *kernel, const kiln_range *range,
                             const kiln_arguments *arguments, unsigned options);

/* uses.c. For a pointer parameter. */
bool kiln_may_write_through(const kiln_jit_kernel *signature, size_t param);

/* transfer.c. Copies between a device variable and `other`, after kiln_context_check. Sets
 * `*is_done` if the copy is complete on return. */
kiln_status kiln_variable_copy(kiln_queue *queue, void *variable, void *other, size_t bytes,
                               bool is_write, bool *is_done);
/* As kiln_copy from device memory to memory that is not Kiln's, when both are already checked. */
kiln_status kiln_copy_out(kiln_queue *queue, void *to, const void *from, size_t bytes);
