#include "base/error.h"
#include "runtime/context.h"

#include <stdlib.h>

struct kiln_event {
    kiln_context *context;
    void *native;
};

kiln_status kiln_event_record(kiln_queue *queue, kiln_event **out) {
    if (!queue) return kiln_null(queue);
    if (!out) return kiln_null(out);
    kiln_event *event = malloc(sizeof *event);
    if (!event) return kiln_out_of_memory();
    kiln_status status = queue->backend->event_record(queue->native, true, &event->native);
    if (status) {
        free(event);
        return status;
    }
    event->context = queue->context;
    kiln_context_retain(event->context);
    *out = event;
    return KILN_OK;
}

kiln_status kiln_event_wait(kiln_event *event) {
    if (!event) return kiln_null(event);
    return event->context->backend->event_wait(event->native);
}

kiln_status kiln_event_poll(kiln_event *event, bool *done) {
    if (!event) return kiln_null(event);
    if (!done) return kiln_null(done);
    return event->context->backend->event_poll(event->native, done);
}

kiln_status kiln_event_elapsed(kiln_event *start, kiln_event *end, double *seconds) {
    if (!start) return kiln_null(start);
    if (!end) return kiln_null(end);
    if (!seconds) return kiln_null(seconds);
    if (start->context != end->context)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the events belong to two contexts", __func__);
    kiln_status status = kiln_event_wait(start);
    if (!status) status = kiln_event_wait(end);
    if (status) return status;
    return start->context->backend->event_elapsed(start->native, end->native, seconds);
}

void kiln_event_release(kiln_event *event) {
    if (!event) return;
    event->context->backend->event_destroy(event->native);
    kiln_context_release(event->context);
    free(event);
}
