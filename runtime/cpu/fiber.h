/* What fibers.c and turns.c share. */
#pragma once

#include "runtime/cpu/fibers.h"

typedef enum {
    UNSTARTED,
    PAUSED,
    READY,
    YIELDED,
    IN_WARP_CALL,
    AT_BARRIER,
    AT_NAMED_BARRIER,
    DONE
} fiber_state;

typedef struct fiber {
    kiln_cpu_thread thread; /* first, as kernels know only this */
    kiln_block *block;
    void *context;
    char *stack;
    fiber_state state;
    uint32_t call, value, from_lane;
    uint64_t mask, result;
    uint32_t last_site; /* of its last yield */
    /* What it read when it last came round a loop, unless it has stored since. */
    const void *polled;
    bool may_be_waiting; /* at this yield */
    bool is_impatient; /* it was once held for the longest time, and the others did not catch up */
    bool rereads;      /* it has come round a loop to a read */
    unsigned rounds_held;

    /* In vector code. `active` and `held` are from its last call of kiln_cpu_wait. */
    uint64_t lanes, active, held;
    uint64_t held_for; /* the iterations for which it has had lanes held */
} fiber;

/* In vector code a gang takes the place of a warp. It runs on its first fiber until it is split. */
typedef struct kiln_gang {
    kiln_cpu_gang place;
    kiln_tile tile;
    unsigned live;
    fiber *resident; /* whose state is on the gang's stack */
    char *copies;    /* room for the state of each fiber; NULL until the gang is split */
} kiln_gang;

/* What has arrived since the barrier was last passed. */
typedef struct {
    unsigned warps, votes;
    unsigned threads; /* that it expects, or 0 for all that have not returned */
} kiln_named_barrier;

struct kiln_block {
    kiln_cpu_run *run;
    void *scheduler, *observed;
    kiln_gang *gangs; /* NULL on the reference executor */
    char *shared;     /* its dynamic part */
    unsigned thread_count, warp_size, live, at_barrier;
    enum { KILN_GRID_APART, KILN_GRID_JOINING, KILN_GRID_WAITING } grid_state;
    uint64_t grid_syncs; /* that it has arrived at */
    char *fresh_stacks;
    kiln_named_barrier named[KILN_CPU_NAMED_BARRIERS];
    bool has_woken; /* a named barrier has made threads ready in this round */
    /* A thread that never waits passes its stack, still cached, to the next. */
    unsigned spare_count;
    char *spare_stacks[KILN_CPU_MAX_BLOCK_THREADS];
    fiber fibers[];
};

/* fibers.c. Returns when the scheduler gives the fiber its next turn. */
void kiln_fiber_suspend(fiber *f, fiber_state state);

/* named_barrier.c. Call it when no thread can go on. It lets the warps at one barrier pass, and
 * returns false if none wait. */
bool kiln_named_barriers_release(kiln_block *block);

/* grid.c. For a block that has joined the grid, once all its threads are at the barrier. Returns
 * whether they may go on. If they never can, it fails the launch and ends the block. */
bool kiln_grid_pass(kiln_block *block);

/* turns.c. A gang's frame lies above its stack. */
size_t kiln_gang_stack_bytes(const kiln_cpu_run *run);
/* Sets up the block's gangs, and the first fiber of each. */
void kiln_gangs_start(kiln_block *block, const kiln_cpu_gang *places, kiln_tile unit);
kiln_gang *kiln_gang_of(const fiber *f);
void kiln_gang_run(fiber *f);
/* Puts the state of a fiber that has started back on its gang's stack. */
void kiln_gang_resume(fiber *f);
/* Call it when a fiber has ended. Returns whether its gang has too. */
bool kiln_gang_end(fiber *f);
/* Ends the block's threads where they are. */
void kiln_block_abandon(kiln_block *block);
/* Call it before each round, with a gang's first fiber. It splits the fibers that are due. */
void kiln_gang_review(fiber *first);
