/* A program of several files. */
#include "tests/single_source/neighbour.h"
#include "tests/single_source/shared.h"
#include "tests/support/support.h"

KILN_COMMON(enum {MARK = 1};)
KILN_FOR(mark, (i), (int *out), { out[i] = MARK; })

KILN_INCLUDE("neighbour.h")
KILN_FOR(cubes, (i), (int *out), { out[i] = cube((int)i); })

KILN_DECLARE(undeclared, (int *out))

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type. */
#define DEFINE_THIRDS(real) KILN_FOR(thirds_##real, (i), (real * y, real x), { y[i] = x / 3; })
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_THIRDS(float)
DEFINE_THIRDS(double)

static void kernels_launch_from_other_files_and_languages(void **state) {
    (void)state;
    int *out = test_zeros(12 * sizeof *out);
    assert_ok(KILN_LAUNCH(test_queue, ramp, kiln_over(4), (line){2, 1}, out));
    assert_ok(KILN_LAUNCH(test_queue, ramp_from_cpp, kiln_over(4), (line){2, 1}, out + 4));
    assert_ok(launch_ramp_in_cpp(test_queue, out + 8));
    assert_ok(kiln_queue_wait(test_queue));
    const int expected[] = {1, 3, 5, 7, -1, -3, -5, -7, 0, 5, 10, 15};
    assert_memory_equal(out, expected, sizeof expected);
    assert_int_equal(kiln_context_stats(test_context).compiles, 2);
}

static void reductions_and_their_constants_cross_files_too(void **state) {
    (void)state;
    int sum;
    float peak;
    kiln_kernel *kernel;
    assert_ok(KILN_LAUNCH(test_queue, area, kiln_over(4), &sum, (line){2, 1}, 10));
    assert_ok(KILN_LAUNCH(test_queue, peak_from_cpp, kiln_over(4), &peak, (line){2, 1}, 10));
    assert_true(sum == 1 + 21 + 41 + 61 && peak == 61);
    assert_ok(KILN_GET(test_context, peak_from_cpp, &kernel));
    assert_int_equal(kiln_kernel_variants(kernel).count, 1);
}

static void private_kernels_of_one_name_stay_apart(void **state) {
    (void)state;
    int *out = test_zeros(2 * sizeof *out);
    assert_ok(KILN_LAUNCH(test_queue, mark, kiln_over(1), out));
    assert_ok(launch_other_mark(test_queue, out + 1));
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(out[0], 1);
    assert_int_equal(out[1], 22);
    assert_fails(KILN_LAUNCH(test_queue, undeclared, kiln_over(1), out), KILN_ERROR_ARGUMENT,
                 "KILN_DECLARE");
}

static void an_included_header_reaches_the_device(void **state) {
    (void)state;
    int *out = test_zeros(4 * sizeof *out);
    assert_ok(KILN_LAUNCH(test_queue, cubes, kiln_over(4), out));
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(out[3], 27);
}

static void one_text_serves_two_precisions_chosen_at_run_time(void **state) {
    (void)state;
    kiln_kernel *kernels[2];
    assert_ok(KILN_GET(test_context, thirds_float, &kernels[0]));
    assert_ok(KILN_GET(test_context, thirds_double, &kernels[1]));
    assert_string_equal(kiln_kernel_name(kernels[1]), "thirds_double");
    void *out[] = {test_zeros(sizeof(float)), test_zeros(sizeof(double))};
    for (int precise = 0; precise < 2; precise++)
        assert_ok(kiln_launch(test_queue, kernels[precise], kiln_over(1),
                              (kiln_arg[]){KILN_ARG(out[precise]), KILN_ARG(1)}, 2));
    assert_ok(kiln_queue_wait(test_queue));
    assert_true(*(float *)out[0] == 1.0F / 3 && *(double *)out[1] == 1.0 / 3);
}

static void another_context_takes_the_kernel_from_the_cache(void **state) {
    (void)state;
    kiln_context *context;
    kiln_kernel *mine, *theirs;
    assert_ok(KILN_GET(test_context, mark, &mine));
    assert_ok(kiln_context_create(&(kiln_context_options){.device = test_device}, &context));
    assert_ok(KILN_GET(context, mark, &theirs));
    assert_ptr_not_equal(mine, theirs);
    assert_int_equal(kiln_context_stats(context).compiles, 0);
    assert_int_equal(kiln_context_stats(context).disk_hits, 1);
    kiln_context_release(context);
}

TEST_MAIN(cmocka_unit_test(kernels_launch_from_other_files_and_languages),
          cmocka_unit_test(reductions_and_their_constants_cross_files_too),
          cmocka_unit_test(private_kernels_of_one_name_stay_apart),
          cmocka_unit_test(an_included_header_reaches_the_device),
          cmocka_unit_test(one_text_serves_two_precisions_chosen_at_run_time),
          cmocka_unit_test(another_context_takes_the_kernel_from_the_cache))
