/* All that can be queued takes one form, so that the allocator, the out-of-order queue and graphs
 * each look at work in one place. */
#pragma once

#include "runtime/backend.h"
#include "runtime/blocks.h"
#include "runtime/lane.h"

typedef struct kiln_command {
    enum {
        KILN_COMMAND_LAUNCH,
        KILN_COMMAND_TRANSFER,
        KILN_COMMAND_CALL,
        KILN_COMMAND_FOLLOW, /* later work waits for `event` */
        KILN_COMMAND_MARK,   /* records a user's event in `*marked` */
        KILN_COMMAND_REPLAY, /* with the graph's lock */
    } type;
    bool finish;     /* a transfer that is done on return */
    bool is_barrier; /* a transfer that kernels depend on without naming its memory */
    const kiln_kernel *kernel;
    union {
        kiln_dispatch dispatch;
        kiln_transfer transfer;
        struct kiln_call {
            kiln_host_function *function;
            void *user;
        } call;
        void *event, **marked;
        kiln_graph *graph;
    };
} kiln_command;

/* The caller has validated the command, and called kiln_context_check. */
kiln_status kiln_submit(kiln_queue *queue, const kiln_command *command);

/* Hands it to the back end, and notes the lane on the blocks that it uses. */
kiln_status kiln_command_issue(kiln_queue *queue, kiln_lane *lane, const kiln_command *command);

/* Only the first half of that. */
kiln_status kiln_command_perform(const kiln_backend *backend, kiln_lane *lane,
                                 const kiln_command *command);

typedef enum kiln_sight {
    KILN_SEES_ALL,    /* it touches only the blocks that were visited */
    KILN_SEES_BLOCKS, /* it touches no other block, but memory that Kiln does not track */
    KILN_SEES_SOME,   /* it is taken to touch any block, but a pointer in memory leads to none */
    KILN_SEES_LITTLE, /* it may touch any block */
} kiln_sight;

/* Visits the blocks that the command is known to use, some maybe twice. */
typedef void kiln_use_visitor(void *state, kiln_block *block, bool writes);
kiln_sight kiln_command_uses(kiln_context *context, const kiln_command *command,
                             kiln_use_visitor *visit, void *state);
