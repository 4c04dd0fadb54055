/* Seeded random programs give the same memory in order, out of order, and replayed from a graph, as
 * on the host. The checker also reports any two steps that conflict and were left unordered. */
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFERS = 10, COUNT = 256, STEPS = 120, SEEDS = 12 };

KILN_COMMON(
    typedef struct {
        unsigned *to;
        const unsigned *from;
    } pair;
    static inline unsigned stir(unsigned a, unsigned b, int rounds) {
        for (int k = 0; k < rounds; k++) a = (a ^ a >> 9) * 2654435761U + b;
        return a;
    })
KILN_FOR(plain, (i), (unsigned *to, const unsigned *from, int n),
         { to[i] = stir(to[i], from[i], n); })
KILN_FOR(cast_away, (i), (const unsigned *to, const unsigned *from, int n),
         { ((unsigned *)to)[i] = stir(to[i], from[i], n); })
KILN_FOR(in_struct, (i), (pair p, int n), { p.to[i] = stir(p.to[i], p.from[i], n); })
KILN_FOR(in_memory, (i), (const uintptr_t *table, const unsigned *from, int n), {
    unsigned *to = *(unsigned *const *)table;
    to[i] = stir(to[i], from[i], n);
})
KILN_FOR(store_address, (i), (uintptr_t *table, uintptr_t address), { *table = address; })

enum { CAST_AWAY, IN_STRUCT, DECLARED, IN_MEMORY, INTERIOR, COPY, FILL, MOVE, CALL, READ, PLAIN };
enum { PINNED_BUFFERS = 2, CHOICES = 2 * PLAIN };

typedef struct run {
    kiln_queue *queue;
    unsigned *buffers[BUFFERS], model[BUFFERS][COUNT];
    uintptr_t *table;
    unsigned seed;
    bool is_recording;
} run;

static int below(run *r, int limit) { return rand_r(&r->seed) / 7 % limit; }

static unsigned *allocate(const run *r, int buffer) {
    unsigned *block = NULL;
    assert_ok(KILN_ALLOC(r->queue, buffer < PINNED_BUFFERS ? KILN_MEMORY_HOST : KILN_MEMORY_DEVICE,
                         COUNT, &block));
    return block;
}

static void negate(void *buffer) {
    for (int i = 0; i < COUNT; i++) ((unsigned *)buffer)[i] = ~((unsigned *)buffer)[i];
}

static kiln_status launch(run *r, int choice, int a, int b) {
    kiln_queue *q = r->queue;
    /* A few kernels are slow, so that what should wait for them would otherwise get ahead. */
    int n = below(r, 6) || test_is_on("check") ? 1 + below(r, 3) : 3000;
    int skipped = choice == INTERIOR ? below(r, COUNT) : 0;
    for (int i = skipped; i < COUNT; i++) r->model[a][i] = stir(r->model[a][i], r->model[b][i], n);
    unsigned *to = r->buffers[a] + skipped, *from = r->buffers[b] + skipped;
    kiln_range all = kiln_over(COUNT - skipped);
    const kiln_access accesses[] = {{to, true}, {from, false}, {NULL, false}};
    switch (choice) {
    case CAST_AWAY: return KILN_LAUNCH(q, cast_away, all, to, from, n);
    case IN_STRUCT: return KILN_LAUNCH(q, in_struct, all, ((pair){to, from}), n);
    case DECLARED:
        return KILN_LAUNCH(q, in_struct, kiln_accessing(all, accesses), ((pair){to, from}), n);
    case IN_MEMORY:
        assert_ok(KILN_LAUNCH(q, store_address, kiln_over(1), r->table, (uintptr_t)to));
        return KILN_LAUNCH(q, in_memory, all, r->table, from, n);
    default: return KILN_LAUNCH(q, plain, all, to, from, n);
    }
}

static void compare(const run *r, int buffer) {
    unsigned host[COUNT];
    assert_ok(KILN_COPY(r->queue, host, r->buffers[buffer], COUNT));
    assert_int_equal(memcmp(host, r->model[buffer], sizeof host), 0);
}

static void take_step(run *r) {
    int choice = below(r, CHOICES), a = below(r, BUFFERS);
    int b = (a + 1 + below(r, BUFFERS - 1)) % BUFFERS;
    unsigned *old = r->buffers[a], value = r->seed;
    if (choice == CAST_AWAY && test_is_on("check")) choice = PLAIN; /* it would be a finding */
    if (choice == COPY) {
        memcpy(r->model[a], r->model[b], sizeof *r->model);
        assert_ok(KILN_COPY(r->queue, old, r->buffers[b], COUNT));
    } else if (choice == FILL) {
        for (int i = 0; i < COUNT / 2; i++) r->model[a][i] = value;
        assert_ok(kiln_fill(r->queue, old, &value, sizeof value, COUNT / 2 * sizeof value));
    } else if (choice == MOVE) {
        r->buffers[a] = allocate(r, a);
        assert_ok(KILN_COPY(r->queue, r->buffers[a], old, COUNT) || kiln_free(r->queue, old));
    } else if (choice == CALL) {
        negate(r->model[a % PINNED_BUFFERS]);
        assert_ok(kiln_queue_call(r->queue, negate, r->buffers[a % PINNED_BUFFERS]));
    } else if (choice == READ) {
        if (!r->is_recording) compare(r, a);
    } else {
        assert_ok(launch(r, choice, a, b));
    }
}

static void run_program(unsigned seed, bool out_of_order, bool as_graph) {
    static run r;
    char name[32];
    kiln_graph *graph = NULL;
    snprintf(name, sizeof name, "seed %u", seed);
    r = (run){.seed = seed, .is_recording = as_graph};
    assert_ok(kiln_queue_create(test_context, &(kiln_queue_options){name, out_of_order}, &r.queue));
    assert_ok(KILN_ALLOC(r.queue, KILN_MEMORY_DEVICE, 1, &r.table));
    for (int k = 0; k < BUFFERS; k++) {
        for (int i = 0; i < COUNT; i++) r.model[k][i] = (unsigned)rand_r(&r.seed);
        r.buffers[k] = allocate(&r, k);
        assert_ok(KILN_COPY(r.queue, r.buffers[k], r.model[k], COUNT));
    }
    if (as_graph) assert_ok(kiln_graph_begin(r.queue));
    for (int step = 0; step < STEPS; step++) take_step(&r);
    if (as_graph) assert_ok(kiln_graph_end(r.queue, &graph) || kiln_graph_replay(r.queue, graph));
    kiln_graph_release(graph);
    for (int k = 0; k < BUFFERS; k++) {
        compare(&r, k);
        assert_ok(kiln_free(r.queue, r.buffers[k]));
    }
    assert_ok(kiln_free(r.queue, r.table) || kiln_queue_wait(r.queue));
    kiln_queue_release(r.queue);
}

static void in_order(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS / 4; seed++) run_program(seed, false, seed % 2);
}

static void out_of_order(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS; seed++) run_program(seed, true, false);
}

static void recorded_out_of_order(void **state) {
    (void)state;
    for (unsigned seed = 0; seed < SEEDS / 2; seed++) run_program(seed, true, true);
}

TEST_MAIN(cmocka_unit_test(in_order), cmocka_unit_test(out_of_order),
          cmocka_unit_test(recorded_out_of_order))
