/* Many host threads on one context. cmocka is not thread-safe, so threads only return verdicts. */
#include "tests/support/support.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 6, ROUNDS = 40, COUNT = 5000 };

KILN_FOR(add, (i), (int *values, int step), { values[i] += step; })

typedef struct job {
    int number;
    bool (*run)(int number);
    bool passed;
} job;

static void *start(void *argument) {
    job *work = argument;
    work->passed = work->run(work->number);
    if (!work->passed) fprintf(stderr, "thread %d: %s\n", work->number, kiln_last_error());
    return NULL;
}

static void run_on_threads(bool (*run)(int number)) {
    pthread_t threads[THREADS];
    job jobs[THREADS];
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (job){i + 1, run, false};
        assert_int_equal(pthread_create(&threads[i], NULL, start, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) assert_true(jobs[i].passed);
}

static bool add_up(kiln_queue *queue, int step) {
    for (int round = 0; round < (test_is_on("check") ? ROUNDS / 10 : ROUNDS); round++) {
        int *values, last;
        kiln_event *event = NULL;
        bool failed = KILN_ALLOC(queue, KILN_MEMORY_DEVICE, COUNT, &values) ||
                      KILN_ZERO(queue, values, COUNT) ||
                      KILN_LAUNCH(queue, add, kiln_over(COUNT), values, step) ||
                      kiln_event_record(queue, &event) ||
                      KILN_LAUNCH(queue, add, kiln_over(COUNT), values, round) ||
                      KILN_COPY(queue, &last, values + COUNT - 1, 1) || kiln_free(queue, values) ||
                      kiln_event_wait(event) || kiln_queue_wait(queue);
        kiln_event_release(event);
        if (failed || last != step + round) return false;
    }
    return true;
}

static bool use_the_shared_queue(int number) { return add_up(test_queue, number); }

static bool use_own_queue(int number) {
    kiln_queue *queue = NULL;
    bool passed = !kiln_queue_create(test_context, NULL, &queue) && add_up(queue, number);
    kiln_queue_release(queue);
    return passed;
}

static bool use_own_context(int number) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    bool passed = !kiln_context_create(&(kiln_context_options){.device = test_device}, &context) &&
                  !kiln_queue_create(context, NULL, &queue) && add_up(queue, number);
    kiln_context_release(context);
    kiln_queue_release(queue);
    return passed;
}

/* Odd threads have an error, which must be their own. */
static bool build_own_program(int number) {
    char text[100], name[20];
    snprintf(name, sizeof name, "name_%d", number);
    snprintf(text, sizeof text, number % 2 ? "int x = %s;" : "__global__ void %s() {}", name);
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    kiln_status status = kiln_program_create(test_context, &(kiln_source){.text = text}, &program);
    if (number % 2) return status == KILN_ERROR_COMPILE && strstr(kiln_last_error(), name);
    bool failed = status || kiln_program_kernel(program, name, &kernel) ||
                  kiln_launch(test_queue, kernel, kiln_over(COUNT), NULL, 0);
    kiln_program_release(program);
    return !failed && !kiln_queue_wait(test_queue);
}

static void threads_that_first_use_a_kernel_together_compile_it_once(void **state) {
    (void)state;
    run_on_threads(use_the_shared_queue);
    assert_int_equal(kiln_context_stats(test_context).compiles, 1);
}

static void threads_come_and_go_with_their_own_queues(void **state) {
    (void)state;
    run_on_threads(use_own_queue);
    assert_int_equal(kiln_context_stats(test_context).live_blocks, 0);
}

static void threads_have_their_own_contexts(void **state) {
    (void)state;
    run_on_threads(use_own_context);
}

static void threads_compile_at_once_and_keep_their_own_errors(void **state) {
    (void)state;
    run_on_threads(build_own_program);
}

TEST_MAIN(cmocka_unit_test(threads_that_first_use_a_kernel_together_compile_it_once),
          cmocka_unit_test(threads_come_and_go_with_their_own_queues),
          cmocka_unit_test(threads_have_their_own_contexts),
          cmocka_unit_test(threads_compile_at_once_and_keep_their_own_errors))
