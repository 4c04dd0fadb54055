#include "runtime/command.h"

#include "base/error.h"
#include "runtime/activity.h"
#include "runtime/context.h"
#include "runtime/graph.h"
#include "runtime/scheduler.h"

#include <stdlib.h>

static void run_call(void *state) {
    struct kiln_call call = *(struct kiln_call *)state;
    free(state);
    kiln_host_call_starts();
    call.function(call.user);
    kiln_host_call_ends();
}

static kiln_status queue_call(const kiln_backend *backend, void *queue, struct kiln_call call) {
    struct kiln_call *copy = malloc(sizeof *copy);
    if (!copy) return kiln_out_of_memory();
    *copy = call;
    kiln_status status = backend->queue_call(queue, run_call, copy);
    if (status) free(copy);
    return status;
}

kiln_status kiln_command_perform(const kiln_backend *backend, kiln_lane *lane,
                                 const kiln_command *command) {
    void *queue = lane->native;
    switch (command->type) {
    case KILN_COMMAND_LAUNCH: return backend->launch(queue, &command->dispatch);
    case KILN_COMMAND_TRANSFER:
        return backend->transfer(queue, &command->transfer, command->finish);
    case KILN_COMMAND_CALL: return queue_call(backend, queue, command->call);
    case KILN_COMMAND_FOLLOW: return backend->queue_follow(queue, command->event);
    case KILN_COMMAND_REPLAY: return kiln_graph_perform(command->graph, lane);
    case KILN_COMMAND_MARK: break;
    }
    return backend->event_record(queue, true, command->marked);
}

typedef struct user {
    kiln_context *context;
    kiln_lane *lane;
    kiln_status status;
} user;

/* A block that one queue reused at once may still be in that queue's earlier work. */
static void note_user(void *state, kiln_block *block, bool writes) {
    (void)writes;
    user *by = state;
    if (by->status || block->users & by->lane->bit) return;
    by->status = kiln_lane_follow(by->context, by->lane, block->guard);
    if (!by->status) block->users |= by->lane->bit;
}

kiln_status kiln_command_issue(kiln_queue *queue, kiln_lane *lane, const kiln_command *command) {
    kiln_context *context = queue->context;
    /* With one lane there is nobody to tell apart. */
    user by = {context, lane, KILN_OK};
    bool is_alone = context->lanes.count == 1;
    kiln_sight sight =
        is_alone ? KILN_SEES_SOME : kiln_command_uses(context, command, note_user, &by);
    if (sight >= KILN_SEES_SOME || !lane->bit) kiln_raise_to(&lane->blind_at, context->allocations);
    if (sight == KILN_SEES_LITTLE && !by.status) by.status = kiln_lane_follow_reuses(context, lane);
    if (by.status) return by.status;
    KILN_REPORT(KILN_COMMAND_BEGINS, .context = context, .queue = queue, .lane = lane,
                .command = command);
    kiln_status status = kiln_command_perform(context->backend, lane, command);
    KILN_REPORT(KILN_COMMAND_QUEUED, .context = context, .queue = queue, .lane = lane,
                .command = command, .status = status);
    kiln_lane_note_work(lane);
    return status;
}

kiln_status kiln_submit(kiln_queue *queue, const kiln_command *command) {
    if (queue->recording) return kiln_record_command(queue, command);
    return queue->lane ? kiln_command_issue(queue, queue->lane, command)
                       : kiln_scheduler_submit(queue->scheduler, command);
}
