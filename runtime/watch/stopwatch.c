#include "runtime/watch/stopwatch.h"

#include "base/clock.h"
#include "runtime/context.h"
#include "runtime/watch/profile.h"
#include "runtime/watch/timeline.h"

#include <stdlib.h>

enum { SPANS_PER_LOOK = 256 };
/* A GPU gives the time between events as a float, so the anchor moves along. */
static const double ANCHOR_SECONDS = 1;

typedef struct span {
    void *start, *end;
    kiln_mark mark;
    kiln_profile_row *row;
    int track;
    size_t bytes;
    STAILQ_ENTRY(span) link;
} span;

typedef struct lane_watch {
    const kiln_lane *lane;
    size_t queue_number; /* of its last queue, which has `track` */
    int track;
    double busy_until;
    size_t spans_added;
    STAILQ_HEAD(, span) spans;
    struct lane_watch *next;
} lane_watch;

typedef struct kiln_stopwatch {
    pthread_mutex_t lock; /* comes before the context's */
    kiln_holding holding;
    void *anchor; /* an event, and when it completed by the host's clock */
    double anchor_time;
    lane_watch *lanes;
} kiln_stopwatch;

/* The command that this thread is handing to a back end. */
static _Thread_local struct {
    void *start;
    kiln_lane *lane;
    kiln_profile_row *row;
} current;

static void read_span(const kiln_backend *backend, kiln_stopwatch *watch, lane_watch *lane,
                      span *s) {
    double seconds, offset;
    if (backend->event_elapsed(s->start, s->end, &seconds) ||
        backend->event_elapsed(watch->anchor, s->end, &offset))
        return;
    /* Two threads that share a queue can interleave their events. */
    double end = watch->anchor_time + offset;
    if (end - seconds < lane->busy_until)
        seconds = end > lane->busy_until ? end - lane->busy_until : 0;
    if (end > lane->busy_until) lane->busy_until = end;
    kiln_profile_add(s->row, 1, seconds, 0);
    if (s->track)
        kiln_timeline_span(s->track, s->row->category, s->row->name, end - seconds, seconds,
                           s->bytes);
    if (offset < ANCHOR_SECONDS) return;
    void *old = watch->anchor;
    watch->anchor = s->end;
    watch->anchor_time = end;
    s->end = old;
}

static bool is_done(kiln_context *context, const span *s) {
    pthread_mutex_lock(&context->lock);
    bool is_reached = kiln_mark_is_reached(context, s->mark);
    pthread_mutex_unlock(&context->lock);
    return is_reached;
}

static void collect(kiln_context *context, kiln_stopwatch *watch, lane_watch *lane, bool all_done) {
    for (span *s; (s = STAILQ_FIRST(&lane->spans)) && (all_done || is_done(context, s)); free(s)) {
        STAILQ_REMOVE_HEAD(&lane->spans, link);
        read_span(context->backend, watch, lane, s);
        context->backend->event_destroy(s->start);
        context->backend->event_destroy(s->end);
    }
}

static void give_back(kiln_context *context, void *object) {
    (void)object;
    kiln_stopwatch *watch = context->stopwatch;
    pthread_mutex_lock(&watch->lock);
    for (lane_watch *lane; (lane = watch->lanes); free(lane)) {
        collect(context, watch, lane, true);
        watch->lanes = lane->next;
    }
    context->backend->event_destroy(watch->anchor);
    pthread_mutex_unlock(&watch->lock);
}

/* Work that is still running at exit is left out. */
static void collect_at_exit(void) {
    for (kiln_context *context = NULL; (context = kiln_contexts_next(NULL, context));) {
        kiln_stopwatch *watch = context->stopwatch;
        if (!watch) continue;
        pthread_mutex_lock(&watch->lock);
        for (lane_watch *lane = watch->lanes; lane; lane = lane->next)
            collect(context, watch, lane, false);
        pthread_mutex_unlock(&watch->lock);
    }
}

/* On a queue of its own, where the event completes at once. */
static void drop_anchor(const kiln_context *context, kiln_stopwatch *watch) {
    const kiln_backend *backend = context->backend;
    void *queue;
    if (backend->queue_create(context->native, &queue)) return;
    backend->event_record(queue, true, &watch->anchor);
    backend->queue_wait(queue);
    watch->anchor_time = kiln_seconds();
    backend->queue_destroy(queue);
}

static kiln_stopwatch *stopwatch_of(kiln_context *context) {
    static atomic_bool sees_exit[2];
    kiln_stopwatch *watch = context->stopwatch, *first = NULL;
    if (watch) return watch;
    watch = calloc(1, sizeof *watch);
    if (!watch) return NULL;
    pthread_mutex_init(&watch->lock, NULL);
    drop_anchor(context, watch);
    if (!watch->anchor || !atomic_compare_exchange_strong(&context->stopwatch, &first, watch)) {
        if (watch->anchor) context->backend->event_destroy(watch->anchor);
        free(watch);
        return first;
    }
    kiln_holding_start(context, &watch->holding, give_back, watch);
    /* After a GPU driver's own handler, so as to run before it. */
    if (!atomic_exchange(&sees_exit[context->device->info.is_gpu], true)) atexit(collect_at_exit);
    return watch;
}

static lane_watch *watch_of(kiln_stopwatch *watch, const kiln_activity *a) {
    lane_watch *lane = watch->lanes;
    while (lane && lane->lane != a->lane) lane = lane->next;
    if (!lane) {
        lane = malloc(sizeof *lane);
        if (!lane) return NULL;
        *lane = (lane_watch){a->lane, .next = watch->lanes};
        STAILQ_INIT(&lane->spans);
        watch->lanes = lane;
    }
    if (kiln_listeners & KILN_LISTENER_TIMELINE &&
        (!lane->track || lane->queue_number != a->queue->number))
        lane->track = kiln_timeline_track(a->queue, a->lane);
    lane->queue_number = a->queue->number;
    return lane;
}

static bool add_span(const kiln_activity *a) {
    kiln_stopwatch *watch = a->context->stopwatch;
    span *s = calloc(1, sizeof *s);
    pthread_mutex_lock(&watch->lock);
    lane_watch *lane = s ? watch_of(watch, a) : NULL;
    bool is_added = lane && !a->context->backend->event_record(a->lane->native, true, &s->end);
    if (is_added) {
        kiln_lane_note_work(a->lane);
        s->start = current.start;
        s->mark = kiln_lane_mark(a->lane);
        s->row = current.row;
        s->track = lane->track;
        if (a->command->type == KILN_COMMAND_TRANSFER)
            s->bytes = kiln_transfer_bytes(&a->command->transfer);
        STAILQ_INSERT_TAIL(&lane->spans, s, link);
        if (++lane->spans_added % SPANS_PER_LOOK == 0) collect(a->context, watch, lane, false);
    } else {
        free(s);
    }
    pthread_mutex_unlock(&watch->lock);
    return is_added;
}

static void start(const kiln_context *context) {
    current.start = NULL;
    context->backend->event_record(current.lane->native, true, &current.start);
}

void kiln_stopwatch_hear(const kiln_activity *a) {
    if (a->type == KILN_COMMAND_BEGINS) {
        current.lane = a->lane;
        current.row = kiln_profile_row_of(a->context, a->command);
        if (current.row && stopwatch_of(a->context)) start(a->context);
    } else if (a->type == KILN_BUILD_ENDED && current.start) {
        /* The back end has built a form for this launch, which is no part of its running time. */
        kiln_profile_add(current.row, 0, 0, a->is_hit ? 0 : a->seconds);
        a->context->backend->event_destroy(current.start);
        start(a->context);
    } else if (a->type == KILN_COMMAND_QUEUED && current.start) {
        if (a->status || !add_span(a)) a->context->backend->event_destroy(current.start);
        current.start = NULL;
    }
}
