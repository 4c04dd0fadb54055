#include "runtime/lane.h"

#include "base/error.h"
#include "runtime/context.h"

#include <sched.h>
#include <stdlib.h>

enum { MAX_SPARE_NATIVES = 32 };

static kiln_lane *take_record(kiln_lanes *lanes, bool may_have_native) {
    kiln_lane *lane = NULL, *other;
    LIST_FOREACH(other, &lanes->spare, link)
    if (other->native ? may_have_native && !(lane && lane->native) : !lane) lane = other;
    if (lane) {
        LIST_REMOVE(lane, link);
        lanes->spare_natives -= lane->native != NULL;
        return lane;
    }
    lane = calloc(1, sizeof *lane);
    if (!lane) return NULL;
    lane->bit = lanes->made < 64 ? UINT64_C(1) << lanes->made : 0;
    lane->number = lanes->made++;
    STAILQ_INIT(&lane->waiting);
    for (size_t bin = 0; bin < KILN_MAX_BINS; bin++) TAILQ_INIT(&lane->idle[bin]);
    return lane;
}

kiln_status kiln_lane_acquire(kiln_context *context, void *const *stream, kiln_lane **out) {
    kiln_lanes *lanes = &context->lanes;
    pthread_mutex_lock(&context->lock);
    kiln_lane *lane = take_record(lanes, !stream);
    pthread_mutex_unlock(&context->lock);
    if (!lane) return kiln_out_of_memory();
    void *native = lane->native;
    kiln_status status = stream   ? context->backend->queue_wrap(context->native, *stream, &native)
                         : native ? KILN_OK
                                  : context->backend->queue_create(context->native, &native);
    pthread_mutex_lock(&context->lock);
    if (status) {
        LIST_INSERT_HEAD(&lanes->spare, lane, link);
    } else {
        LIST_INSERT_HEAD(&lanes->active, lane, link);
        lanes->count++;
        lane->native = native;
        lane->is_exposed = lane->is_wrapped = stream;
        *out = lane;
    }
    pthread_mutex_unlock(&context->lock);
    return status;
}

static void drop_fence(const kiln_backend *backend, kiln_lane *lane) {
    if (lane->fence) backend->event_destroy(lane->fence);
    lane->fence = NULL;
}

/* All its work is done. */
static void settle(const kiln_backend *backend, kiln_lane *lane) {
    lane->is_exposed = false;
    kiln_raise_to(&lane->settled, kiln_lane_mark(lane).ticket);
    drop_fence(backend, lane);
}

static void close_lane(const kiln_backend *backend, kiln_lane *lane) {
    settle(backend, lane);
    if (lane->native) backend->queue_destroy(lane->native);
    lane->native = NULL;
}

void kiln_lane_release(kiln_context *context, kiln_lane *lane) {
    kiln_lanes *lanes = &context->lanes;
    pthread_mutex_lock(&context->lock);
    settle(context->backend, lane);
    kiln_retired_advance(context);
    kiln_allocator_adopt(context, lane);
    if (lane->is_wrapped || lanes->spare_natives == MAX_SPARE_NATIVES)
        close_lane(context->backend, lane);
    if (lane->native) context->backend->queue_join(lane->native, NULL);
    lanes->spare_natives += lane->native != NULL;
    lanes->count--;
    LIST_REMOVE(lane, link);
    LIST_INSERT_HEAD(&lanes->spare, lane, link);
    pthread_mutex_unlock(&context->lock);
}

kiln_status kiln_lane_wait(kiln_context *context, kiln_lane *lane) {
    kiln_mark mark = kiln_lane_mark(lane);
    kiln_status status = context->backend->queue_wait(lane->native);
    if (status != KILN_ERROR_DEVICE) kiln_raise_to(&lane->settled, mark.ticket);
    return status;
}

kiln_status kiln_lane_poll(kiln_context *context, kiln_lane *lane, bool *done) {
    kiln_mark mark = kiln_lane_mark(lane);
    kiln_status status = context->backend->queue_poll(lane->native, done);
    if (!status && *done) kiln_raise_to(&lane->settled, mark.ticket);
    return status;
}

bool kiln_mark_is_reached(kiln_context *context, kiln_mark mark) {
    const kiln_backend *backend = context->backend;
    kiln_lane *lane = mark.lane;
    if (lane->settled >= mark.ticket) return true;
    if (lane->fence && lane->settled < lane->fence_ticket) {
        /* An event that fails belongs to a device that no longer runs anything. */
        bool done;
        if (!backend->event_poll(lane->fence, &done) && !done) return false;
        kiln_raise_to(&lane->settled, lane->fence_ticket);
        if (lane->settled >= mark.ticket) return true;
    }
    drop_fence(backend, lane);
    kiln_mark now = kiln_lane_mark(lane);
    if (backend->queue_is_idle(lane->native, false)) {
        kiln_raise_to(&lane->settled, now.ticket);
        return true;
    }
    void *fence;
    if (!backend->event_record(lane->native, false, &fence)) lane->fence = fence;
    lane->fence_ticket = now.ticket;
    return false;
}

kiln_status kiln_lane_follow(kiln_context *context, kiln_lane *lane, kiln_mark mark) {
    if (!mark.lane || mark.lane == lane || mark.lane->settled >= mark.ticket) return KILN_OK;
    const kiln_backend *backend = context->backend;
    void *event = NULL;
    pthread_mutex_lock(&context->lock);
    kiln_status status = mark.lane->settled >= mark.ticket
                             ? KILN_OK
                             : backend->event_record(mark.lane->native, false, &event);
    pthread_mutex_unlock(&context->lock);
    if (status || !event) return status;
    status = backend->queue_follow(lane->native, event);
    backend->event_destroy(event);
    return status;
}

kiln_lane *kiln_lane_from(const kiln_lanes *lanes, uint64_t number) {
    kiln_lane *lane, *best = NULL;
    LIST_FOREACH(lane, &lanes->active, link)
    if (lane->number >= number && (!best || lane->number < best->number)) best = lane;
    return best;
}

kiln_status kiln_lane_follow_reuses(kiln_context *context, kiln_lane *lane) {
    kiln_lanes *lanes = &context->lanes;
    uint64_t reuses = lanes->reuses;
    if (lane->reuses_followed == reuses) return KILN_OK;
    kiln_status status = KILN_OK;
    pthread_mutex_lock(&context->lock);
    for (kiln_lane *other = kiln_lane_from(lanes, 0); !status && other;
         other = kiln_lane_from(lanes, other->number + 1)) {
        if (!other->guarded_blocks) continue;
        kiln_mark guard = {other, other->guard_ticket};
        pthread_mutex_unlock(&context->lock);
        status = kiln_lane_follow(context, lane, guard);
        pthread_mutex_lock(&context->lock);
    }
    pthread_mutex_unlock(&context->lock);
    if (!status) lane->reuses_followed = reuses;
    return status;
}

void kiln_mark_await(kiln_context *context, kiln_mark mark) {
    while (!kiln_mark_is_reached(context, mark)) {
        void *fence = mark.lane->fence;
        uint64_t ticket = mark.lane->fence_ticket;
        mark.lane->fence = NULL;
        pthread_mutex_unlock(&context->lock);
        if (fence) {
            context->backend->event_wait(fence);
            context->backend->event_destroy(fence);
            kiln_raise_to(&mark.lane->settled, ticket);
        } else {
            sched_yield();
        }
        pthread_mutex_lock(&context->lock);
    }
}

void kiln_lanes_close(kiln_context *context) {
    kiln_lane *lane;
    LIST_FOREACH(lane, &context->lanes.active, link) close_lane(context->backend, lane);
    LIST_FOREACH(lane, &context->lanes.spare, link) close_lane(context->backend, lane);
    context->lanes.spare_natives = 0;
}

void kiln_lanes_free(kiln_lanes *lanes) {
    for (kiln_lane *lane = LIST_FIRST(&lanes->spare), *next; lane; lane = next) {
        next = LIST_NEXT(lane, link);
        free(lane);
    }
}
