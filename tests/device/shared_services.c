/* Threads that allocate, free, record and make queues at once, in one context. */
#include "tests/support/support.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4, ROUNDS = 150, MOST = 3000 };

KILN_FOR(set, (i), (int *out, int value), { out[i] = value; })
KILN_FOR(add, (i), (int *out, const int *in), { out[i] += in[i]; })

static kiln_queue *common;

static bool take_turn(kiln_queue *own, unsigned *seed, int value) {
    kiln_queue *second = rand_r(seed) % 2 ? common : own;
    int count = 1 + rand_r(seed) % MOST, *a, *b, host = 0;
    kiln_event *event = NULL;
    kiln_graph *graph = NULL;
    bool records = value % 7 == 0;
    bool failed = KILN_ALLOC(own, KILN_MEMORY_DEVICE, count, &a) ||
                  KILN_ALLOC(own, value % 3 ? KILN_MEMORY_DEVICE : KILN_MEMORY_HOST, count, &b) ||
                  (records && kiln_graph_begin(own)) ||
                  KILN_LAUNCH(own, set, kiln_over(count), a, value) ||
                  KILN_COPY(own, b, a, count) ||
                  (records && (kiln_graph_end(own, &graph) || kiln_graph_replay(own, graph))) ||
                  kiln_event_record(own, &event) || kiln_queue_wait_event(second, event) ||
                  KILN_LAUNCH(second, add, kiln_over(count), b, a) || kiln_free(own, a) ||
                  KILN_COPY(second, &host, b + count - 1, 1) || kiln_free(own, b);
    kiln_event_release(event);
    kiln_graph_release(graph);
    return !failed && host == 2 * value;
}

static void *work(void *state) {
    unsigned *seed = state;
    kiln_queue *own = NULL;
    bool ok = true;
    for (int round = 0; ok && round < (test_is_on("check") ? ROUNDS / 3 : ROUNDS); round++) {
        if (round % 25 == 0) {
            kiln_queue_release(own);
            ok = !kiln_queue_create(test_context, &(kiln_queue_options){NULL, round % 2}, &own);
        }
        ok = ok && take_turn(own, seed, rand_r(seed) % 1000);
        if (ok && round % 40 == 39)
            ok = !kiln_context_trim(test_context) && !kiln_context_wait(test_context);
    }
    if (!ok) print_error("%s\n", kiln_last_error());
    kiln_queue_release(own);
    return ok ? NULL : state;
}

static void each_thread_gets_its_own_results(void **state) {
    (void)state;
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    assert_ok(
        kiln_queue_create(test_context, &(kiln_queue_options){.out_of_order = true}, &common));
    for (unsigned k = 0; k < THREADS; k++) {
        seeds[k] = k;
        assert_int_equal(pthread_create(&threads[k], NULL, work, &seeds[k]), 0);
    }
    int failures = 0;
    for (int k = 0; k < THREADS; k++) {
        void *failure;
        pthread_join(threads[k], &failure);
        failures += failure != NULL;
    }
    kiln_queue_release(common);
    assert_int_equal(failures, 0);
    assert_int_equal(kiln_context_stats(test_context).live_blocks, 0);
}

TEST_MAIN(cmocka_unit_test(each_thread_gets_its_own_results))
