/* Holds work back until something waits for it, and then runs it. Watched work runs one operation
 * at a time, so one thread serves all streams. Another starts only while that one may be blocked.
 */
#include "runtime/cpu/check/history.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_FREE_RUNNERS = 2 };

/* Guards the order of each stream's ops, the history, and all that follows here. */
kiln_lock kiln_ops_lock = KILN_LOCK(KILN_LOCK_CHECK_OPS);
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, has_finished = PTHREAD_COND_INITIALIZER;
static struct kiln_check_streams ready =
    STAILQ_HEAD_INITIALIZER(ready); /* their first op can run */
static unsigned free_runners;       /* threads that are not in an op that may block */

static void *serve(void *unused);

static bool is_reached(kiln_check_point point) {
    return !point.ticket || point.stream->backlog.completed >= point.ticket;
}

static kiln_status add_runner(void) {
    KILN_ASSERT_HELD(&kiln_ops_lock);
    pthread_t thread;
    kiln_status status = kiln_thread_start(&thread, serve, NULL);
    if (status) return status;
    pthread_detach(thread);
    free_runners++;
    return KILN_OK;
}

/* If no thread can be started, the work waits until a blocked one is free. */
static void wake_runner(void) {
    if (STAILQ_EMPTY(&ready)) return;
    if (free_runners)
        pthread_cond_signal(&has_work);
    else
        add_runner();
}

/* Puts the stream among the ready, or among the followers of the op that it has to wait for. */
static void schedule(kiln_check_stream *stream) {
    KILN_ASSERT_HELD(&kiln_ops_lock);
    const kiln_op *first = STAILQ_FIRST(&stream->unfinished);
    if (stream->is_scheduled || !first || first == stream->first_held) return;
    stream->is_scheduled = true;
    struct kiln_check_streams *list =
        is_reached(first->after) ? &ready : &first->after.op->followers;
    STAILQ_INSERT_TAIL(list, stream, link);
}

static void want(kiln_check_point point, kiln_check_stream **to_release) {
    kiln_check_stream *stream = point.stream;
    if (is_reached(point) || point.ticket <= stream->wanted) return;
    stream->wanted = point.ticket;
    if (stream->is_to_release) return;
    stream->is_to_release = true;
    stream->next_to_release = *to_release;
    *to_release = stream;
}

/* Lets the work up to a point run, and all that it waits for on other streams. */
static void release(kiln_check_point point) {
    KILN_ASSERT_HELD(&kiln_ops_lock);
    kiln_check_stream *to_release = NULL;
    want(point, &to_release);
    for (kiln_check_stream *stream; (stream = to_release);) {
        to_release = stream->next_to_release;
        stream->is_to_release = false;
        for (kiln_op *op; (op = stream->first_held) && op->ticket <= stream->wanted;) {
            stream->first_held = STAILQ_NEXT(op, in_stream);
            want(op->after, &to_release);
        }
        schedule(stream);
    }
    wake_runner();
}

static void finish(kiln_op *op) {
    KILN_ASSERT_HELD(&kiln_ops_lock);
    kiln_check_stream *stream = op->stream;
    assert(op == STAILQ_FIRST(&stream->unfinished) && op->ticket == stream->backlog.completed + 1);
    STAILQ_REMOVE_HEAD(&stream->unfinished, in_stream);
    stream->backlog.completed = op->ticket;
    stream->is_scheduled = false;
    schedule(stream);
    STAILQ_CONCAT(&ready, &op->followers);
    free_runners += op->is_blocking;
    kiln_history_finish(op);
    pthread_cond_broadcast(&has_finished);
}

static void run(kiln_op *op) {
    if (op->is_unwatched)
        op->run(op);
    else
        kiln_watch(op);
    kiln_findings_hand_over(op);
    kiln_arena_count_uses(op, -1);
}

static void *serve(void *unused) {
    pthread_setname_np(pthread_self(), "kiln-check");
    kiln_lock_take(&kiln_ops_lock);
    while (!STAILQ_EMPTY(&ready) || free_runners <= MAX_FREE_RUNNERS) {
        if (STAILQ_EMPTY(&ready)) {
            kiln_lock_wait(&kiln_ops_lock, &has_work);
            continue;
        }
        kiln_op *op = STAILQ_FIRST(&STAILQ_FIRST(&ready)->unfinished);
        STAILQ_REMOVE_HEAD(&ready, link);
        kiln_lock_release(&kiln_ops_lock);
        run(op);
        kiln_lock_take(&kiln_ops_lock);
        finish(op);
    }
    free_runners--;
    kiln_lock_release(&kiln_ops_lock);
    return unused;
}

kiln_status kiln_ops_open(void) {
    kiln_lock_take(&kiln_ops_lock);
    kiln_status status = free_runners ? KILN_OK : add_runner();
    kiln_lock_release(&kiln_ops_lock);
    return status;
}

void kiln_check_stream_release(kiln_check_stream *stream) {
    if (!--stream->references) free(stream);
}

void kiln_op_may_block(kiln_op *op) {
    if (op->is_blocking) return;
    kiln_lock_take(&kiln_ops_lock);
    op->is_blocking = true;
    free_runners--;
    wake_runner();
    kiln_lock_release(&kiln_ops_lock);
}

size_t kiln_op_start(kiln_op *op, const kiln_op **rivals) {
    kiln_lock_take(&kiln_ops_lock);
    size_t count = kiln_history_start(op, rivals);
    kiln_lock_release(&kiln_ops_lock);
    return count;
}

void kiln_ops_forget_program(const kiln_check_program *program) {
    kiln_lock_take(&kiln_ops_lock);
    kiln_history_forget_program(program);
    kiln_lock_release(&kiln_ops_lock);
}

void kiln_check_release_all(void) {
    kiln_lock_take(&kiln_ops_lock);
    for (kiln_op *op = kiln_history_first_unfinished(); op; op = TAILQ_NEXT(op, unfinished))
        release((kiln_check_point){op->stream, op->ticket, op});
    kiln_lock_release(&kiln_ops_lock);
}

bool kiln_ops_settle(kiln_check_point point, unsigned how) {
    if (!how) return is_reached(point);
    if (how & KILN_SETTLE_OBSERVE) kiln_check_catch_faults();
    kiln_lock_take(&kiln_ops_lock);
    release(point);
    while (how & KILN_SETTLE_WAIT && !is_reached(point)) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec++;
        kiln_lock_wait_until(&kiln_ops_lock, &has_finished, &deadline);
        if (is_reached(point)) break;
        kiln_lock_release(&kiln_ops_lock);
        kiln_findings_log_overdue();
        kiln_lock_take(&kiln_ops_lock);
    }
    bool is_done = is_reached(point);
    if (is_done && how & KILN_SETTLE_OBSERVE) kiln_history_observe(point);
    kiln_lock_release(&kiln_ops_lock);
    if (!is_done) kiln_findings_log_overdue();
    return is_done;
}

kiln_check_point kiln_ops_end_of(kiln_check_stream *stream) {
    kiln_lock_take(&kiln_ops_lock);
    kiln_check_point end = {stream, stream->submitted, stream->newest};
    kiln_lock_release(&kiln_ops_lock);
    return end;
}

kiln_op *kiln_op_create(kiln_check_stream *stream, const char *name, void (*run)(kiln_op *),
                        const void *payload, size_t payload_bytes) {
    size_t alignment = KILN_CPU_ARGUMENT_ALIGNMENT, most_uses = payload_bytes / sizeof(void *);
    size_t offset = roundup(sizeof(kiln_op) + most_uses * sizeof(struct kiln_use), alignment);
    kiln_op *op;
    if (posix_memalign((void **)&op, alignment, offset + payload_bytes)) return NULL;
    *op = (kiln_op){.run = run,
                    .stream = stream,
                    .uses = (struct kiln_use *)(op + 1),
                    .payload = (char *)op + offset};
    if (payload_bytes) memcpy(op->payload, payload, payload_bytes);
    snprintf(op->name, sizeof op->name, "%s", name);
    return op;
}

void kiln_op_use(kiln_op *op, const void *pointer, size_t bytes, bool writes) {
    if (!kiln_arena_holds(pointer)) return;
    kiln_region *region = kiln_region_near(pointer);
    if (region && !region->freed_at && region->context == op->stream->context)
        op->uses[op->use_count++] = (struct kiln_use){region, writes, pointer, bytes};
}

static void wait_for_room(void *stream, uint64_t ticket, const struct timespec *deadline) {
    kiln_check_point point = {stream, ticket, NULL};
    kiln_lock_take(&kiln_ops_lock);
    release(point);
    while (!is_reached(point) && kiln_lock_wait_until(&kiln_ops_lock, &has_finished, deadline)) {
    }
    kiln_lock_release(&kiln_ops_lock);
}

kiln_check_point kiln_op_submit(kiln_op *op, bool wait) {
    kiln_check_stream *stream = op->stream;
    kiln_check_catch_faults();
    stream->references++;
    if (op->after.stream) op->after.stream->references++;
    STAILQ_INIT(&op->followers);

    kiln_lock_take(&kiln_ops_lock);
    op->ticket = ++stream->submitted;
    op->queued_at = kiln_check_host_tick();
    kiln_arena_count_uses(op, 1);
    STAILQ_INSERT_TAIL(&stream->unfinished, op, in_stream);
    stream->newest = op;
    if (!stream->first_held) stream->first_held = op;
    kiln_history_add(op);
    kiln_check_point point = {stream, op->ticket, op};
    kiln_lock_release(&kiln_ops_lock);

    if (wait)
        kiln_ops_settle(point, KILN_SETTLE_WAIT | KILN_SETTLE_OBSERVE);
    else
        kiln_backlog_limit(&stream->backlog, point.ticket, wait_for_room, stream);
    return point;
}
