/* What a kernel does besides filling its buffers: printf, assert and device variables. */
#include "one_block.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void printf_formats_each_threads_arguments(void **state) {
    (void)state;
    FILE *capture = fopen(test_path("stdout"), "w+");
    fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    if (!capture || saved < 0 || dup2(fileno(capture), STDOUT_FILENO) < 0) err(EXIT_FAILURE, "dup");
    run(
        (kiln_source) {
            .text = KERNEL(if (threadIdx.x % 20 == 3)
                               printf("[%2u %c %s %5.2f %lld %#x %e 100%%]\n", threadIdx.x, 'k',
                                      "text", threadIdx.x * 0.5f, -(1ll << 40), 255, 1e-3);
                           if (threadIdx.x == 0) printf("plain\n"); if (threadIdx.x == 1)
                               printf("%d %hd %hu %x|% d\n", -1, 65535, -1, -1, 2);)
        },
        40);
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);

    char text[256] = "";
    ssize_t length = pread(fileno(capture), text, sizeof text - 1, 0);
    fclose(capture);
    assert_contains(text, "[ 3 k text  1.50 -1099511627776 0xff 1.000000e-03 100%]\n");
    assert_contains(text, "[23 k text 11.50 -1099511627776 0xff 1.000000e-03 100%]\n");
    assert_contains(text, "plain\n");
    assert_contains(text, "-1 -1 65535 ffffffff| 2\n");
    assert_int_equal(length, 2 * 56 + 6 + 24);
}

static const char asserting[] =
    "#include <assert.h>\n" KERNEL(assert(threadIdx.x != 5); out[threadIdx.x] = 1;);

static void a_failed_assertion_stops_its_thread_and_names_its_place(void **state) {
    (void)state;
    kiln_program *program = build((kiln_source){.text = asserting, .name = "check.cu"});
    uint64_t *out = start(program, 8);
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL,
                 "check.cu:2: assertion failed: threadIdx.x != 5");
    assert_int_equal(out[5], 0);

    out = start(program, 5);
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(out[4], 1);
    kiln_program_release(program);
}

static void ndebug_turns_assertions_off(void **state) {
    (void)state;
    const char *defines[] = {"NDEBUG", NULL};
    assert_int_equal(run((kiln_source){.text = asserting, .defines = defines}, 8)[5], 1);
    kiln_source bare = {.text = KERNEL(assert(!out); *out = 1;), .defines = defines };
    assert_int_equal(*run(bare, 1), 1);
}

static void the_host_reads_and_writes_variables_by_name(void **state) {
    (void)state;
    kiln_program *program = build((kiln_source) {
        .text = "__constant__ int weights[2] = {1, 1}; __device__ int total = 5;\n" KERNEL(
            atomicAdd(&total, weights[threadIdx.x % 2]);)
    });
    int weights[] = {100, 3}, total = 0;
    assert_ok(kiln_variable_write(test_queue, program, "weights", weights, sizeof weights));
    start(program, 4);
    assert_ok(kiln_variable_read(test_queue, program, "total", &total, sizeof total));
    assert_int_equal(total, 5 + 2 * (100 + 3));
    kiln_program_release(program);
}

static void a_users_defines_do_not_reach_the_dialects_own_code(void **state) {
    (void)state;
    const char *defines[] = {"T=float", "A=2", "X=3", "n=4", "size=5", "value=6", "text=7", NULL};
    kiln_source source = {
        .text = KERNEL(*out = floorf((T)A * X) + n + size + value + text;),
        .defines = defines
    };
    assert_int_equal(*run(source, 1), 28);
}

static void a_loop_that_waits_for_the_clock_ends(void **state) {
    (void)state;
    kiln_source source = {
        .text = KERNEL(long long start = clock64(); while (clock64() - start < 10000){};
                       out[threadIdx.x] = clock64() - start;)
    };
    assert_in_range(run(source, 40)[39], 10000, INT64_MAX);
}

TEST_MAIN(cmocka_unit_test(a_loop_that_waits_for_the_clock_ends),
          cmocka_unit_test(printf_formats_each_threads_arguments),
          cmocka_unit_test(a_failed_assertion_stops_its_thread_and_names_its_place),
          cmocka_unit_test(ndebug_turns_assertions_off),
          cmocka_unit_test(the_host_reads_and_writes_variables_by_name),
          cmocka_unit_test(a_users_defines_do_not_reach_the_dialects_own_code))
