#include "runtime/scheduler.h"

#include "base/error.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

/* NVIDIA's driver has eight hardware queues by default. More streams than that share them. */
enum { TRACKS = 8, FIRST_EVENTS = 16 };

/* For each track, a number of its commands. They count from 1. */
typedef struct progress {
    uint64_t on[TRACKS];
} progress;

/* A lane, with an event after each command. One recorded on demand would also cover the commands
 * queued since, and two readers of one result would then run in turn. */
typedef struct track {
    kiln_lane *lane;
    progress follows; /* what its next command comes after, its own commands included */
    uint64_t used_at; /* by the scheduler's clock */
    void **events;    /* a ring, by the commands' numbers; a failed record leaves NULL */
    uint64_t oldest;  /* the first command with an event. If it is not 1, it is done. */
    size_t ring_size;
} track;

typedef struct history {
    progress used;
    uint64_t written;
    unsigned writer;
} history;

struct kiln_scheduler {
    kiln_queue *queue;
    kiln_context *context;
    kiln_holding events;
    pthread_mutex_t lock; /* comes before the context's. Waits and polls do without it. */
    _Atomic unsigned track_count;
    track tracks[TRACKS];
    progress floor; /* every later command comes after this */
    uint64_t clock;
    history *blocks; /* by a block's index. What is left of an earlier block is long done. */
    size_t block_room;
};

typedef struct plan {
    kiln_scheduler *scheduler;
    progress needs;
    unsigned track;
    bool lacks_room;
} plan;

static uint64_t last_on(const kiln_scheduler *s, unsigned t) { return s->tracks[t].follows.on[t]; }

static void **event_of(const track *t, uint64_t number) {
    return &t->events[number % t->ring_size];
}

static void include(progress *into, unsigned t, uint64_t number) {
    if (into->on[t] < number) into->on[t] = number;
}

static kiln_status add_track(kiln_scheduler *s) {
    track *t = &s->tracks[s->track_count];
    *t = (track){.oldest = 1, .ring_size = FIRST_EVENTS};
    t->events = (void **)calloc(t->ring_size, sizeof *t->events);
    kiln_status status =
        t->events ? kiln_lane_acquire(s->context, NULL, &t->lane) : kiln_out_of_memory();
    if (status) {
        free((void *)t->events);
        return status;
    }
    if (t != s->tracks) s->context->backend->queue_join(t->lane->native, s->tracks->lane->native);
    s->track_count++;
    return KILN_OK;
}

static bool is_done(const kiln_scheduler *s, const track *t, uint64_t number) {
    bool done = false;
    void *event = *event_of(t, number);
    return event && !s->context->backend->event_poll(event, &done) && done;
}

static void drop_events_before(const kiln_scheduler *s, track *t, uint64_t number) {
    for (; t->oldest < number; t->oldest++) {
        void **event = event_of(t, t->oldest);
        if (*event) s->context->backend->event_destroy(*event);
        *event = NULL;
    }
}

static kiln_status make_room_for_event(const kiln_scheduler *s, track *t, uint64_t number) {
    if (number - t->oldest < t->ring_size) return KILN_OK;
    uint64_t middle = t->oldest + t->ring_size / 2;
    if (is_done(s, t, middle)) {
        drop_events_before(s, t, middle);
        return KILN_OK;
    }
    void **grown = (void **)calloc(2 * t->ring_size, sizeof *grown);
    if (!grown) return kiln_out_of_memory();
    for (uint64_t n = t->oldest; n < number; n++) grown[n % (2 * t->ring_size)] = *event_of(t, n);
    free((void *)t->events);
    t->events = grown;
    t->ring_size *= 2;
    return KILN_OK;
}

static history *history_of(kiln_scheduler *s, const kiln_block *block) {
    if (block->index >= s->block_room) {
        size_t room = 2 * (size_t)block->index + 16;
        history *grown = reallocarray(s->blocks, room, sizeof *grown);
        if (!grown) return NULL;
        memset(grown + s->block_room, 0, (room - s->block_room) * sizeof *grown);
        s->blocks = grown;
        s->block_room = room;
    }
    return &s->blocks[block->index];
}

static void find_conflicts(void *state, kiln_block *block, bool writes) {
    plan *p = state;
    const history *past = history_of(p->scheduler, block);
    p->lacks_room |= !past;
    if (!past) return;
    include(&p->needs, past->writer, past->written);
    for (unsigned t = 0; writes && t < TRACKS; t++) include(&p->needs, t, past->used.on[t]);
}

static void note_use(void *state, kiln_block *block, bool writes) {
    const plan *p = state;
    history *past = history_of(p->scheduler, block);
    if (!past) return;
    uint64_t number = last_on(p->scheduler, p->track);
    if (writes) *past = (history){.written = number, .writer = p->track};
    past->used.on[p->track] = number;
}

/* Best is a track whose last command has to be waited for anyway; then one with nothing to do; then
 * a new one; then the one that was used longest ago. */
static unsigned choose_track(kiln_scheduler *s, const progress *needs) {
    unsigned count = s->track_count, needed = count, stalest = 0;
    for (unsigned t = 0; t < count; t++) {
        if (needs->on[t] && needs->on[t] == last_on(s, t) &&
            (needed == count || s->tracks[t].used_at > s->tracks[needed].used_at))
            needed = t;
        if (s->tracks[t].used_at < s->tracks[stalest].used_at) stalest = t;
    }
    if (needed < count) return needed;
    for (unsigned k = 0; k < count; k++) {
        unsigned t = (stalest + k) % count;
        if (!last_on(s, t) || is_done(s, &s->tracks[t], last_on(s, t))) return t;
    }
    return count < TRACKS && !add_track(s) ? count : stalest;
}

static kiln_status follow(kiln_scheduler *s, track *follower, unsigned t, uint64_t number) {
    const kiln_backend *backend = s->context->backend;
    const track *leader = &s->tracks[t];
    if (number < leader->oldest) number = leader->oldest;
    void *kept = *event_of(leader, number), *event = kept;
    kiln_status status =
        kept ? KILN_OK : backend->event_record(leader->lane->native, false, &event);
    if (status) return status;
    status = backend->queue_follow(follower->lane->native, event);
    if (!kept) backend->event_destroy(event);
    if (!status) follower->follows.on[t] = number;
    return status;
}

static kiln_status place(kiln_scheduler *s, const kiln_command *command) {
    plan p = {.scheduler = s, .needs = s->floor};
    bool is_barrier =
        kiln_command_uses(s->context, command, find_conflicts, &p) != KILN_SEES_ALL || p.lacks_room;
    if (is_barrier || command->type == KILN_COMMAND_MARK)
        for (unsigned t = 0; t < s->track_count; t++) p.needs.on[t] = last_on(s, t);

    p.track = choose_track(s, &p.needs);
    track *chosen = &s->tracks[p.track];
    uint64_t number = last_on(s, p.track) + 1;
    kiln_status status = make_room_for_event(s, chosen, number);
    for (unsigned t = 0; !status && t < s->track_count; t++)
        if (chosen->follows.on[t] < p.needs.on[t]) status = follow(s, chosen, t, p.needs.on[t]);
    if (status) return status;

    /* A command that fails may have been queued in part, so it counts all the same. */
    status = kiln_command_issue(s->queue, chosen->lane, command);
    void *event;
    if (!s->context->backend->event_record(chosen->lane->native, false, &event))
        *event_of(chosen, number) = event;
    chosen->follows.on[p.track] = number;
    chosen->used_at = ++s->clock;
    if (is_barrier) s->floor = (progress){0};
    if (is_barrier || command->type == KILN_COMMAND_FOLLOW) s->floor.on[p.track] = number;
    if (!is_barrier) kiln_command_uses(s->context, command, note_use, &p);
    return status;
}

kiln_status kiln_scheduler_submit(kiln_scheduler *s, const kiln_command *command) {
    pthread_mutex_lock(&s->lock);
    kiln_status status = place(s, command);
    pthread_mutex_unlock(&s->lock);
    return status;
}

/* All kernels report to the first lane, so it comes last. */
kiln_status kiln_scheduler_wait(kiln_scheduler *s) {
    kiln_first_error first = {0};
    for (unsigned t = s->track_count; t--;)
        kiln_keep_first_error(&first, kiln_lane_wait(s->context, s->tracks[t].lane));
    return kiln_restore_first_error(&first);
}

/* A poll takes a finished lane's error, so none is polled for real until all are finished. */
kiln_status kiln_scheduler_poll(kiln_scheduler *s, bool *done) {
    unsigned count = s->track_count;
    *done = true;
    for (unsigned t = 0; t < count; t++)
        *done &= s->context->backend->queue_is_idle(s->tracks[t].lane->native, true);
    kiln_first_error first = {0};
    for (unsigned t = count; *done && t--;)
        kiln_keep_first_error(&first, kiln_lane_poll(s->context, s->tracks[t].lane, done));
    return kiln_restore_first_error(&first);
}

static void drop_events(kiln_context *context, void *scheduler) {
    (void)context;
    kiln_scheduler *s = scheduler;
    for (unsigned t = 0; t < s->track_count; t++)
        drop_events_before(s, &s->tracks[t], last_on(s, t) + 1);
}

kiln_status kiln_scheduler_create(kiln_queue *queue, kiln_scheduler **out) {
    kiln_scheduler *s = malloc(sizeof *s);
    if (!s) return kiln_out_of_memory();
    *s = (kiln_scheduler){
        .queue = queue, .context = queue->context, .lock = PTHREAD_MUTEX_INITIALIZER};
    kiln_status status = add_track(s);
    if (status) {
        free(s);
        return status;
    }
    kiln_holding_start(s->context, &s->events, drop_events, s);
    *out = s;
    return KILN_OK;
}

void kiln_scheduler_destroy(kiln_scheduler *s) {
    kiln_holding_end(s->context, &s->events);
    for (unsigned t = s->track_count; t--;) {
        kiln_lane_release(s->context, s->tracks[t].lane);
        free((void *)s->tracks[t].events);
    }
    free(s->blocks);
    free(s);
}
