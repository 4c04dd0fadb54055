/* Mutexes with a place in one order. A thread takes locks from the top of the list downwards, so no
 * two threads can wait for each other. A debug build asserts that, and that a function which needs
 * a lock has it. Each lock is taken and released in the one file that is named beside it. */
#pragma once

#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <time.h>

typedef enum kiln_lock_rank {
    KILN_LOCK_QUEUE_TURN,  /* a launch that waits, until it has its results: binding/staging.c */
    KILN_LOCK_EMBEDDED,    /* the list of embedded files, also while they are visited:
                              source/embedded.c */
    KILN_LOCK_RECORDING,   /* the graph that a queue records: queue/graph_record.c */
    KILN_LOCK_GRAPH,       /* a recorded graph: queue/graph.c */
    KILN_LOCK_PROGRAM,     /* a program's kernels, also while one builds: program/program.c */
    KILN_LOCK_VARIANTS,    /* a kernel's variants, also while one builds: variant/table.c */
    KILN_LOCK_REPLICAS,    /* the copies of a module's variables: kernel/replicas.c */
    KILN_LOCK_SCHEDULER,   /* an out-of-order queue: queue/scheduler.c */
    KILN_LOCK_STOPWATCH,   /* a context's timed work: watch/stopwatch.c */
    KILN_LOCK_MEMORY,      /* a context's streams and allocations: memory/memory.c */
    KILN_LOCK_REGISTRY,    /* the search for devices and compilers: device/registry.c */
    KILN_LOCK_GPU_MODULE,  /* a GPU module's functions: gpu/module.c */
    KILN_LOCK_GPU_LINK,    /* where a GPU module's kernels report, through a launch: gpu/launch.c */
    KILN_LOCK_GPU_TIMING,  /* a GPU function's timed launches: gpu/timing.c */
    KILN_LOCK_GPU_STREAMS, /* a GPU context's streams by their IDs: gpu/stream.c */
    KILN_LOCK_GPU_STAGING, /* a GPU stream's pinned pages: gpu/staging.c */
    KILN_LOCK_CPU_STREAM,  /* a CPU stream's tasks, also while a small one runs: cpu/stream.c */
    KILN_LOCK_CHECK_TURN,  /* the right to run checked work: cpu/check/watch.c */
    KILN_LOCK_CHECK_OPS,   /* the checker's queued work: cpu/check/ops.c */
    KILN_LOCK_CHECK_ARENA, /* the checker's memory: cpu/check/arena.c */
    KILN_LOCK_LAST,        /* any other; nothing is locked while one of these is held */
} kiln_lock_rank;

typedef struct kiln_lock {
    pthread_mutex_t mutex;
    kiln_lock_rank rank;
} kiln_lock;

#define KILN_LOCK(rank) {PTHREAD_MUTEX_INITIALIZER, rank}
/* The thread that holds it may take it again. */
#define KILN_RECURSIVE_LOCK(rank) {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, rank}
/* A thread that finds it taken spins for a moment before it sleeps. */
#define KILN_SPINNING_LOCK(rank) {PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, rank}

#ifdef NDEBUG
static inline void kiln_lock_take(kiln_lock *lock) { pthread_mutex_lock(&lock->mutex); }
static inline void kiln_lock_release(kiln_lock *lock) { pthread_mutex_unlock(&lock->mutex); }
#define KILN_ASSERT_HELD(lock) ((void)(lock))
#else
void kiln_lock_take(kiln_lock *lock);
void kiln_lock_release(kiln_lock *lock);
bool kiln_lock_is_held(const kiln_lock *lock);
#define KILN_ASSERT_HELD(lock) assert(kiln_lock_is_held(lock))
#endif

/* Releases the lock until the condition is signalled. */
static inline void kiln_lock_wait(kiln_lock *lock, pthread_cond_t *condition) {
    KILN_ASSERT_HELD(lock);
    pthread_cond_wait(condition, &lock->mutex);
}

/* The same, but at most until `deadline`, a time of CLOCK_MONOTONIC. False once that has passed. */
static inline bool kiln_lock_wait_until(kiln_lock *lock, pthread_cond_t *condition,
                                        const struct timespec *deadline) {
    KILN_ASSERT_HELD(lock);
    return !pthread_cond_clockwait(condition, &lock->mutex, CLOCK_MONOTONIC, deadline);
}

/* For pthread_atfork. Kiln does not control the order of its handlers, so these skip the lock-order
 * check. */
static inline void kiln_lock_before_fork(kiln_lock *lock) { pthread_mutex_lock(&lock->mutex); }
static inline void kiln_lock_after_fork(kiln_lock *lock) { pthread_mutex_unlock(&lock->mutex); }
