/* Making queues, finding them, and waiting for them. */
#include "base/error.h"
#include "runtime/queue/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_status join_context(kiln_queue *queue, const char *name) {
    kiln_context *context = queue->context;
    char numbered[32];
    queue->number = context->queues.made++;
    queue->waits_to_skip = kiln_memory_waits_to_skip(context->memory);
    snprintf(numbered, sizeof numbered, "queue %zu", queue->number);
    queue->name = strdup(name ? name : numbered);
    if (!queue->name) return kiln_out_of_memory();
    kiln_lock_take(&context->queues.lock);
    TAILQ_INSERT_TAIL(&context->queues.list, queue, link);
    kiln_lock_release(&context->queues.lock);
    return KILN_OK;
}

static void destroy(kiln_queue *queue) {
    kiln_context *context = queue->context;
    if (queue->name) {
        kiln_lock_take(&context->queues.lock);
        TAILQ_REMOVE(&context->queues.list, queue, link);
        kiln_lock_release(&context->queues.lock);
    }
    kiln_graph_release(queue->recording);
    if (queue->stream) kiln_stream_release(queue->stream);
    if (queue->scheduler) kiln_scheduler_destroy(queue->scheduler);
    kiln_context_release(context);
    kiln_history_free(&queue->history);
    free(queue->name);
    free(queue);
}

/* `handle` points to a stream of the application's to wrap, or is NULL. */
static kiln_status create(kiln_context *context, const kiln_queue_options *options,
                          void *const *handle, kiln_queue **out) {
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    kiln_queue *queue = malloc(sizeof *queue);
    if (!queue) return kiln_out_of_memory();
    *queue = (kiln_queue){.references = 1,
                          .context = context,
                          .history = KILN_NO_HISTORY,
                          .turn = KILN_LOCK(KILN_LOCK_QUEUE_TURN),
                          .recording_lock = KILN_RECURSIVE_LOCK(KILN_LOCK_RECORDING)};
    kiln_context_retain(context);
    status = options && options->out_of_order
                 ? kiln_scheduler_create(queue, &queue->scheduler)
                 : kiln_stream_acquire(context->memory, handle, &queue->stream);
    if (!status) status = join_context(queue, options ? options->name : NULL);
    if (status)
        destroy(queue);
    else
        *out = queue;
    return status;
}

kiln_status kiln_queue_create(kiln_context *context, const kiln_queue_options *options,
                              kiln_queue **out) {
    if (!context) return kiln_null(context);
    if (!out) return kiln_null(out);
    return create(context, options, NULL, out);
}

kiln_status kiln_queue_wrap(kiln_context *context, void *stream, const kiln_queue_options *options,
                            kiln_queue **out) {
    if (!context) return kiln_null(context);
    if (!out) return kiln_null(out);
    if (options && options->out_of_order)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: a stream runs in order", __func__);
    kiln_status status = kiln_context_check_native(context);
    return status ? status : create(context, options, &stream, out);
}

void kiln_queue_retain(kiln_queue *queue) {
    if (queue) queue->references++;
}

static kiln_status report(const kiln_queue *queue, kiln_status status) {
    if (!status) return KILN_OK;
    return kiln_fail(status, "%s (\"%s\" on %s)", kiln_last_error(), queue->name,
                     queue->context->device->selector);
}

static kiln_status inspect_guards(kiln_queue *queue) {
    return kiln_memory_inspect_guards(queue->context->memory, &queue->waits_to_skip);
}

static kiln_status drain(void *object) {
    kiln_queue *queue = object;
    kiln_status status =
        queue->stream ? kiln_stream_wait(queue->stream) : kiln_scheduler_wait(queue->scheduler);
    if (!status) status = inspect_guards(queue);
    if (!status) kiln_retired_collect(queue->context->memory, false);
    return report(queue, status);
}

void kiln_queue_release(kiln_queue *queue) {
    if (!queue || queue->context->refusal == KILN_REFUSAL_FORK || --queue->references) return;
    if (!queue->context->refusal && !queue->context->device->fault)
        kiln_warn_if_failing("a queue was released with an error that no wait had returned", drain,
                             queue);
    destroy(queue);
}

kiln_context *kiln_queue_context(const kiln_queue *queue) { return queue ? queue->context : NULL; }

const char *kiln_queue_name(const kiln_queue *queue) { return queue ? queue->name : ""; }

/* Finds the queue at `index`. If `name` is given, only queues of that name count. */
static kiln_queue *find_queue(kiln_context *context, const char *name, size_t index) {
    if (!context || context->refusal == KILN_REFUSAL_FORK) return NULL;
    kiln_queue *queue;
    kiln_lock_take(&context->queues.lock);
    TAILQ_FOREACH (queue, &context->queues.list, link) {
        if (name && strcmp(name, queue->name) != 0) continue;
        if (index)
            index--;
        else if (kiln_retain_if_alive(&queue->references))
            break;
    }
    kiln_lock_release(&context->queues.lock);
    return queue;
}

kiln_queue *kiln_context_queue_at(kiln_context *context, size_t index) {
    return find_queue(context, NULL, index);
}

kiln_queue *kiln_context_queue_named(kiln_context *context, const char *name) {
    return name ? find_queue(context, name, 0) : NULL;
}

kiln_status kiln_queue_wait(kiln_queue *queue) {
    if (!queue) return kiln_null(queue);
    kiln_status status = kiln_context_check(queue->context);
    if (!status && queue->recording) status = kiln_refuse_if_recording(queue, "a wait");
    return status ? status : drain(queue);
}

kiln_status kiln_queue_poll(kiln_queue *queue, bool *done) {
    if (!queue) return kiln_null(queue);
    if (!done) return kiln_null(done);
    kiln_status status = kiln_context_check(queue->context);
    if (!status && queue->recording) status = kiln_refuse_if_recording(queue, "a wait");
    if (status) return status;
    status = queue->stream ? kiln_stream_poll(queue->stream, done)
                           : kiln_scheduler_poll(queue->scheduler, done);
    if (!status && *done) status = inspect_guards(queue);
    return report(queue, status);
}

/* The reference to `previous` keeps our place in the list while other queues come and go. */
kiln_queue *kiln_queue_next(kiln_context *context, kiln_queue *previous) {
    kiln_lock_take(&context->queues.lock);
    kiln_queue *next = previous ? TAILQ_NEXT(previous, link) : TAILQ_FIRST(&context->queues.list);
    while (next && !kiln_retain_if_alive(&next->references)) next = TAILQ_NEXT(next, link);
    kiln_lock_release(&context->queues.lock);
    kiln_queue_release(previous);
    return next;
}

kiln_status kiln_context_wait(kiln_context *context) {
    if (!context) return kiln_null(context);
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    kiln_first_error first = {0};
    for (kiln_queue *queue = NULL; (queue = kiln_queue_next(context, queue));)
        kiln_keep_first_error(&first, drain(queue));
    return kiln_restore_first_error(&first);
}

static kiln_status submit_call(kiln_queue *queue, kiln_call call) {
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    return kiln_submit(queue, &(kiln_command){.type = KILN_COMMAND_CALL, .call = call});
}

kiln_status kiln_queue_call(kiln_queue *queue, kiln_host_function *function, void *user) {
    if (!queue) return kiln_null(queue);
    if (!function) return kiln_null(function);
    return submit_call(queue, (kiln_call){.plain = function, .user = user});
}

kiln_status kiln_queue_call_with_status(kiln_queue *queue, kiln_status_function *function,
                                        void *user) {
    if (!queue) return kiln_null(queue);
    if (!function) return kiln_null(function);
    return submit_call(queue, (kiln_call){.with_status = function, .user = user});
}
