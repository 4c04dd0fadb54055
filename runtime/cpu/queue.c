#include "runtime/cpu/queue.h"

#include "base/clock.h"
#include "base/error.h"
#include "jit/llvm/abi.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A thread that gets this far ahead of its queue works on it, which bounds the queue's memory. */
enum { MAX_BACKLOG = 1024 };

typedef struct event {
    const kiln_cpu_queue *queue; /* only compared, as it may be gone */
    uint64_t ticket;             /* of the last task before it */
    _Atomic uint64_t reached;
    _Atomic int references;
    double time;
    struct event *next;
} event;

/* Lock order: `lock`, then `failure_lock` or the pool's. Tasks have tickets from 1 up. */
struct kiln_cpu_queue {
    pthread_mutex_t lock;
    kiln_task *head, *tail;
    event *first_event, *last_event;
    _Atomic uint64_t submitted, completed;

    pthread_mutex_t failure_lock;
    _Atomic kiln_status failure;
    _Atomic bool has_printed;
    char message[2048];
};

kiln_status kiln_cpu_queue_create(void *context, void **queue) {
    (void)context;
    kiln_cpu_queue *q = malloc(sizeof *q);
    if (!q) return kiln_out_of_memory();
    *q = (kiln_cpu_queue){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                          .failure_lock = PTHREAD_MUTEX_INITIALIZER};
    *queue = q;
    return KILN_OK;
}

void kiln_cpu_queue_destroy(void *queue) {
    kiln_cpu_queue *q = queue;
    /* The thread that finished the last task may not have let go yet. */
    pthread_mutex_lock(&q->lock);
    pthread_mutex_unlock(&q->lock);
    pthread_mutex_destroy(&q->lock);
    free(q);
}

kiln_task *kiln_task_create(size_t size) {
    size_t alignment = KILN_CPU_ALIGNMENT, start = (size + alignment - 1) / alignment * alignment;
    size_t shares = (kiln_pool_size() * sizeof(kiln_share) + alignment - 1) / alignment * alignment;
    kiln_task *task = aligned_alloc(alignment, start + shares);
    if (task) *task = (kiln_task){.job.shares = (kiln_share *)((char *)task + start)};
    return task;
}

void kiln_cpu_event_destroy(void *opaque) {
    event *e = opaque;
    if (!--e->references) free(e);
}

static void finish_task(kiln_job *job) {
    kiln_task *task = (kiln_task *)job;
    kiln_cpu_queue *q = task->queue;
    pthread_mutex_lock(&q->lock);
    for (event *e; (e = q->first_event) && e->ticket == job->ticket;) {
        q->first_event = e->next;
        e->time = kiln_seconds();
        e->reached = e->ticket;
        kiln_cpu_event_destroy(e);
    }
    q->completed = job->ticket;
    q->head = task->next;
    if (q->head) kiln_pool_post(&q->head->job);
    pthread_mutex_unlock(&q->lock);
    kiln_pool_notify();
    free(task);
}

/* Called with the lock, which it gives up. */
static kiln_status append(kiln_cpu_queue *q, kiln_task *task, bool wait) {
    kiln_status status = kiln_pool_open();
    if (status) {
        pthread_mutex_unlock(&q->lock);
        free(task);
        return status;
    }
    uint64_t ticket = task->job.ticket = ++q->submitted;
    task->job.owner = task->queue = q;
    task->job.finish = finish_task;
    if (q->head) q->tail->next = task;
    q->tail = task;
    if (!q->head) kiln_pool_post(&(q->head = task)->job);
    pthread_mutex_unlock(&q->lock);
    if (wait)
        kiln_pool_help(q, &q->completed, ticket);
    else if (ticket > q->completed + MAX_BACKLOG)
        kiln_pool_help(q, &q->completed, ticket - MAX_BACKLOG / 2);
    return KILN_OK;
}

kiln_status kiln_cpu_queue_submit(kiln_cpu_queue *queue, kiln_task *task, bool wait) {
    pthread_mutex_lock(&queue->lock);
    return append(queue, task, wait);
}

bool kiln_cpu_queue_enter(kiln_cpu_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    if (!queue->head) return true;
    pthread_mutex_unlock(&queue->lock);
    return false;
}

kiln_status kiln_cpu_queue_leave(kiln_cpu_queue *queue, kiln_task *rest) {
    if (rest) return append(queue, rest, false);
    pthread_mutex_unlock(&queue->lock);
    return KILN_OK;
}

void kiln_cpu_queue_fail(kiln_cpu_queue *queue, kiln_status status, const char *kernel,
                         const char *verb, const char *message) {
    if (queue->failure) return;
    pthread_mutex_lock(&queue->failure_lock);
    if (!queue->failure) {
        snprintf(queue->message, sizeof queue->message, "kernel \"%s\" %s: %s", kernel, verb,
                 message);
        queue->failure = status;
    }
    pthread_mutex_unlock(&queue->failure_lock);
}

bool kiln_cpu_queue_has_failed(const kiln_cpu_queue *queue) { return queue->failure; }

void kiln_cpu_queue_printed(kiln_cpu_queue *queue) { queue->has_printed = true; }

static kiln_status report(kiln_cpu_queue *q) {
    if (q->has_printed && atomic_exchange(&q->has_printed, false)) fflush(stdout);
    if (!q->failure) return KILN_OK;
    pthread_mutex_lock(&q->failure_lock);
    kiln_status status = atomic_exchange(&q->failure, KILN_OK);
    if (status) kiln_set_error("%s", q->message);
    pthread_mutex_unlock(&q->failure_lock);
    return status;
}

kiln_status kiln_cpu_queue_wait(void *queue) {
    kiln_cpu_queue *q = queue;
    kiln_pool_help(q, &q->completed, q->submitted);
    return report(q);
}

kiln_status kiln_cpu_queue_poll(void *queue, bool *done) {
    kiln_cpu_queue *q = queue;
    uint64_t ticket = q->submitted;
    *done = q->completed >= ticket;
    return *done ? report(q) : KILN_OK;
}

kiln_status kiln_cpu_event_record(void *queue, bool timed, void **out) {
    kiln_cpu_queue *q = queue;
    event *e = malloc(sizeof *e);
    if (!e) return kiln_out_of_memory();
    pthread_mutex_lock(&q->lock);
    *e = (event){.queue = q, .ticket = q->head ? q->submitted : 0, .references = q->head ? 2 : 1};
    if (q->head) {
        *(q->first_event ? &q->last_event->next : &q->first_event) = e;
        q->last_event = e;
    } else if (timed) {
        e->time = kiln_seconds();
    }
    pthread_mutex_unlock(&q->lock);
    *out = e;
    return KILN_OK;
}

kiln_status kiln_cpu_event_wait(void *opaque) {
    event *e = opaque;
    kiln_pool_help(e->queue, &e->reached, e->ticket);
    return KILN_OK;
}

kiln_status kiln_cpu_event_poll(void *opaque, bool *done) {
    event *e = opaque;
    *done = e->reached >= e->ticket;
    return KILN_OK;
}

kiln_status kiln_cpu_event_elapsed(void *start, void *end, double *seconds) {
    *seconds = ((event *)end)->time - ((event *)start)->time;
    return KILN_OK;
}
