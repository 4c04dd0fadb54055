/* Queues and events. Part of <kiln/kiln.h>. */
#ifndef KILN_QUEUE_H
#define KILN_QUEUE_H

#include <kiln/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_queue kiln_queue;
typedef struct kiln_event kiln_event;

typedef struct kiln_queue_options {
    const char *name;  /* for messages */
    bool out_of_order; /* permits reordering; every queue currently runs in order */
} kiln_queue_options;

KILN_API kiln_status kiln_queue_create(kiln_context *context, const kiln_queue_options *options,
                                       kiln_queue **out);
KILN_API void kiln_queue_retain(kiln_queue *queue);

/* The last release waits for the queue's work. */
KILN_API void kiln_queue_release(kiln_queue *queue);
KILN_API kiln_context *kiln_queue_context(const kiln_queue *queue);
KILN_API const char *kiln_queue_name(const kiln_queue *queue);

/* Waits for the work queued so far and returns the first error that it reported. The queue stays
 * usable after kiln_raise or a failed assert. */
KILN_API kiln_status kiln_queue_wait(kiln_queue *queue);

/* Never blocks. Once the work is done it reports as kiln_queue_wait does. */
KILN_API kiln_status kiln_queue_poll(kiln_queue *queue, bool *done);

/* An event completes when the work queued before it is done. */
KILN_API kiln_status kiln_event_record(kiln_queue *queue, kiln_event **out);
KILN_API kiln_status kiln_event_wait(kiln_event *event);
KILN_API kiln_status kiln_event_poll(kiln_event *event, bool *done);

/* Waits for two events of one context and gives the device's time from `start` to `end`. */
KILN_API kiln_status kiln_event_elapsed(kiln_event *start, kiln_event *end, double *seconds);
KILN_API void kiln_event_release(kiln_event *event);

/* Checks a queue with small kernels: indices, barriers and shared memory, atomics, double
 * precision, copies and aligned allocations. A failure names the queue and the device, with the
 * expected and the actual value. */
KILN_API kiln_status kiln_queue_selftest(kiln_queue *queue);

#ifdef __cplusplus
}
#endif

#endif
