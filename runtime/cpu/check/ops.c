/* Holds work back until something waits for it. Each queue has a thread that then runs it. */
#include "runtime/cpu/check/order.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_BACKLOG = 256 };

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static kiln_op *ops; /* of all queues, as they were queued */

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a variable
#define EACH_OP(op) for (kiln_op *op = ops; op; (op) = (op)->next)

static bool is_up_to(const kiln_op *op, kiln_check_point point) {
    return op->point.queue == point.queue && op->point.ticket <= point.ticket;
}

/* Marks the work up to a point, and all that it waits for on other queues. */
static void mark_history(kiln_check_point point) {
    EACH_OP (op)
        if (is_up_to(op, point) && !op->is_marked) {
            op->is_marked = true;
            if (op->after.ticket) mark_history(op->after);
        }
}

static void mark_only(kiln_check_point point) {
    EACH_OP (op) op->is_marked = false;
    mark_history(point);
}

static bool is_reached(kiln_check_point point) {
    EACH_OP (op)
        if (is_up_to(op, point) && op->state != KILN_OP_DONE) return false;
    return true;
}

void kiln_check_release_all(void) {
    EACH_OP (op)
        if (op->state == KILN_OP_HELD) op->state = KILN_OP_RELEASED;
    pthread_cond_broadcast(&changed);
}

static bool was_seen_done_before(const kiln_op *earlier, const kiln_op *op) {
    return earlier->observed_at && earlier->observed_at < op->queued_at;
}

size_t kiln_op_rivals(const kiln_op *op, const kiln_op **rivals, size_t room) {
    size_t count = 0;
    mark_only(op->point);
    EACH_OP (other)
        if (other->first_stamp && !other->is_marked && !was_seen_done_before(other, op) &&
            count < room)
            rivals[count++] = other;
    return count;
}

void kiln_ops_forget_program(const kiln_check_program *program) {
    EACH_OP (op)
        if (op->program == program) op->program = NULL;
}

static void destroy(kiln_op *op) {
    free(op->spans);
    free(op);
}

/* Drops finished work that nothing can race with any more, and the oldest if there is too much. */
static void prune(void) {
    const kiln_op *first_unfinished = NULL;
    size_t finished = 0;
    EACH_OP (op) {
        if (op->state == KILN_OP_RUNNING) return;
        if (op->state == KILN_OP_DONE)
            finished++;
        else if (!first_unfinished)
            first_unfinished = op;
    }
    for (kiln_op **link = &ops, *op; (op = *link);) {
        bool is_settled =
            first_unfinished ? was_seen_done_before(op, first_unfinished) : op->observed_at;
        if (op->state != KILN_OP_DONE || (!is_settled && finished <= KILN_MAX_RIVALS)) {
            link = &op->next;
            continue;
        }
        *link = op->next;
        destroy(op);
        finished--;
    }
    kiln_arena_forget_old_regions();
}

bool kiln_ops_settle(kiln_check_point point, unsigned how) {
    if (how & KILN_SETTLE_OBSERVE) kiln_check_catch_faults();
    pthread_mutex_lock(&kiln_check_lock);
    bool is_done = is_reached(point);
    if (!is_done && how) {
        mark_only(point);
        EACH_OP (op)
            if (op->is_marked && op->state == KILN_OP_HELD) op->state = KILN_OP_RELEASED;
        pthread_cond_broadcast(&changed);
    }
    while (how & KILN_SETTLE_WAIT && !(is_done = is_reached(point)))
        pthread_cond_wait(&changed, &kiln_check_lock);
    if (is_done && how & KILN_SETTLE_OBSERVE) {
        mark_only(point);
        EACH_OP (op)
            if (op->is_marked && !op->observed_at) op->observed_at = kiln_check_host_tick();
        prune();
    }
    pthread_mutex_unlock(&kiln_check_lock);
    return is_done;
}

static void count_uses(const kiln_op *op, int change) {
    for (const struct kiln_use *use = op->uses; use < op->uses + op->use_count; use++) {
        *(use->writes ? &use->region->writers : &use->region->readers) += (unsigned)change;
        kiln_region_protect(use->region);
    }
}

void kiln_ops_protect_regions(void) {
    EACH_OP (op)
        if (op->state != KILN_OP_DONE) count_uses(op, 0);
}

kiln_op *kiln_op_create(kiln_check_queue *queue, const char *name, void (*run)(kiln_op *),
                        const void *payload, size_t payload_bytes) {
    size_t alignment = KILN_CPU_ARGUMENT_ALIGNMENT, most_uses = payload_bytes / sizeof(void *);
    size_t offset = roundup(sizeof(kiln_op) + most_uses * sizeof(struct kiln_use), alignment);
    kiln_op *op;
    if (posix_memalign((void **)&op, alignment, offset + payload_bytes)) return NULL;
    *op = (kiln_op){.run = run,
                    .queue = queue,
                    .uses = (struct kiln_use *)(op + 1),
                    .payload = (char *)op + offset};
    if (payload_bytes) memcpy(op->payload, payload, payload_bytes);
    snprintf(op->name, sizeof op->name, "%s", name);
    return op;
}

void kiln_op_use(kiln_op *op, const void *pointer, bool writes) {
    if (!kiln_arena_holds(pointer)) return;
    pthread_mutex_lock(&kiln_check_lock);
    kiln_region *region = kiln_region_near(pointer);
    if (region && !region->freed_at && region->context == op->queue->context)
        op->uses[op->use_count++] = (struct kiln_use){region, writes};
    pthread_mutex_unlock(&kiln_check_lock);
}

kiln_check_point kiln_op_submit(kiln_op *op, bool wait) {
    kiln_check_catch_faults();
    pthread_mutex_lock(&kiln_check_lock);
    kiln_check_point point = op->point =
        (kiln_check_point){op->queue->number, ++op->queue->submitted};
    op->queued_at = kiln_check_host_tick();
    count_uses(op, 1);
    kiln_op **link = &ops;
    size_t backlog = 0;
    for (; *link; link = &(*link)->next)
        backlog += is_up_to(*link, point) && (*link)->state != KILN_OP_DONE;
    *link = op;
    pthread_mutex_unlock(&kiln_check_lock);
    if (wait || backlog >= MAX_BACKLOG)
        kiln_ops_settle(point, KILN_SETTLE_WAIT | (wait ? KILN_SETTLE_OBSERVE : 0));
    return point;
}

void *kiln_ops_serve(void *state) {
    const kiln_check_queue *queue = state;
    pthread_mutex_lock(&kiln_check_lock);
    while (!queue->is_closing) {
        kiln_op *op = ops;
        while (op && (op->point.queue != queue->number || op->state == KILN_OP_DONE)) op = op->next;
        if (!op || op->state == KILN_OP_HELD || !is_reached(op->after)) {
            pthread_cond_wait(&changed, &kiln_check_lock);
            continue;
        }
        pthread_mutex_unlock(&kiln_check_lock);
        if (op->is_unwatched)
            op->run(op);
        else
            kiln_watch(op);
        pthread_mutex_lock(&kiln_check_lock);
        op->state = KILN_OP_DONE;
        count_uses(op, -1);
        prune();
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&kiln_check_lock);
    return NULL;
}

void kiln_ops_close(kiln_check_queue *queue) {
    pthread_mutex_lock(&kiln_check_lock);
    queue->is_closing = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&kiln_check_lock);
    pthread_join(queue->thread, NULL);
}
