#include "runtime/retire.h"

#include "runtime/context.h"

#include <stdlib.h>

/* Stands for a `later` that could not be allocated: the object then waits for any busy lane. */
static kiln_mark any_lane;

void kiln_retired_depend(kiln_context *context, kiln_retired *object, kiln_lane *lane) {
    kiln_mark mark = kiln_lane_mark(lane);
    if (lane->settled >= mark.ticket) return;
    if (!object->mark.lane) {
        object->mark = mark;
        return;
    }
    if (!object->later) object->later = calloc(context->lanes.count, sizeof mark);
    if (!object->later) object->later = &any_lane;
    if (object->later != &any_lane) object->later[object->later_count++] = mark;
}

static kiln_mark busy_lane(kiln_context *context) {
    kiln_lane *lane;
    LIST_FOREACH(lane, &context->lanes.active, link) {
        kiln_mark mark = kiln_lane_mark(lane);
        if (!kiln_mark_is_reached(context, mark)) return mark;
    }
    return (kiln_mark){0};
}

static void move_on(kiln_context *context, kiln_retired *object) {
    while (object->mark.lane && object->mark.lane->settled >= object->mark.ticket) {
        object->mark = object->later && object->later_count ? object->later[--object->later_count]
                       : object->later == &any_lane         ? busy_lane(context)
                                                            : (kiln_mark){0};
    }
    if (object->mark.lane) {
        STAILQ_INSERT_TAIL(&object->mark.lane->waiting, object, link);
        return;
    }
    if (object->later && object->later != &any_lane) free(object->later);
    object->later = NULL;
    if (object->recycle) {
        context->retired.count--;
        object->recycle(context, object);
    } else {
        STAILQ_INSERT_TAIL(&context->retired.ripe, object, link);
    }
}

void kiln_retired_enter(kiln_context *context, kiln_retired *object) {
    context->retired.count++;
    move_on(context, object);
}

static void retire_unless_held(kiln_context *context, kiln_retired *object) {
    object->is_put_off = object->holds;
    if (object->holds) return;
    kiln_lane *lane;
    LIST_FOREACH(lane, &context->lanes.active, link) kiln_retired_depend(context, object, lane);
    kiln_retired_enter(context, object);
}

void kiln_retire(kiln_context *context, kiln_retired *object) {
    if (context->refusal == KILN_REFUSAL_FORK) return;
    pthread_mutex_lock(&context->lock);
    retire_unless_held(context, object);
    pthread_mutex_unlock(&context->lock);
}

void kiln_retired_let_go(kiln_context *context, kiln_retired *object) {
    object->holds--;
    if (object->is_put_off) retire_unless_held(context, object);
}

void kiln_retired_advance(kiln_context *context) {
    for (bool has_moved = context->retired.count; has_moved;) {
        has_moved = false;
        kiln_lane *lane;
        LIST_FOREACH(lane, &context->lanes.active, link) {
            for (kiln_retired *object; (object = STAILQ_FIRST(&lane->waiting)) &&
                                       kiln_mark_is_reached(context, object->mark);) {
                STAILQ_REMOVE_HEAD(&lane->waiting, link);
                has_moved |= object->later != NULL;
                move_on(context, object);
            }
        }
    }
}

void kiln_retired_await(kiln_context *context) {
    /* Other threads may retire more meanwhile, so the rounds are bounded. */
    for (size_t rounds = context->lanes.count * (context->lanes.count + 1); rounds--;) {
        kiln_retired_advance(context);
        kiln_lane *lane = LIST_FIRST(&context->lanes.active);
        while (lane && STAILQ_EMPTY(&lane->waiting)) lane = LIST_NEXT(lane, link);
        if (!lane) return;
        kiln_mark last = {lane, 0};
        kiln_retired *object;
        STAILQ_FOREACH(object, &lane->waiting, link)
        if (last.ticket < object->mark.ticket) last = object->mark;
        kiln_mark_await(context, last);
    }
    kiln_retired_advance(context);
}

void kiln_retired_collect(kiln_context *context, bool wait) {
    if (!context->retired.count || context->refusal == KILN_REFUSAL_FORK) return;
    kiln_retired_list ripe = STAILQ_HEAD_INITIALIZER(ripe);
    pthread_mutex_lock(&context->lock);
    if (wait)
        kiln_retired_await(context);
    else
        kiln_retired_advance(context);
    if (!STAILQ_EMPTY(&context->retired.ripe) &&
        (wait || !context->backend->free_waits_for_device || !busy_lane(context).lane))
        STAILQ_CONCAT(&ripe, &context->retired.ripe);
    pthread_mutex_unlock(&context->lock);
    for (kiln_retired *object = STAILQ_FIRST(&ripe), *next; object; object = next) {
        next = STAILQ_NEXT(object, link);
        context->retired.count--;
        object->destroy(context, object);
    }
}
