/* KILN_REDUCE. Expected values are closed forms, or come from plain loops. */
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
KILN_COMMON(
    typedef struct { float value; int64_t place; } minimum;
    static inline minimum lower(minimum a, minimum b) {
        return b.value < a.value || (b.value == a.value && b.place < a.place) ? b : a;
    }

    typedef struct { int64_t counts[40]; } histogram;
    static inline histogram merge(histogram a, histogram b) {
        for (int k = 0; k < 40; k++) a.counts[k] += b.counts[k];
        return a;
    }

    typedef struct { int items[50]; } table;

    typedef struct { char bytes[513]; } oversized;
    static inline oversized either(oversized a, oversized b) { return a.bytes[0] ? a : b; }
)
/* clang-format on */

#define TIMES(a, b) ((a) * (b))

KILN_REDUCE(index_sum, (i), uint64_t, KILN_SUM, (), { return (uint64_t)i; })
KILN_REDUCE(float_sum, (i), float, KILN_SUM, (const float *x), { return x[i]; })
KILN_REDUCE(float_min, (i), float, KILN_MIN, (const float *x), { return x[i]; })
KILN_REDUCE(double_max, (i), double, KILN_MAX, (const float *x), { return x[i]; })
KILN_REDUCE(short_max, (i), short, KILN_MAX, (), { return (short)(-5 - i % 100); })
KILN_REDUCE(unsigned_min, (i), uint64_t, KILN_MIN, (), { return UINT64_MAX - (uint64_t)i; })
KILN_REDUCE(any_is_77, (i), bool, KILN_MAX, (), { return i == 77; })
KILN_REDUCE(none_is_77, (i), bool, KILN_MIN, (), { return i != 77; })
KILN_REDUCE(factorial, (i), int64_t, KILN_OPERATOR(TIMES, 1), (), { return i + 1; })
KILN_REDUCE(place_of_min, (i), minimum, KILN_OPERATOR(lower, {INFINITY, -1}), (const float *x), {
    minimum here = {x[i], i};
    return here;
})
KILN_REDUCE(count_by_40, (i), histogram, KILN_OPERATOR(merge, {{0}}), (), {
    histogram one = {{0}};
    one.counts[i % 40] = 1;
    return one;
})
KILN_REDUCE(too_large, (i), oversized, KILN_OPERATOR(either, {{0}}), (const oversized *x),
            { return x[i]; })
KILN_REDUCE(visit, (x, y, z), int64_t, KILN_SUM, (int *visits, int64_t nx, int64_t ny), {
    visits += ((z - 7) * ny + (y + 2)) * nx;
    ++visits[x - 3];
    return x * y + z;
})
KILN_REDUCE(look_up, (i), int, KILN_SUM, (const table shared, table own), {
    own.items[i % 50] += shared.items[i % 50];
    return own.items[i % 50];
})
KILN_REDUCE(refuses, (i), int, KILN_SUM, (int64_t bad), {
    if (i == bad) kiln_raise("a bad index");
    return 1;
})

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wreturn-type"
KILN_REDUCE(forgets, (i), int, KILN_SUM, (), {
    if (i != 5) return 1;
})
#pragma GCC diagnostic pop

static const int64_t sizes[] = {1, 31, 33, 512, 513, 1025, 4097, 70001};

static float *random_floats(int64_t count) {
    float *x = (float *)test_zeros((size_t)count * sizeof *x);
    unsigned seed = 7;
    for (int64_t i = 0; i < count; i++) x[i] = (float)rand_r(&seed) / (float)RAND_MAX + 0.25f;
    return x;
}

static void every_index_counts_once(void **state) {
    (void)state;
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        int64_t n = sizes[k];
        uint64_t sum;
        assert_ok(
            KILN_LAUNCH(test_queue, index_sum, kiln_starting_at(kiln_over(n), -9, 0, 0), &sum));
        assert_int_equal(sum, n * (n - 1) / 2 - 9 * n);
    }
}

static void an_empty_range_gives_the_identity(void **state) {
    (void)state;
    uint64_t sum = 1, least = 1;
    double most = 1;
    short narrow = 1;
    minimum found = {0, 0};
    assert_ok(KILN_LAUNCH(test_queue, index_sum, kiln_over(0), &sum));
    assert_ok(KILN_LAUNCH(test_queue, unsigned_min, kiln_over(-4), &least));
    assert_ok(KILN_LAUNCH(test_queue, double_max, kiln_blocks(0, 32), &most, NULL));
    assert_ok(KILN_LAUNCH(test_queue, short_max, kiln_over(0), &narrow));
    assert_ok(KILN_LAUNCH(test_queue, place_of_min, kiln_over(0), &found, NULL));
    assert_true(sum == 0 && least == UINT64_MAX && most == -INFINITY && narrow == INT16_MIN);
    assert_true(found.value == INFINITY && found.place == -1);
}

static void extremes_are_found_and_nans_skipped(void **state) {
    (void)state;
    enum { N = 5000 };
    float *x = random_floats(N), least;
    x[0] = x[77] = x[N - 1] = NAN;
    x[4000] = x[1234] = 0.125f;
    x[4321] = 3;
    double most;
    short narrow;
    uint64_t wide;
    minimum found;
    assert_ok(KILN_LAUNCH(test_queue, float_min, kiln_over(N), &least, x));
    assert_ok(KILN_LAUNCH(test_queue, double_max, kiln_over(N), &most, x));
    assert_ok(KILN_LAUNCH(test_queue, short_max, kiln_over(N), &narrow));
    assert_ok(KILN_LAUNCH(test_queue, unsigned_min, kiln_over(N), &wide));
    x[0] = x[77] = x[N - 1] = 1;
    assert_ok(KILN_LAUNCH(test_queue, place_of_min, kiln_over(N), &found, x));
    assert_true(least == 0.125f && most == 3 && narrow == -5 && wide == UINT64_MAX - (N - 1));
    assert_true(found.value == 0.125f && found.place == 1234);
}

static void one_number_among_nans_is_found_at_any_place(void **state) {
    (void)state;
    enum { N = 40000, STEP = 131 };
    float *x = random_floats(N), least;
    double most;
    for (int i = 0; i < N; i++) x[i] = NAN;
    for (int place = 0; place < N; place += STEP) {
        x[place] = 7;
        assert_ok(KILN_LAUNCH(test_queue, float_min, kiln_over(N), &least, x));
        assert_ok(KILN_LAUNCH(test_queue, double_max, kiln_over(N), &most, x));
        assert_true(least == 7 && most == 7);
        x[place] = NAN;
    }
    assert_ok(KILN_LAUNCH(test_queue, float_min, kiln_over(N), &least, x));
    assert_ok(KILN_LAUNCH(test_queue, double_max, kiln_over(N), &most, x));
    assert_true(least == INFINITY && most == -INFINITY);
}

static void the_extremes_of_truth_values_are_any_and_all(void **state) {
    (void)state;
    for (int count = 77; count <= 78; count++) {
        bool any, none;
        assert_ok(KILN_LAUNCH(test_queue, any_is_77, kiln_over(count), &any));
        assert_ok(KILN_LAUNCH(test_queue, none_is_77, kiln_over(count), &none));
        assert_true(any == (count == 78) && none == !any);
    }
}

static void the_users_operator_folds_numbers_and_large_structs(void **state) {
    (void)state;
    int64_t product;
    histogram all;
    assert_ok(KILN_LAUNCH(test_queue, factorial, kiln_over(20), &product));
    assert_int_equal(product, 2432902008176640000);
    assert_ok(KILN_LAUNCH(test_queue, count_by_40, kiln_over(40 * 60 + 7), &all));
    for (int k = 0; k < 40; k++) assert_int_equal(all.counts[k], k < 7 ? 61 : 60);
}

static void ranges_of_any_shape_visit_each_index_once(void **state) {
    (void)state;
    static const int64_t shapes[][3] = {{1, 1, 1},   {3, 5, 400}, {1, 700, 3},  {15, 1, 99},
                                        {40, 33, 2}, {300, 2, 9}, {9001, 2, 2}, {7, 301, 290}};
    for (size_t k = 0; k < sizeof shapes / sizeof *shapes; k++) {
        int64_t nx = shapes[k][0], ny = shapes[k][1], nz = shapes[k][2], want = 0, got;
        if (test_is_on("check") && nx * ny * nz > 100000) continue;
        int *visits = (int *)test_zeros((size_t)(nx * ny * nz) * sizeof(int));
        kiln_range range = kiln_starting_at(kiln_over3(nx, ny, nz), 3, -2, 7);
        assert_ok(KILN_LAUNCH(test_queue, visit, range, &got, visits, nx, ny));
        assert_ok(kiln_queue_wait(test_queue));
        for (int64_t i = 0; i < nx * ny * nz; i++) {
            want += (i % nx + 3) * (i / nx % ny - 2) + i / nx / ny + 7;
            assert_int_equal(visits[i], 1);
        }
        assert_int_equal(got, want);
    }
}

static void each_index_has_its_own_struct_parameters(void **state) {
    (void)state;
    table t;
    int sum;
    for (int k = 0; k < 50; k++) t.items[k] = k;
    assert_ok(KILN_LAUNCH(test_queue, look_up, kiln_over(INT64_C(50) * 400), &sum, t, t));
    assert_int_equal(sum, 400 * 49 * 50);
}

static void a_float_sum_is_accurate_and_repeats_its_bits(void **state) {
    (void)state;
    int64_t n = test_is_on("check") ? 20001 : 3000001;
    float *x = random_floats(n + 1), *on_device, sums[8];
    double want = 0;
    for (int64_t i = 0; i < n; i++) want += x[i];
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_DEVICE, 8, &on_device));
    for (int run = 0; run < 7; run++)
        assert_ok(KILN_LAUNCH(test_queue, float_sum, kiln_over(n), on_device + run, x));
    assert_ok(kiln_queue_wait(test_queue));
    memmove(x + 1, x, (size_t)n * sizeof *x);
    assert_ok(KILN_LAUNCH(test_queue, float_sum, kiln_over(n), on_device + 7, x + 1));
    assert_ok(KILN_COPY(test_queue, sums, on_device, 8));
    assert_true(fabs(sums[0] - want) < 1e-6 * want);
    for (int run = 1; run < 8; run++) assert_memory_equal(&sums[run], &sums[0], sizeof(float));
    assert_ok(kiln_free(test_queue, on_device));
}

static void more_than_four_billion_indices_are_folded(void **state) {
    (void)state;
    if (test_is_on("check")) test_skip("the checker is too slow for this");
    uint64_t n = (UINT64_C(1) << 32) + 1001, sum;
    assert_ok(KILN_LAUNCH(test_queue, index_sum, kiln_over((int64_t)n), &sum));
    assert_int_equal(sum, n * ((n - 1) / 2));
}

static void a_raise_fails_the_wait_and_harms_no_later_reduction(void **state) {
    (void)state;
    int *count = (int *)test_zeros(sizeof *count);
    for (int64_t bad = 0; bad < 3000; bad += 1001) {
        assert_ok(KILN_LAUNCH(test_queue, refuses, kiln_over(3000), count, bad));
        assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "a bad index");
    }
    assert_ok(KILN_LAUNCH(test_queue, refuses, kiln_over(3000), count, -1));
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(*count, 3000);
}

static void a_reduction_is_a_kernel_like_any_other(void **state) {
    (void)state;
    kiln_kernel *kernel;
    kiln_executor executor;
    float *x = (float *)test_zeros(3 * sizeof *x), sum;
    x[0] = 1, x[2] = 4;
    uint64_t blocks = kiln_context_stats(test_context).live_blocks;
    assert_ok(KILN_GET(test_context, float_sum, &kernel));
    kiln_arg args[] = {KILN_ARG(&sum), KILN_ARG(x)};
    assert_ok(kiln_launch(test_queue, kernel, kiln_over(3), args, 2));
    assert_true(sum == 5);
    assert_int_equal(kiln_context_stats(test_context).live_blocks, blocks);
    assert_string_equal(kiln_kernel_name(kernel), "float_sum");
    assert_null(kiln_kernel_param(kernel, 2));
    assert_ok(kiln_kernel_executor(kernel, kiln_over(100000), &executor));
    if (test_is_on("cpu")) assert_string_equal(executor.name, "vector");
}

static void mistakes_are_refused(void **state) {
    (void)state;
    uint64_t sum, *small = (uint64_t *)test_zeros(4);
    kiln_kernel *kernel;
    assert_fails(KILN_LAUNCH(test_queue, index_sum, kiln_over(4), NULL), KILN_ERROR_ARGUMENT,
                 "result is NULL");
    assert_fails(KILN_LAUNCH(test_queue, index_sum, kiln_over(4), small), KILN_ERROR_ARGUMENT,
                 "needs 8 bytes");
    assert_fails(KILN_LAUNCH(test_queue, index_sum, kiln_over2(4, 4), &sum), KILN_ERROR_ARGUMENT,
                 "no y index");
    assert_ok(KILN_LAUNCH(test_queue, forgets, kiln_over(9), (int *)small));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "without returning a value");
    assert_fails(KILN_GET(test_context, too_large, &kernel), KILN_ERROR_COMPILE, "513 bytes");
}

TEST_MAIN(cmocka_unit_test(every_index_counts_once),
          cmocka_unit_test(an_empty_range_gives_the_identity),
          cmocka_unit_test(extremes_are_found_and_nans_skipped),
          cmocka_unit_test(one_number_among_nans_is_found_at_any_place),
          cmocka_unit_test(the_extremes_of_truth_values_are_any_and_all),
          cmocka_unit_test(the_users_operator_folds_numbers_and_large_structs),
          cmocka_unit_test(ranges_of_any_shape_visit_each_index_once),
          cmocka_unit_test(each_index_has_its_own_struct_parameters),
          cmocka_unit_test(a_float_sum_is_accurate_and_repeats_its_bits),
          cmocka_unit_test(more_than_four_billion_indices_are_folded),
          cmocka_unit_test(a_raise_fails_the_wait_and_harms_no_later_reduction),
          cmocka_unit_test(a_reduction_is_a_kernel_like_any_other),
          cmocka_unit_test(mistakes_are_refused))
