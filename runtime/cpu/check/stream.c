#include "runtime/cpu/check/stream.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/cpu/check/check.h"

#include <stdlib.h>

kiln_status kiln_check_stream_create(void *context, void **out) {
    kiln_check_stream *stream = malloc(sizeof *stream);
    if (!stream) return kiln_out_of_memory();
    *stream = (kiln_check_stream){.context = context, .references = 1};
    STAILQ_INIT(&stream->unfinished);
    kiln_status status = kiln_ops_open();
    if (!status) status = kiln_cpu_stream_create(NULL, (void **)&stream->cpu);
    if (status)
        free(stream);
    else
        *out = stream;
    return status;
}

void kiln_check_stream_destroy(void *state) {
    kiln_check_stream *stream = state;
    kiln_cpu_stream_destroy(stream->cpu);
    kiln_check_stream_release(stream);
}

/* Writes the findings, and after them what a kernel raised, which had that status. Returns the
 * status of the whole. A stream with a leader leaves the context's findings to the leader. */
static kiln_status describe_errors(kiln_check_stream *stream, bool take, kiln_status status,
                                   const char *raised, kiln_bytes *text) {
    bool any = kiln_findings_read(&stream->findings, take, text);
    if (!stream->leader) any |= kiln_findings_read(&stream->context->findings, take, text);
    if (status)
        kiln_bytes_printf(text, "%s", raised);
    else if (text->size)
        text->data[--text->size] = '\0';
    return any ? KILN_ERROR_KERNEL : status;
}

static kiln_status take_findings(kiln_check_stream *stream) {
    kiln_status status = kiln_cpu_stream_wait(stream->cpu);
    kiln_bytes text = {0};
    status = describe_errors(stream, true, status, kiln_last_error(), &text);
    if (status) kiln_set_error("%s", kiln_bytes_text(&text));
    kiln_bytes_free(&text);
    return status;
}

kiln_status kiln_check_stream_wait(void *stream) {
    kiln_ops_settle(kiln_ops_end_of(stream), KILN_SETTLE_WAIT | KILN_SETTLE_OBSERVE);
    return take_findings(stream);
}

kiln_status kiln_check_stream_poll(void *stream, bool *done) {
    *done = kiln_ops_settle(kiln_ops_end_of(stream), KILN_SETTLE_OBSERVE);
    return *done ? take_findings(stream) : KILN_OK;
}

/* Kiln's own events do not release held-back work, and do not count as waits by the program. */
typedef struct {
    kiln_check_stream *stream; /* which it keeps, for its point */
    kiln_check_point point;
    bool is_users;
    _Atomic int references;
    double time;
} event;

void kiln_check_event_destroy(void *state) {
    event *e = state;
    if (--e->references) return;
    kiln_check_stream_release(e->stream);
    free(e);
}

static void note_time(kiln_op *op) {
    event *e = *(event **)op->payload;
    e->time = kiln_seconds();
    kiln_check_event_destroy(e);
}

kiln_status kiln_check_event_record(void *stream, bool timed, void **out) {
    event *e = malloc(sizeof *e);
    kiln_op *op = e && timed
                      ? kiln_op_create(stream, "an event", note_time, (void *)&e, sizeof(event *))
                      : NULL;
    if (!e || (timed && !op)) {
        free(e);
        return kiln_out_of_memory();
    }
    *e = (event){.stream = stream, .is_users = timed, .references = 1 + timed};
    e->stream->references++;
    if (op) op->is_unwatched = true;
    kiln_check_point point = op ? kiln_op_submit(op, false) : kiln_ops_end_of(stream);
    e->point = point;
    *out = e;
    return KILN_OK;
}

kiln_status kiln_check_event_wait(void *state) {
    const event *e = state;
    kiln_ops_settle(e->point, KILN_SETTLE_WAIT | (e->is_users ? KILN_SETTLE_OBSERVE : 0));
    return KILN_OK;
}

kiln_status kiln_check_event_poll(void *state, bool *done) {
    const event *e = state;
    *done = kiln_ops_settle(e->point, e->is_users ? KILN_SETTLE_OBSERVE : 0);
    return KILN_OK;
}

kiln_status kiln_check_event_elapsed(void *start, void *end, double *seconds) {
    *seconds = ((event *)end)->time - ((event *)start)->time;
    return KILN_OK;
}

bool kiln_check_stream_is_idle(void *stream, bool for_user) {
    return kiln_ops_settle(kiln_ops_end_of(stream), for_user ? KILN_SETTLE_OBSERVE : 0);
}

void kiln_check_stream_join(void *stream, void *leader) {
    ((kiln_check_stream *)stream)->leader = leader;
    kiln_cpu_stream_join(((kiln_check_stream *)stream)->cpu,
                         leader ? ((kiln_check_stream *)leader)->cpu : NULL);
}

static void do_nothing(kiln_op *op) { (void)op; }

kiln_status kiln_check_stream_follow(void *stream, void *state) {
    kiln_op *op = kiln_op_create(stream, "a wait", do_nothing, NULL, 0);
    if (!op) return kiln_out_of_memory();
    op->is_unwatched = true;
    op->after = ((event *)state)->point;
    kiln_op_submit(op, false);
    return KILN_OK;
}

static void run_call(kiln_op *op) {
    const kiln_call *call = op->payload;
    kiln_check_stream *reporter = op->stream->leader ? op->stream->leader : op->stream;
    kiln_ops_settle((kiln_check_point){op->stream, op->ticket - 1, NULL}, KILN_SETTLE_OBSERVE);
    char raised[KILN_CPU_FAILURE_BYTES];
    kiln_bytes text = {0};
    kiln_status status = KILN_OK;
    if (call->with_status)
        status = describe_errors(reporter, false, kiln_cpu_stream_failure(reporter->cpu, raised),
                                 raised, &text);
    kiln_op_may_block(op);
    kiln_arena_count_calls(1);
    kiln_call_run(call, status, kiln_bytes_text(&text));
    kiln_arena_count_calls(-1);
    kiln_bytes_free(&text);
}

/* A host function is not held back, since the program may wait for it by its own means. */
kiln_status kiln_check_stream_call(void *stream, const kiln_call *call) {
    kiln_op *op = kiln_op_create(stream, "a host function", run_call, call, sizeof *call);
    if (!op) return kiln_out_of_memory();
    op->is_unwatched = true;
    kiln_ops_settle(kiln_op_submit(op, false), KILN_SETTLE_OBSERVE);
    return KILN_OK;
}

static void run_transfer(kiln_op *op) {
    const kiln_transfer *t = op->payload;
    for (size_t row = 0; row < t->rows; row++)
        kiln_check_transfer(t->to + row * t->to_pitch,
                            t->from ? t->from + row * t->from_pitch : NULL, t->width, t->pattern,
                            t->pattern_bytes);
}

kiln_status kiln_check_stream_transfer(void *stream, const kiln_transfer *what, bool finish) {
    kiln_op *op =
        kiln_op_create(stream, what->from ? "a copy" : "a fill", run_transfer, what, sizeof *what);
    if (!op) return kiln_out_of_memory();
    kiln_op_use(op, what->to, 0, true);
    kiln_op_use(op, what->from, 0, false);
    kiln_op_submit(op, finish);
    return KILN_OK;
}
