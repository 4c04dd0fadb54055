#include "runtime/retire.h"

#include "runtime/context.h"

#include <stdlib.h>

static bool record_on_every_queue(kiln_context *context, kiln_retired *object) {
    size_t count = 0;
    for (kiln_queue *queue = context->queues; queue; queue = queue->next) count++;
    object->event_count = 0;
    object->events = (void **)calloc(count + 1, sizeof *object->events);
    if (!object->events) return false;
    for (kiln_queue *queue = context->queues; queue; queue = queue->next) {
        if (context->backend->event_record(queue->native, false,
                                           &object->events[object->event_count]))
            return false;
        object->event_count++;
    }
    return true;
}

void kiln_retire(kiln_context *context, kiln_retired *object) {
    kiln_retired_list *list = &context->retired;
    pthread_mutex_lock(&context->queue_lock);
    bool is_recorded = record_on_every_queue(context, object);
    pthread_mutex_lock(&list->lock);
    if (is_recorded) {
        object->next = NULL;
        if (list->first) list->last->next = object;
        if (!list->first) list->first = object;
        list->last = object;
        list->bytes += object->bytes;
    } else {
        object->next = list->until_the_end;
        list->until_the_end = object;
    }
    pthread_mutex_unlock(&list->lock);
    pthread_mutex_unlock(&context->queue_lock);
}

/* An event that fails belongs to a device that no longer runs anything. */
static bool is_done(const kiln_backend *backend, const kiln_retired *object) {
    bool done = true;
    for (size_t i = 0; done && i < object->event_count; i++)
        if (backend->event_poll(object->events[i], &done)) done = true;
    return done;
}

static kiln_retired *take_oldest(kiln_context *context, bool even_if_busy) {
    kiln_retired_list *list = &context->retired;
    if (!list->first) return NULL;
    pthread_mutex_lock(&list->lock);
    kiln_retired *object = list->first;
    if (object && !even_if_busy && !is_done(context->backend, object)) object = NULL;
    if (object) {
        list->first = object->next;
        list->bytes -= object->bytes;
    }
    pthread_mutex_unlock(&list->lock);
    return object;
}

static void destroy(kiln_context *context, kiln_retired *object, bool wait) {
    for (size_t i = 0; i < object->event_count; i++) {
        if (wait) context->backend->event_wait(object->events[i]);
        context->backend->event_destroy(object->events[i]);
    }
    free((void *)object->events);
    object->destroy(context, object);
}

void kiln_retired_collect(kiln_context *context, bool wait) {
    for (kiln_retired *object; (object = take_oldest(context, wait));)
        destroy(context, object, wait);
}

void kiln_retired_destroy_all(kiln_context *context) {
    for (kiln_retired *object; (object = take_oldest(context, true));)
        destroy(context, object, false);
    for (kiln_retired *object = context->retired.until_the_end, *next; object; object = next) {
        next = object->next;
        destroy(context, object, false);
    }
}
