/* What kernels report: kiln_raise, assert and printf. */
#include "tests/device/busy.h"
#include "tests/support/support.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

KILN_COMMON(static inline int checked(int value) {
    if (value < 0) kiln_raise("negative density: 100% \"wrong\"");
    return value;
})

KILN_FOR(store, (i), (int *out, int bad), { out[i] = checked(i == bad ? -1 : 1); })
KILN_FOR(always, (i), (), { kiln_raise("always"); })
KILN_FOR(greet, (i), (double x), { printf("index %d has %.2f and %s\n", (int)i, x, "text"); })

static void a_raise_stops_one_thread_and_fails_one_wait(void **state) {
    (void)state;
    int *out = test_zeros(1000 * sizeof *out);
    assert_ok(KILN_LAUNCH(test_queue, store, kiln_over(1000), out, 123));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL,
                 "negative density: 100% \"wrong\"");
    assert_contains(kiln_last_error(), "kernel \"store\"");
    assert_contains(kiln_last_error(), "queue 0");
    for (int i = 0; i < 1000; i++) assert_int_equal(out[i], i != 123);

    assert_ok(KILN_LAUNCH(test_queue, store, kiln_over(1000), out, -1));
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(out[123], 1);
}

static void the_first_error_survives_copies_and_later_errors(void **state) {
    (void)state;
    int *out = test_zeros(sizeof *out), host;
    assert_ok(KILN_LAUNCH(test_queue, always, kiln_over(100000)));
    assert_ok(KILN_LAUNCH(test_queue, store, kiln_over(1), out, 0));
    assert_ok(KILN_COPY(test_queue, &host, out, 1));
    kiln_status status = KILN_OK;
    for (bool done = false; !done && !status;) status = kiln_queue_poll(test_queue, &done);
    assert_fails(status, KILN_ERROR_KERNEL, "always");
    assert_ok(kiln_queue_wait(test_queue));
}

static void an_error_goes_to_the_queue_that_launched_it(void **state) {
    (void)state;
    kiln_queue *other;
    assert_ok(kiln_queue_create(test_context, &(kiln_queue_options){.name = "other"}, &other));
    int *mine = test_zeros(sizeof *mine), *theirs = test_zeros(BUSY_THREADS * sizeof *theirs);
    for (int round = 0; round < 3; round++) {
        assert_ok(STORE_LATE(other, theirs, 1));
        assert_ok(KILN_LAUNCH(other, store, kiln_over(1), theirs, 0));
        assert_ok(KILN_LAUNCH(test_queue, store, kiln_over(1), mine, -1));
        assert_ok(kiln_queue_wait(test_queue));
        assert_fails(kiln_queue_wait(other), KILN_ERROR_KERNEL, "\"other\"");
    }
    kiln_queue_release(other);
}

static void a_failed_assert_names_its_place_and_kernel(void **state) {
    (void)state;
    kiln_program *program = test_program("__noinline__ void check(int n) {\n"
                                         "    assert(n > 1);\n"
                                         "}\n"
                                         "__global__ void first(int n) { check(n); }\n"
                                         "__global__ void second(int n) { check(n); }\n");
    assert_ok(kiln_launch(test_queue, test_kernel(program, "first"), kiln_over(64),
                          (kiln_arg[]){KILN_ARG(2)}, 1));
    assert_ok(kiln_launch(test_queue, test_kernel(program, "second"), kiln_over(64),
                          (kiln_arg[]){KILN_ARG(1)}, 1));
    kiln_program_release(program);
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL,
                 "kernel.cu:2: assertion failed: n > 1");
    assert_contains(kiln_last_error(), "kernel \"second\"");
}

static void keep_warning(const char *message, void *user) { snprintf(user, 256, "%s", message); }

static void an_error_that_no_wait_took_becomes_a_warning(void **state) {
    (void)state;
    char warning[256] = "";
    kiln_queue *queue;
    assert_ok(kiln_queue_create(test_context, NULL, &queue));
    assert_ok(KILN_LAUNCH(queue, always, kiln_over(1)));
    assert_fails(kiln_queue_wait(NULL), KILN_ERROR_ARGUMENT, "queue is NULL");
    kiln_set_log_callback(keep_warning, warning);
    kiln_queue_release(queue);
    kiln_set_log_callback(NULL, NULL);
    assert_contains(warning, "always");
    assert_contains(kiln_last_error(), "queue is NULL");
}

static void a_wait_brings_out_what_was_printed(void **state) {
    (void)state;
    char text[100] = "";
    int file = open(test_write("output", ""), O_RDWR), terminal = dup(STDOUT_FILENO);
    if (file < 0 || terminal < 0) err(EXIT_FAILURE, "cannot redirect the output");
    assert_true(!fflush(stdout) && dup2(file, STDOUT_FILENO) >= 0);
    kiln_status status =
        KILN_LAUNCH(test_queue, greet, kiln_starting_at(kiln_over(1), 7, 0, 0), 1.5);
    if (!status) status = kiln_queue_wait(test_queue);
    assert_true(!fflush(stdout) && dup2(terminal, STDOUT_FILENO) >= 0);
    assert_ok(status);
    assert_true(pread(file, text, sizeof text - 1, 0) >= 0);
    assert_string_equal(text, "index 7 has 1.50 and text\n");
    close(file);
    close(terminal);
}

TEST_MAIN(cmocka_unit_test(a_raise_stops_one_thread_and_fails_one_wait),
          cmocka_unit_test(the_first_error_survives_copies_and_later_errors),
          cmocka_unit_test(an_error_goes_to_the_queue_that_launched_it),
          cmocka_unit_test(a_failed_assert_names_its_place_and_kernel),
          cmocka_unit_test(an_error_that_no_wait_took_becomes_a_warning),
          cmocka_unit_test(a_wait_brings_out_what_was_printed))
