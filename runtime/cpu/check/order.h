/* The running operation and block, and which accesses are ordered before which. */
#pragma once

#include "runtime/cpu/check/check.h"

enum { KILN_MAX_RIVALS = 256, KILN_KNOWN_FLAGS = 6 };

/* What a thread has acquired through atomics: for each of a few addresses, the releases up to some
 * stamp. If there are too many addresses, the oldest entries count for every address. That may hide
 * a race, but never invents one. */
typedef struct kiln_knowledge {
    uint64_t anywhere;
    unsigned count;
    struct kiln_known_flag {
        const void *address;
        uint64_t stamp;
    } flags[KILN_KNOWN_FLAGS];
} kiln_knowledge;

/* A fence publishes what its thread, its warp and its block did before these stamps. */
typedef struct kiln_fenced {
    uint64_t thread, warp, block;
} kiln_fenced;

typedef struct kiln_watched_thread {
    kiln_knowledge knows;
    kiln_fenced fenced[2]; /* for the block, and for the device */
    const void *last_release;
    uint64_t mask;
    uint64_t offered, received; /* by its shuffle, as kiln_check_receive has it */
    unsigned site, from_lane, faults;
    unsigned unset_copy;     /* 1 + the site that last read a struct with unset bits */
    bool has_copied_members; /* one by one, with unset bits, in the copy that it is making */
    bool at_barrier, has_returned;
} kiln_watched_thread;

typedef struct kiln_watched_warp {
    uint64_t all_met;
    uint64_t (*met)[64]; /* met[a][b]: lane a is past what lane b did before this stamp */
} kiln_watched_warp;

enum { KILN_MAX_WARPS = KILN_CPU_MAX_BLOCK_THREADS / 32 };

/* What named barriers have ordered in a block. */
typedef struct kiln_watched_barriers {
    /* past[a][b]: warp a is past what warp b did before this stamp */
    uint64_t past[KILN_MAX_WARPS][KILN_MAX_WARPS];
    /* What the warps that have reached each barrier bring to those that will leave it. */
    struct kiln_brought {
        uint64_t past[KILN_MAX_WARPS];
        kiln_knowledge knows;
        bool has_fenced[2];
    } brought[KILN_CPU_NAMED_BARRIERS];
} kiln_watched_barriers;

typedef struct kiln_watched_op {
    kiln_op *op;
    uint64_t settled;                  /* all earlier stamps are ordered before this operation */
    uint64_t grid_syncs, grid_sync_at; /* how many the grid has passed, and the last one's stamp */
    size_t rival_count;
    const kiln_op *rivals[KILN_MAX_RIVALS];
    struct kiln_window *windows; /* by site */
    void *flags;                 /* a tree: address to knowledge */
    size_t release_count;
    struct kiln_release *releases;
} kiln_watched_op;

typedef struct kiln_watched_block {
    kiln_watched_op *in;
    uint64_t unit, resumed_at, barrier_at;
    unsigned thread_count, warp_size;
    bool uses_flags;
    char *shared; /* its lowest byte */
    kiln_shadow shared_shadow;
    void *unset_stores;           /* a tree, for unset.c */
    kiln_watched_barriers *named; /* NULL until the block uses one */
    kiln_watched_warp warps[KILN_MAX_WARPS];
    kiln_watched_thread threads[];
} kiln_watched_block;

/* These belong to whoever has the turn to run. */
extern __attribute__((visibility("hidden"))) kiln_watched_block *kiln_watched;
extern __attribute__((visibility("hidden"))) uint64_t kiln_check_clock;

/* order.c. Whether the access `r` is certainly ordered before the running block's `thread`.
 * kiln_is_plainly_before is a quick test, which says no when in doubt. */
static inline bool kiln_is_plainly_before(kiln_record r, unsigned thread) {
    const kiln_watched_block *b = kiln_watched;
    return r.stamp < b->in->settled ||
           (r.stamp >= b->resumed_at && (r.thread == thread || r.stamp < b->barrier_at));
}
static inline bool kiln_is_of_launch(kiln_record r) {
    return r.stamp >= kiln_watched->in->op->first_stamp;
}
bool kiln_is_before(kiln_record r, unsigned thread, kiln_actor *other);
bool kiln_actor_of(const kiln_op *op, kiln_record r, kiln_actor *actor);

static inline kiln_record kiln_record_now(kiln_record r, unsigned thread) {
    kiln_record now = {.thread = thread & 1023, .stamp = kiln_check_clock & ((1ULL << 37) - 1)};
    return (kiln_record){.bits = r.bits | now.bits};
}

/* Records an access in a shadow cell. It keeps the earlier records that are not ordered before this
 * one, since those are the likeliest to race with a later access. */
static inline void kiln_remember(kiln_record *cell, unsigned depth, kiln_record mine) {
    kiln_record *last = &cell[depth > 1];
    if (mine.kind == KILN_RECORD_WRITE) {
        cell[0] = mine;
        for (unsigned k = 1; k < depth; k++) cell[k].bits = 0;
    } else if (kiln_is_plainly_before(*last, mine.thread)) {
        bool is_own_write = last->kind == KILN_RECORD_WRITE && last->stamp == mine.stamp;
        if (!is_own_write) *last = mine;
    } else if (depth > 2) {
        if (kiln_is_plainly_before(cell[2], mine.thread)) cell[2] = *last;
        *last = mine;
    }
}

void kiln_order_fence(unsigned thread, bool for_device);
void kiln_order_acquire(unsigned thread, const void *address);
void kiln_order_release(unsigned thread, const void *address);
void kiln_order_barrier(void);
/* The running block passes its count-th grid-wide sync. */
void kiln_order_grid(uint64_t count);
/* Lanes that meet at a warp function share what they have acquired through atomics. Only __syncwarp
 * also orders their own accesses. */
void kiln_order_meet(unsigned first_thread, uint64_t lanes, bool is_syncwarp);
/* A warp that leaves a named barrier is past what the others did before they reached it. */
void kiln_order_reach_named(unsigned thread, unsigned id);
void kiln_order_leave_named(unsigned thread, unsigned id);
void kiln_order_reset_named(unsigned id);
void kiln_order_end(kiln_watched_op *in);

/* watch.c. Runs an operation in its turn. Outside a launch's blocks, kiln_watched has one thread.
 */
void kiln_watch(kiln_op *op);
/* Waits for the turn, since the running operation may be describing a rival's kernel. */
void kiln_watch_forget_program(const kiln_check_program *program);
/* The `run` of a launch. */
void kiln_watch_launch(kiln_op *op);
kiln_actor kiln_running_actor(unsigned thread, unsigned site);
void kiln_watch_out_of_memory(void);
/* Makes room for one more item in an array of `count` items. The array must come from this
 * function. */
bool kiln_make_room(void **items, size_t count, size_t size);
