/* A host function that holds a queue up until the test lets it go. */
#pragma once

#include "tests/support/support.h"

#include <semaphore.h>
#include <time.h>

enum { GATE_SECONDS = 10 };

typedef struct gate {
    sem_t is_open;
    bool has_timed_out; /* so something waited for the queue that should not have */
} gate;

static void wait_at_gate(void *user) {
    gate *g = user;
    struct timespec limit = {.tv_sec = time(NULL) + GATE_SECONDS};
    g->has_timed_out = sem_timedwait(&g->is_open, &limit) != 0;
}

static inline void close_gate(gate *g, kiln_queue *queue) {
    assert_int_equal(sem_init(&g->is_open, 0, 0), 0);
    assert_ok(kiln_queue_call(queue, wait_at_gate, g));
}

static inline void open_gate(gate *g) { sem_post(&g->is_open); }

static inline void wait_past_gate(gate *g, kiln_queue *queue) {
    assert_ok(kiln_queue_wait(queue));
    assert_false(g->has_timed_out);
}

static inline void open_gate_and_wait(gate *g, kiln_queue *queue) {
    open_gate(g);
    wait_past_gate(g, queue);
}
