/* A kernel launch on its way through an executor. */
#pragma once

#include "runtime/cpu/module.h"
#include "runtime/cpu/stream.h"

enum {
    /* An index kernel's unit of work is a run of indices along x, which starts at a multiple of its
     * length. That is this number, or a smaller power of two for a narrow way. */
    KILN_UNIT_INDICES = 32,
    KILN_UNITS_FOR_A_THREAD = 8, /* so many keep the threads evenly busy */
    KILN_MAX_FUSED_GANGS = 256,
    KILN_MAX_RESIDENT_THREADS = 300 << 10, /* as many as the largest GPUs hold at once */
};

struct kiln_cpu_run;

/* Lets the checker follow the reference executor. Calls that name no block refer to the block that
 * was resumed last. */
typedef struct kiln_observer {
    /* `shared` is where dynamic shared memory starts. NULL means that memory has run out. */
    void *(*start_block)(const struct kiln_cpu_run *run, uint64_t unit, char *shared,
                         unsigned threads);
    void (*resume_block)(void *block);
    void (*end_block)(void *block);
    void (*pass_barrier)(void);
    void (*pass_grid)(uint64_t count); /* the block passes its count-th grid sync, from 1 */
    void (*meet_in_warp)(unsigned first_thread, uint64_t lanes);
    void (*give_way)(void); /* lets other work run, since the blocks may be waiting for the host */
    const char *(*find_string)(const char *pointer); /* for printf */
    /* One thread reaches and leaves a named barrier for its whole warp. `is_short` means that
     * warps which it waited for can never come. */
    void (*reach_named_barrier)(unsigned thread, unsigned id);
    void (*leave_named_barrier)(unsigned thread, unsigned id, bool is_short);
    void (*reset_named_barrier)(unsigned id);
} kiln_observer;

#define EACH_LANE(lane, set)                                                                       \
    for (uint64_t lane##_left = (set), lane;                                                       \
         lane##_left && ((lane) = (uint64_t)__builtin_ctzll(lane##_left), true);                   \
         lane##_left &= lane##_left - 1)

/* Which way a launch runs, and how long that takes. It belongs to trial.c. */
typedef struct kiln_cpu_trial {
    struct kiln_cpu_ways *ways; /* those that the function had when the launch was made */
    atomic_uint state;
    const struct kiln_cpu_entrant *entrant;
    kiln_contest *contest; /* NULL unless the launch is timed */
    _Atomic uint64_t nanoseconds, timed_units, done_units;
} kiln_cpu_trial;

/* A running launch. Its units of work are blocks, or runs of indices, with x varying fastest. */
typedef struct kiln_cpu_run {
    kiln_task task;
    kiln_cpu_function *function;
    const kiln_cpu_gangs *gangs; /* NULL on the reference executor */
    const char *name;
    const void *arguments;
    kiln_range range;
    uint64_t units[3];
    unsigned threads_per_unit;
    /* The threads of all the extra blocks that reference.c has started. */
    _Atomic uint64_t guest_threads;
    _Atomic uint64_t halvings; /* of the patience in turns.c */
    /* For grid.c: how often a block has arrived at a grid sync, and whether one never will again.
     */
    _Atomic uint64_t grid_arrivals;
    atomic_bool has_lost_block;
    kiln_cpu_trial trial;
    const kiln_observer *observer; /* may be NULL */
    void *observer_state;
} kiln_cpu_run;

/* Fills in the units from the function and the range. */
void kiln_cpu_count_units(kiln_cpu_run *run);
kiln_status kiln_cpu_launch_kernel(void *stream, const kiln_dispatch *dispatch);

/* execute.c. Runs units on this thread, on a stack and in a floating-point mode of Kiln's own. */
void kiln_cpu_execute(kiln_cpu_run *run, uint64_t first, uint64_t count);
/* What this thread is executing. */
kiln_cpu_run *kiln_cpu_current_run(void);
/* Returns page-aligned memory for this thread, valid until the next call. If it returns NULL, the
 * launch has failed. */
void *kiln_cpu_scratch(size_t bytes);
/* Fresh pages that cost nothing until touched; NULL if there are none. */
void *kiln_cpu_reserve(size_t bytes);
void kiln_cpu_out_of_memory(void);
/* Returns the size of a block's shared memory, and sets `*origin` to the offset of its dynamic
 * part. */
size_t kiln_cpu_shared_bytes(const kiln_cpu_run *run, uint64_t static_bytes, size_t *origin);

/* Blocks, or indices, [x, x + nx) by [y, y + ny) in plane z. */
typedef struct kiln_tile {
    int64_t x, nx, y, ny, z;
} kiln_tile;
/* Takes the largest rectangle from the front of the range of units. Returns false if none are
 * left. */
bool kiln_cpu_next_tile(const kiln_cpu_run *run, uint64_t *first, uint64_t *count, kiln_tile *tile);

/* vector.c. Any part of a launch may run on other gangs than the rest, if both kinds keep its
 * order of units. */
void kiln_cpu_run_gangs(const kiln_cpu_run *run, const kiln_cpu_gangs *gangs, uint64_t first,
                        uint64_t count);
/* Lists the gangs of a block, and returns their number. */
uint32_t kiln_cpu_divide_block(const kiln_cpu_run *run, const kiln_cpu_gangs *layout,
                               kiln_cpu_gang *gangs);
bool kiln_cpu_keeps_order(const kiln_cpu_gangs *gangs);
/* The number of parts into which such gangs can divide the range; 0 if they cannot run it. */
uint64_t kiln_cpu_reordered_units(const kiln_cpu_function *function, const kiln_cpu_gangs *gangs,
                                  const kiln_range *range);

/* trial.c. Returns the launch's gangs, and chooses them if nobody has. A launch that starts at once
 * can call it, and spare its threads the agreeing. */
const kiln_cpu_gangs *kiln_cpu_choose_way(kiln_cpu_run *run);

/* trial.c and reference.c */
void kiln_cpu_run_vector(kiln_cpu_run *run, uint64_t first, uint64_t count);
void kiln_cpu_run_reference(kiln_cpu_run *run, uint64_t first, uint64_t count);
