/* The code that GPUs run for scans and reductions differs from the CPU's. Here the CPU runs it,
 * with warps of 32 and of 64 lanes. */
#include "kernels/glue/kiln_scan_abi.h"
#include "tests/support/support.h"

#include <stdlib.h>

static const char sum_text[] =
    "#undef __KILN_CPU__\n"
    "#include \"kiln_reduce.h\"\n"
    "struct add { typedef long __type; static constexpr int __seeks = 0;\n"
    "             static long __identity() { return 0; }\n"
    "             static long __combine(long a, long b) { return a + b; } };\n"
    "__global__ void sum(long *out, __KILN_REDUCE_PLAN) {\n"
    "    __kiln_reduction<add, 256>::__fold<2>(out, __KILN_REDUCE_RANGE,\n"
    "                                          [](long x, long y) { return x * x + y; });\n"
    "}\n";

KILN_REDUCE(index_sum, (i), int64_t, KILN_SUM, (), { return i; })
KILN_SCAN(squares, (i), int64_t, KILN_SUM, KILN_EXCLUSIVE, (), { return 2 * i + 1; })
KILN_SELECT_IF(thirds, (i), int64_t, (), { return i % 3 == 0; })

static kiln_queue *open_queue(const char *device, int warp_size) {
    return test_new_queue(
        (kiln_context_options){.device = device,
                               .warp_size = warp_size,
                               .defines = (const char *const[]){"__KILN_IN_TILES", NULL}});
}

static kiln_program *build(kiln_queue *queue, const char *text) {
    kiln_program *program;
    kiln_source source = {.text = text};
    assert_ok(kiln_program_create(kiln_queue_context(queue), &source, &program));
    return program;
}

static void scan_tiles(const char *device, int warp_size, int64_t tiles) {
    kiln_queue *queue = open_queue(device, warp_size);
    int64_t count = tiles * __KILN_TILE_THREADS * __KILN_SCAN_ROWS(8) * __KILN_SCAN_WIDTH(8) - 5;
    int64_t *x = NULL, *kept = NULL, total = 0;
    assert_ok(KILN_ALLOC(queue, KILN_MEMORY_SHARED, count, &x) ||
              KILN_LAUNCH(queue, squares, kiln_over(count), x, &total));
    for (int64_t i = 0; i < count; i++)
        if (x[i] != i * i) fail_msg("item %ld at %d lanes", i, warp_size);
    assert_int_equal(total, count * count);
    assert_ok(KILN_ALLOC(queue, KILN_MEMORY_SHARED, 9000, &kept) ||
              KILN_LAUNCH(queue, thirds, kiln_over(9000), kept, x, &total));
    assert_true(total == 3000 && kept[2999] == INT64_C(8997) * 8997);
    assert_ok(kiln_free(queue, x) || kiln_free(queue, kept));
    kiln_queue_release(queue);
}

static void the_scan_passes_the_checker(void **state) {
    (void)state;
    scan_tiles("check", 32, 33);
    scan_tiles("check", 64, 3);
}

static void the_scan_carries_through_its_levels(void **state) {
    (void)state;
    scan_tiles("cpu", 32, 32 * 32 + 34);
    scan_tiles("cpu", 64, 2 * 64 + 2);
}

static void the_reduction_is_right_for_long_and_short_rows(void **state) {
    (void)state;
    enum { BLOCKS = 3, SHARE = 8192 };
    for (int warp_size = 32; warp_size <= 64; warp_size *= 2) {
        kiln_queue *queue = open_queue("check", warp_size);
        kiln_program *program = build(queue, sum_text);
        int64_t *parts, total;
        assert_ok(KILN_ALLOC(queue, KILN_MEMORY_SHARED, BLOCKS, &parts));
        for (int64_t width = 9; width < 10000; width *= 31) {
            int64_t height = 20000 / width, want = 0;
            kiln_arg args[] = {KILN_ARG(parts),
                               KILN_ARG(0),
                               KILN_ARG(0),
                               KILN_ARG(0),
                               KILN_ARG(width),
                               KILN_ARG(height),
                               KILN_ARG(width * height),
                               KILN_ARG(SHARE)};
            assert_ok(
                kiln_launch(queue, test_kernel(program, "sum"), kiln_blocks(BLOCKS, 256), args, 8));
            assert_ok(kiln_queue_wait(queue));
            for (int64_t i = 0; i < width * height; i++)
                want += i % width * (i % width) + i / width;
            assert_int_equal(parts[0] + parts[1] + parts[2], want);
        }
        assert_ok(KILN_LAUNCH(queue, index_sum, kiln_over(20001), &total));
        assert_int_equal(total, 20001 * 10000);
        assert_ok(kiln_free(queue, parts));
        kiln_program_release(program);
        kiln_queue_release(queue);
    }
}

TEST_MAIN(cmocka_unit_test(the_scan_passes_the_checker),
          cmocka_unit_test(the_scan_carries_through_its_levels),
          cmocka_unit_test(the_reduction_is_right_for_long_and_short_rows))
