/* A lane is one of the back end's queues, with a count of how far its work has come. An in-order
 * queue has one and an out-of-order queue several. Released lanes are pooled, and their records
 * last as long as the context.
 *
 * Taking a ticket asks nothing of the device. Only when somebody needs to know whether it has been
 * reached is the device asked, or an event recorded. That keeps events out of kiln_free. */
#pragma once

#include <kiln/kiln.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum { KILN_MAX_BINS = 64 };

typedef TAILQ_HEAD(kiln_block_list, kiln_block) kiln_block_list;
typedef STAILQ_HEAD(kiln_retired_list, kiln_retired) kiln_retired_list;

typedef struct kiln_lane {
    void *native;
    uint64_t number;
    uint64_t bit;              /* in a block's `users`; 0 past the 64th lane */
    _Atomic uint64_t state;    /* the last ticket, which is even, plus 1 if work came after it */
    _Atomic uint64_t settled;  /* the work up to this ticket is done */
    _Atomic uint64_t blind_at; /* its work may use any block that had been allocated by then */
    _Atomic uint64_t reuses_followed; /* of its kiln_lanes' count */
    atomic_bool is_exposed; /* other code has its stream, and may queue anything at any time */

    /* The context's lock guards the rest. */
    bool is_wrapped; /* the stream is the application's */
    void *fence;     /* an event at `fence_ticket`, or NULL */
    uint64_t fence_ticket;
    size_t guarded_blocks; /* live ones that were reused ahead of its work up to `guard_ticket` */
    uint64_t guard_ticket;
    kiln_retired_list waiting;
    kiln_block_list idle[KILN_MAX_BINS]; /* cached device blocks that no other lane uses */
    LIST_ENTRY(kiln_lane) link;
} kiln_lane;

typedef struct kiln_lanes {
    LIST_HEAD(, kiln_lane) active, spare;
    atomic_size_t count;     /* of the active ones */
    _Atomic uint64_t reuses; /* of blocks ahead of their work, so far */
    size_t made, spare_natives;
} kiln_lanes;

/* A lane's work up to a ticket. */
typedef struct kiln_mark {
    kiln_lane *lane;
    uint64_t ticket;
} kiln_mark;

static inline void kiln_raise_to(_Atomic uint64_t *counter, uint64_t least) {
    uint64_t seen = *counter;
    while (seen < least && !atomic_compare_exchange_weak(counter, &seen, least)) continue;
}

/* To be called after the back end has taken work. */
static inline void kiln_lane_note_work(kiln_lane *lane) {
    if (!(lane->state & 1)) lane->state |= 1;
}

/* Stands for the work queued so far. */
static inline kiln_mark kiln_lane_mark(kiln_lane *lane) {
    if (lane->is_exposed) kiln_lane_note_work(lane);
    uint64_t state = lane->state;
    if (state & 1) atomic_compare_exchange_strong(&lane->state, &(uint64_t){state}, state + 1);
    return (kiln_mark){lane, state + (state & 1)};
}

/* `stream` points to the application's stream, or is NULL. */
kiln_status kiln_lane_acquire(kiln_context *context, void *const *stream, kiln_lane **out);
/* After a wait. */
void kiln_lane_release(kiln_context *context, kiln_lane *lane);

/* The back end's `queue_wait` and `queue_poll`. */
kiln_status kiln_lane_wait(kiln_context *context, kiln_lane *lane);
kiln_status kiln_lane_poll(kiln_context *context, kiln_lane *lane, bool *done);

/* Makes the lane's later work wait for the mark, which may have no lane. */
kiln_status kiln_lane_follow(kiln_context *context, kiln_lane *lane, kiln_mark mark);
/* For work that may use any block: follows the earlier work on all that were reused ahead of it. */
kiln_status kiln_lane_follow_reuses(kiln_context *context, kiln_lane *lane);

/* With the context's lock: the active lane of the least number from `number` up, or NULL. This
 * lets a loop give the lock up, while lanes come and go. */
kiln_lane *kiln_lane_from(const kiln_lanes *lanes, uint64_t number);

/* These need the context's lock. The first never blocks. The second gives the lock up while it
 * waits, and leaves kernels' errors to the queue. */
bool kiln_mark_is_reached(kiln_context *context, kiln_mark mark);
void kiln_mark_await(kiln_context *context, kiln_mark mark);

/* Destroys the back end's queues, whose work is done. */
void kiln_lanes_close(kiln_context *context);
void kiln_lanes_free(kiln_lanes *lanes);
