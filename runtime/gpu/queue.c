/* Queues, which are streams, and events. */
#include "base/error.h"
#include "runtime/gpu/gpu.h"
#include "runtime/raise.h"

#include <stdlib.h>

typedef struct gpu_event {
    gpu_context *context;
    gpu_event_handle handle;
} gpu_event;

kiln_status gpu_queue_create(void *parent, void **out) {
    gpu_context *context = parent;
    gpu_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return kiln_out_of_memory();
    kiln_status status =
        GPU_CALL_IN(context, stream_create, &queue->stream, context->api->code.non_blocking);
    if (status) {
        free(queue);
        return status;
    }
    queue->context = context;
    pthread_mutex_lock(&context->lock);
    queue->id = ++context->queues_made;
    queue->next = context->queues;
    context->queues = queue;
    pthread_mutex_unlock(&context->lock);
    *out = queue;
    return KILN_OK;
}

void gpu_queue_destroy(void *self) {
    gpu_queue *queue = self;
    gpu_context *context = queue->context;
    pthread_mutex_lock(&context->lock);
    for (gpu_queue **link = &context->queues; *link; link = &(*link)->next) {
        if (*link != queue) continue;
        *link = queue->next;
        break;
    }
    pthread_mutex_unlock(&context->lock);
    GPU_DISCARD_IN(context, stream_destroy, queue->stream);
    if (queue->report) GPU_DISCARD_IN(context, free_host, queue->report);
    free(queue);
}

kiln_status gpu_queue_report(gpu_queue *queue, __kiln_raise_report **out) {
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&queue->context->lock);
    if (!queue->report) {
        void *memory;
        status = gpu_alloc(queue->context, KILN_MEMORY_HOST, sizeof **out, &memory);
        if (!status) queue->report = memset(memory, 0, sizeof **out);
    }
    *out = queue->report;
    pthread_mutex_unlock(&queue->context->lock);
    return status;
}

static kiln_status take_report(gpu_queue *queue) {
    __kiln_raise_report *report = queue->report;
    if (!report || !__atomic_load_n(&report->is_written, __ATOMIC_ACQUIRE)) return KILN_OK;
    if (!__atomic_exchange_n(&report->is_written, 0, __ATOMIC_ACQ_REL)) return KILN_OK;
    char text[KILN_RAISE_TEXT_BYTES];
    report->message[sizeof report->message - 1] = '\0';
    kiln_raise_describe(report->message, &report->facts, text);
    kiln_set_error("kernel \"%.*s\" raised: %s", (int)sizeof report->kernel, report->kernel, text);
    __atomic_store_n(&report->is_claimed, 0, __ATOMIC_RELEASE);
    return KILN_ERROR_KERNEL;
}

kiln_status gpu_queue_wait(void *self) {
    gpu_queue *queue = self;
    kiln_status status = GPU_CALL_IN(queue->context, stream_wait, queue->stream);
    return status ? status : take_report(queue);
}

static kiln_status check_query(const gpu_api *api, const char *call, gpu_result result,
                               bool *done) {
    *done = result != api->code.not_ready;
    return *done ? gpu_check(api, call, result) : KILN_OK;
}

kiln_status gpu_queue_poll(void *self, bool *done) {
    gpu_queue *queue = self;
    const gpu_api *api = queue->context->api;
    kiln_status status =
        GPU_INSIDE(queue->context, check_query(api, api->names.stream_query,
                                               api->stream_query(queue->stream), done));
    /* Only a wait makes the driver print the kernels' output. */
    return status || !*done ? status : gpu_queue_wait(queue);
}

static kiln_status record(const gpu_queue *queue, bool timed, gpu_event_handle *out) {
    const gpu_api *api = queue->context->api;
    kiln_status status = GPU_CALL(api, event_create, out, timed ? 0 : api->code.untimed);
    if (status) return status;
    status = GPU_CALL(api, event_record, *out, queue->stream);
    if (status) api->event_destroy(*out);
    return status;
}

kiln_status gpu_queue_follow(gpu_queue *queue, uint64_t id) {
    gpu_context *context = queue->context;
    gpu_event_handle event;
    pthread_mutex_lock(&context->lock);
    const gpu_queue *leader = context->queues;
    while (leader && leader->id != id) leader = leader->next;
    kiln_status status = leader ? record(leader, false, &event) : KILN_OK;
    pthread_mutex_unlock(&context->lock);
    if (!leader || status) return status;
    status = GPU_CALL(context->api, stream_follow, queue->stream, event, 0);
    context->api->event_destroy(event);
    return status;
}

kiln_status gpu_event_record(void *on, bool timed, void **out) {
    gpu_queue *queue = on;
    gpu_event *event = malloc(sizeof *event);
    if (!event) return kiln_out_of_memory();
    event->context = queue->context;
    kiln_status status = GPU_INSIDE(queue->context, record(queue, timed, &event->handle));
    if (status) {
        free(event);
        return status;
    }
    *out = event;
    return KILN_OK;
}

kiln_status gpu_event_wait(void *self) {
    gpu_event *event = self;
    return GPU_CALL_IN(event->context, event_wait, event->handle);
}

kiln_status gpu_event_poll(void *self, bool *done) {
    gpu_event *event = self;
    const gpu_api *api = event->context->api;
    return GPU_INSIDE(event->context, check_query(api, api->names.event_query,
                                                  api->event_query(event->handle), done));
}

kiln_status gpu_event_elapsed(void *start, void *end, double *seconds) {
    gpu_event *first = start, *last = end;
    float milliseconds;
    kiln_status status =
        GPU_CALL_IN(first->context, event_elapsed, &milliseconds, first->handle, last->handle);
    if (!status) *seconds = 1e-3 * milliseconds;
    return status;
}

void gpu_event_destroy(void *self) {
    gpu_event *event = self;
    GPU_DISCARD_IN(event->context, event_destroy, event->handle);
    free(event);
}
