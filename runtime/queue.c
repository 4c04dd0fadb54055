#include "base/error.h"
#include "runtime/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_status join_context(kiln_queue *queue, const char *name) {
    kiln_context *context = queue->context;
    char numbered[32];
    pthread_mutex_lock(&context->queue_lock);
    snprintf(numbered, sizeof numbered, "queue %zu", context->queues_made++);
    queue->name = strdup(name ? name : numbered);
    if (queue->name) {
        queue->next = context->queues;
        context->queues = queue;
    }
    pthread_mutex_unlock(&context->queue_lock);
    return queue->name ? KILN_OK : kiln_out_of_memory();
}

static void leave_context(kiln_queue *queue) {
    kiln_context *context = queue->context;
    pthread_mutex_lock(&context->queue_lock);
    kiln_queue **link = &context->queues;
    while (*link != queue) link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&context->queue_lock);
}

kiln_status kiln_queue_create(kiln_context *context, const kiln_queue_options *options,
                              kiln_queue **out) {
    if (!context) return kiln_null(context);
    if (!out) return kiln_null(out);
    kiln_queue *queue = malloc(sizeof *queue);
    if (!queue) return kiln_out_of_memory();
    *queue = (kiln_queue){.references = 1, .context = context, .backend = context->backend};
    kiln_status status = queue->backend->queue_create(context->native, &queue->native);
    if (!status) {
        status = join_context(queue, options ? options->name : NULL);
        if (status) queue->backend->queue_destroy(queue->native);
    }
    if (status) {
        free(queue);
        return status;
    }
    kiln_context_retain(context);
    *out = queue;
    return KILN_OK;
}

void kiln_queue_retain(kiln_queue *queue) {
    if (queue) queue->references++;
}

void kiln_queue_release(kiln_queue *queue) {
    if (!queue || --queue->references) return;
    /* Callers clean up before they print the last error, so this one must not replace it. */
    char *earlier = strdup(kiln_last_error());
    if (kiln_queue_wait(queue) && earlier && strcmp(earlier, kiln_last_error()) != 0) {
        kiln_warn("a queue was released with an error that no wait had returned: %s",
                  kiln_last_error());
        kiln_set_error("%s", earlier);
    }
    free(earlier);
    leave_context(queue);
    queue->backend->queue_destroy(queue->native);
    kiln_context_release(queue->context);
    free(queue->name);
    free(queue);
}

kiln_context *kiln_queue_context(const kiln_queue *queue) { return queue ? queue->context : NULL; }

const char *kiln_queue_name(const kiln_queue *queue) { return queue ? queue->name : ""; }

static kiln_status report(const kiln_queue *queue, kiln_status status) {
    if (!status) return KILN_OK;
    return kiln_fail(status, "%s (\"%s\" on %s)", kiln_last_error(), queue->name,
                     queue->context->device->selector);
}

kiln_status kiln_queue_wait(kiln_queue *queue) {
    if (!queue) return kiln_null(queue);
    kiln_status status = report(queue, queue->backend->queue_wait(queue->native));
    if (!status) kiln_retired_collect(queue->context, false);
    return status;
}

kiln_status kiln_queue_poll(kiln_queue *queue, bool *done) {
    if (!queue) return kiln_null(queue);
    if (!done) return kiln_null(done);
    return report(queue, queue->backend->queue_poll(queue->native, done));
}
