/* How a command gets from a queue to the back end. */
#pragma once

#include "runtime/queue/queue.h"

struct kiln_event {
    kiln_context *context;
    void *native;
    kiln_holding holding;
};

/* command.c. Records the command if the queue is recording, and else runs it. The caller has
 * validated it, and called kiln_context_check. */
kiln_status kiln_submit(kiln_queue *queue, const kiln_command *command);
/* Runs it: on the queue's stream, or on one that the scheduler chooses. */
kiln_status kiln_command_run(kiln_queue *queue, const kiln_command *command);
/* Notes which allocations it uses, and hands it to the back end. */
kiln_status kiln_command_issue(kiln_queue *queue, kiln_stream *stream, const kiln_command *command);
/* Only hands it to the back end. */
kiln_status kiln_command_perform(const kiln_backend *backend, kiln_stream *stream,
                                 const kiln_command *command);

/* launch.c. The command borrows the arguments. */
void kiln_command_for_launch(const kiln_choice *choice, const void *arguments, kiln_command *out);

/* transfer.c. Checks the rows at one end of the command's transfer, and notes what memory they are.
 * `role` names them in the error. */
kiln_status kiln_transfer_check_end(kiln_context *context, const char *role, const void *pointer,
                                    size_t pitch, kiln_command *command);
/* Joins contiguous rows, and submits. */
kiln_status kiln_transfer_submit(kiln_queue *queue, kiln_command *command);

/* How much Kiln knows of the memory that a command touches. */
typedef enum kiln_sight {
    KILN_SEES_ALL,         /* it touches only the allocations that were visited */
    KILN_SEES_ALLOCATIONS, /* also memory that Kiln does not track, but no other allocation */
    KILN_SEES_SOME,   /* it may touch any allocation, but follows no pointer that lies in memory */
    KILN_SEES_LITTLE, /* it may touch any allocation, in any way */
} kiln_sight;

/* One pointer of a command. If it has two owners, the command uses one of them. */
typedef struct kiln_use {
    kiln_owners owners;
    bool writes;
} kiln_use;

/* uses.c. Visits the allocations that the command is known to use. It may visit one twice. */
typedef void kiln_use_visitor(void *state, const kiln_use *use);
kiln_sight kiln_command_uses(kiln_context *context, const kiln_command *command,
                             kiln_use_visitor *visit, void *state);

/* scheduler.c. An out-of-order queue. It spreads commands over streams, and makes one stream wait
 * for another only where their commands conflict over an allocation. */
typedef struct kiln_scheduler kiln_scheduler;
kiln_status kiln_scheduler_create(kiln_queue *queue, kiln_scheduler **out);
/* The queue's work must be done. */
void kiln_scheduler_destroy(kiln_scheduler *scheduler);
kiln_status kiln_scheduler_submit(kiln_scheduler *scheduler, const kiln_command *command);
kiln_status kiln_scheduler_wait(kiln_scheduler *scheduler);
kiln_status kiln_scheduler_poll(kiln_scheduler *scheduler, bool *done);

/* graph_record.c. These are for a queue that was seen to be recording; it may have stopped since.
 */
kiln_status kiln_record_command(kiln_queue *queue, const kiln_command *command);
kiln_status kiln_record_free(kiln_queue *queue, void *pointer);
/* The commands between these two calls count as one launch of the user's. If `begin` returns true,
 * it holds the recording's lock, and `end` must follow. `end` returns the launch's status. */
bool kiln_record_launch_begin(kiln_queue *queue);
kiln_status kiln_record_launch_end(kiln_queue *queue, const kiln_kernel *kernel,
                                   kiln_status status);
/* Fails, and names `what`, if the queue is recording. */
kiln_status kiln_refuse_if_recording(const kiln_queue *queue, const char *what);

/* native.c. As kiln_context_check, but also fails unless the device is a GPU. */
kiln_status kiln_context_check_native(const kiln_context *context);
