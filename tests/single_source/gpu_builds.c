/* Variants, reductions and scans get through a GPU's compiler, also where no kernel can run. */
#include "tests/support/support.h"

/* clang-format off */
KILN_COMMON(
    typedef struct { double sums[20]; } many;
    static inline many add(many a, many b) {
        for (int k = 0; k < 20; k++) a.sums[k] += b.sums[k];
        return a;
    }
)
/* clang-format on */

KILN_FOR(scale, (i), (double *x, float by, double plus, bool skips), {
    if (!skips) x[i] = x[i] * by + plus;
})
KILN_CONSTANTS(scale, by, plus, skips)

KILN_REDUCE(least, (i, j, k), short, KILN_MIN, (int step), { return (short)(i + j - k * step); })
KILN_CONSTANTS(least, step)

KILN_REDUCE(spread, (i, j), many, KILN_OPERATOR(add, {{0}}), (), {
    many one = {{0}};
    one.sums[i % 20] = (double)j;
    return one;
})

static void assert_has_variant(kiln_kernel *kernel) {
    kiln_variants variants = kiln_kernel_variants(kernel);
    if (variants.count != 1) fail_msg("%zu variants: %s", variants.count, variants.reason);
}

static void single_source_kernels_build(void **state) {
    (void)state;
    void *memory = test_zeros(1000);
    kiln_kernel *kernel;
    assert_ok(KILN_LAUNCH(test_queue, scale, kiln_over(100), memory, 0.1F, -0.0, false));
    assert_ok(KILN_GET(test_context, scale, &kernel));
    assert_has_variant(kernel);
    assert_ok(KILN_LAUNCH(test_queue, least, kiln_over3(9, 90, 9), memory, 3));
    assert_ok(KILN_GET(test_context, least, &kernel));
    assert_has_variant(kernel);
    assert_ok(KILN_LAUNCH(test_queue, spread, kiln_over2(90, 90), memory));
    assert_ok(kiln_queue_wait(test_queue));
}

static void a_files_kernel_builds_with_constants(void **state) {
    (void)state;
    kiln_program *program =
        test_program("namespace deep { template <class T>\n"
                     "__global__ void __launch_bounds__(64) put(T *__restrict__ to, T value) {\n"
                     "    __shared__ T kept; kept = value; __syncthreads(); *to = kept; } }");
    kiln_kernel *kernel = test_kernel(program, "deep::put<float>");
    kiln_arg args[] = {KILN_ARG(test_zeros(4)), KILN_ARG(0.5)};
    assert_ok(kiln_kernel_specialize(kernel, (const char *const[]){"value", NULL}));
    assert_ok(kiln_launch(test_queue, kernel, kiln_blocks(1, 1), args, 2));
    assert_has_variant(kernel);
    kiln_program_release(program);
}

static void scans_build(void **state) {
    (void)state;
    void *x = test_zeros(80);
    assert_ok(kiln_scan(test_queue, x, x, 10, KILN_KIND_SIGNED, 1, true));
    assert_ok(kiln_scan(test_queue, x, x, 10, KILN_KIND_FLOAT, 8, true));
    assert_ok(kiln_queue_wait(test_queue));
}

TEST_MAIN(cmocka_unit_test(single_source_kernels_build),
          cmocka_unit_test(a_files_kernel_builds_with_constants), cmocka_unit_test(scans_build))
