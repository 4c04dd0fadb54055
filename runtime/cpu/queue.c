#include "runtime/cpu/queue.h"

#include "base/clock.h"
#include "base/error.h"
#include "jit/llvm/abi.h"
#include "runtime/cpu/event.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A thread that gets this far ahead of its queue works on it, which bounds the queue's memory. */
enum { MAX_BACKLOG = 1024 };

/* Lock order: `lock`, then `failure_lock` or the pool's. Tasks have tickets from 1 up. */
struct kiln_cpu_queue {
    pthread_mutex_t lock;
    kiln_task *head, *tail;
    kiln_cpu_event *first_event, *last_event;
    _Atomic uint64_t submitted, completed;
    _Atomic uint64_t last_follower; /* the last task that waits for an event */
    uint64_t last_long;             /* the last task that is not short */

    kiln_cpu_queue *leader; /* hears of its kernels' failures, if not NULL */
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
    size_t start = roundup(size, KILN_CPU_ALIGNMENT);
    size_t shares = roundup(kiln_pool_size() * sizeof(kiln_share), KILN_CPU_ALIGNMENT);
    kiln_task *task = aligned_alloc(KILN_CPU_ALIGNMENT, start + shares);
    if (task) *task = (kiln_task){.job.shares = (kiln_share *)((char *)task + start)};
    return task;
}

static void start(kiln_task *task) {
    if (task->start)
        task->start(task);
    else
        kiln_pool_post(&task->job);
}

/* The thread that finishes the task before such a one may run it. */
static bool is_brief(const kiln_task *task) { return task->is_short && task->job.end == 1; }

/* Starts the next task, unless it is brief and the caller can run it: then it is returned. */
static kiln_task *retire(kiln_task *task, bool can_run) {
    const kiln_job *job = &task->job;
    kiln_cpu_queue *q = task->queue;
    pthread_mutex_lock(&q->lock);
    for (kiln_cpu_event *e; (e = q->first_event) && e->ticket == job->ticket;) {
        q->first_event = e->next;
        kiln_cpu_event_reach(e);
    }
    q->completed = job->ticket;
    q->head = task->next;
    kiln_task *brief = can_run && q->head && is_brief(q->head) ? q->head : NULL;
    if (q->head && !brief) start(q->head);
    pthread_mutex_unlock(&q->lock);
    kiln_pool_notify();
    if (kiln_cpu_awaited(task)) kiln_cpu_event_destroy(kiln_cpu_awaited(task));
    free(task);
    return brief;
}

/* One brief task at most, as this may be the application's thread. */
static void finish_task(kiln_job *job) {
    kiln_task *brief = retire((kiln_task *)job, true);
    if (!brief) return;
    brief->job.run(&brief->job, 0, 1);
    retire(brief, false);
}

/* While the queue waits for another's event, this thread works towards that. */
static void help(kiln_cpu_queue *q, uint64_t ticket) {
    while (q->completed < ticket && q->completed < q->last_follower) {
        pthread_mutex_lock(&q->lock);
        kiln_task *task = q->head;
        while (task && task->job.ticket <= ticket && !kiln_cpu_awaited(task)) task = task->next;
        uint64_t follower = task && task->job.ticket <= ticket ? task->job.ticket : 0;
        kiln_cpu_event *awaited = follower ? kiln_cpu_awaited(task) : NULL;
        if (awaited) awaited->references++;
        pthread_mutex_unlock(&q->lock);
        if (!awaited) break;
        kiln_pool_help(q, &q->completed, follower - 1);
        kiln_cpu_event_wait(awaited);
        kiln_cpu_event_destroy(awaited);
        kiln_pool_help(q, &q->completed, follower);
    }
    kiln_pool_help(q, &q->completed, ticket);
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
    if (kiln_cpu_awaited(task)) q->last_follower = ticket;
    if (!task->is_short) q->last_long = ticket;
    if (q->head) q->tail->next = task;
    q->tail = task;
    if (!q->head) start(q->head = task);
    pthread_mutex_unlock(&q->lock);
    if (wait)
        help(q, ticket);
    else if (ticket > q->completed + MAX_BACKLOG)
        help(q, ticket - MAX_BACKLOG / 2);
    return KILN_OK;
}

kiln_status kiln_cpu_queue_submit(kiln_cpu_queue *queue, kiln_task *task, bool wait) {
    pthread_mutex_lock(&queue->lock);
    return append(queue, task, wait);
}

bool kiln_cpu_queue_enter(kiln_cpu_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    if (queue->head && queue->completed >= queue->last_long) {
        uint64_t last_short = queue->submitted;
        pthread_mutex_unlock(&queue->lock);
        help(queue, last_short);
        pthread_mutex_lock(&queue->lock);
    }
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
    if (queue->leader) queue = queue->leader;
    if (queue->failure) return;
    pthread_mutex_lock(&queue->failure_lock);
    if (!queue->failure) {
        snprintf(queue->message, sizeof queue->message, "kernel \"%s\" %s: %s", kernel, verb,
                 message);
        queue->failure = status;
    }
    pthread_mutex_unlock(&queue->failure_lock);
}

bool kiln_cpu_queue_has_failed(const kiln_cpu_queue *queue) {
    return (queue->leader ? queue->leader : queue)->failure;
}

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

void kiln_cpu_queue_drain(kiln_cpu_queue *queue) { help(queue, queue->submitted); }

kiln_status kiln_cpu_queue_wait(void *queue) {
    kiln_cpu_queue_drain(queue);
    return report(queue);
}

bool kiln_cpu_queue_is_idle(void *queue, bool for_user) {
    (void)for_user;
    kiln_cpu_queue *q = queue;
    uint64_t ticket = q->submitted;
    return q->completed >= ticket;
}

kiln_status kiln_cpu_queue_poll(void *queue, bool *done) {
    *done = kiln_cpu_queue_is_idle(queue, true);
    return *done ? report(queue) : KILN_OK;
}

void kiln_cpu_queue_join(void *queue, void *leader) { ((kiln_cpu_queue *)queue)->leader = leader; }

typedef struct {
    kiln_task task;
    kiln_host_function *function;
    void *user;
} call;

static void run_call(kiln_job *job, uint64_t first, uint64_t count) {
    (void)first, (void)count;
    ((call *)job)->function(((call *)job)->user);
}

static void *run_call_alone(void *job) {
    run_call(job, 0, 1);
    finish_task(job);
    return NULL;
}

/* The function may block, so it takes a worker only if it can get no thread of its own. */
static void start_call(kiln_task *task) {
    pthread_t thread;
    if (kiln_thread_start(&thread, run_call_alone, task))
        kiln_pool_post(&task->job);
    else
        pthread_detach(thread);
}

kiln_status kiln_cpu_queue_call(void *queue, kiln_host_function *function, void *user) {
    call *c = (call *)kiln_task_create(sizeof *c);
    if (!c) return kiln_out_of_memory();
    c->task.job.run = run_call;
    c->task.job.end = c->task.job.least_claim = 1;
    c->task.start = start_call;
    c->function = function;
    c->user = user;
    return kiln_cpu_queue_submit(queue, &c->task, false);
}

kiln_status kiln_cpu_event_record(void *queue, bool timed, void **out) {
    kiln_cpu_queue *q = queue;
    kiln_cpu_event *e = malloc(sizeof *e);
    if (!e) return kiln_out_of_memory();
    pthread_mutex_lock(&q->lock);
    *e = (kiln_cpu_event){
        .queue = q, .ticket = q->head ? q->submitted : 0, .references = q->head ? 2 : 1};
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
