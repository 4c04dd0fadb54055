/* Every index runs once, and no other, whatever the shape and size of the range. */
#include "tests/support/support.h"

/* Counts visits to a box with a border of one cell, whose corner is at (x, y, z). */
KILN_FOR(visit, (i, j, k), (int *cells, int64_t x, int64_t y, int64_t z, int64_t nx, int64_t ny),
         { cells[(i - x) + nx * ((j - y) + ny * (k - z))] += 1; })

KILN_FOR(sample, (i), (int64_t *out), {
    if ((i & 0xfffffff) == 5) out[i >> 28] += i;
})

KILN_FOR(rows, (i, j), (unsigned char *cells), { cells[i + 3 * j] += 1; })

static void check_box(kiln_range range, const int64_t extent[3]) {
    const int64_t *start = range.start, nx = extent[0] + 2, ny = extent[1] + 2, nz = extent[2] + 2;
    int *cells = test_zeros((size_t)(nx * ny * nz) * sizeof *cells);
    assert_ok(KILN_LAUNCH(test_queue, visit, range, cells, start[0] - 1, start[1] - 1, start[2] - 1,
                          nx, ny));
    assert_ok(kiln_queue_wait(test_queue));
    for (int64_t at = 0; at < nx * ny * nz; at++) {
        bool is_inside = at % nx % (nx - 1) && at / nx % ny % (ny - 1) && at / nx / ny % (nz - 1);
        if (cells[at] != is_inside) fail_msg("cell %ld has %d visits", at, cells[at]);
    }
    assert_ok(kiln_free(test_queue, cells));
}

static void boxes_of_any_shape_and_start_are_covered_once(void **state) {
    (void)state;
    const int64_t shapes[][3] = {{1, 1, 1},   {1000, 1, 1}, {257, 3, 1},   {1, 1000, 1},
                                 {1, 1, 999}, {33, 17, 9},  {2, 3, 70001}, {1, 1, 4200000}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        kiln_range range = kiln_over3(shapes[i][0], shapes[i][1], shapes[i][2]);
        if (i % 2) range = kiln_starting_at(range, -5, INT64_C(1) << 40, INT32_MAX - 1);
        check_box(range, shapes[i]);
    }
}

static void an_index_kernel_given_blocks_runs_their_threads(void **state) {
    (void)state;
    check_box(kiln_blocks3(3, 2, 1, 10, 4, 5), (int64_t[]){30, 8, 5});
}

static void indices_go_past_32_bits(void **state) {
    (void)state;
    if (test_is_on("check")) test_skip("checking 2^32 indices takes minutes");
    int64_t *out = test_zeros(18 * sizeof *out);
    assert_ok(KILN_LAUNCH(test_queue, sample, kiln_over((INT64_C(1) << 32) + 6), out));
    assert_ok(kiln_queue_wait(test_queue));
    for (int64_t i = 0; i < 18; i++) assert_int_equal(out[i], i < 17 ? (i << 28) + 5 : 0);
}

static void millions_of_rows_are_covered_once(void **state) {
    (void)state;
    const size_t count = 9000001;
    unsigned char *cells = test_zeros(3 * count + 1);
    assert_ok(KILN_LAUNCH(test_queue, rows, kiln_over2(3, (int64_t)count), cells));
    assert_ok(kiln_queue_wait(test_queue));
    for (size_t i = 0; i <= 3 * count; i++)
        if (cells[i] != (i < 3 * count)) fail_msg("cell %zu has %d visits", i, cells[i]);
}

static const char counter[] =
    "__global__ void run(unsigned *out) {\n"
    "    atomicAdd(&out[0], 1);\n"
    "    atomicMax(&out[1], blockIdx.x * blockDim.x + threadIdx.x);\n"
    "    atomicMax(&out[2], blockIdx.y * blockDim.y + threadIdx.y);\n"
    "}\n"
    "__global__ void __launch_bounds__(64) small(unsigned *out) { atomicAdd(out, 1); }\n";

static kiln_status count(kiln_program *program, const char *name, kiln_range range, unsigned *out) {
    kiln_status status =
        kiln_launch(test_queue, test_kernel(program, name), range, (kiln_arg[]){KILN_ARG(out)}, 1);
    return status ? status : kiln_queue_wait(test_queue);
}

static void a_cuda_kernel_given_indices_runs_exactly_those(void **state) {
    (void)state;
    kiln_program *program = test_program(counter);
    const int64_t shapes[][2] = {{1000, 1}, {1009, 1}, {4096, 3}, {7, 600}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        unsigned *out = test_zeros(3 * sizeof *out);
        assert_ok(count(program, "run", kiln_over2(shapes[i][0], shapes[i][1]), out));
        assert_int_equal(out[0], shapes[i][0] * shapes[i][1]);
        assert_int_equal(out[1], shapes[i][0] - 1);
        assert_int_equal(out[2], shapes[i][1] - 1);
    }
    unsigned *out = test_zeros(sizeof *out);
    assert_ok(count(program, "small", kiln_over(1024), out));
    assert_int_equal(*out, 1024);
    kiln_program_release(program);
}

static void an_empty_range_does_nothing(void **state) {
    (void)state;
    kiln_program *program = test_program(counter);
    unsigned *out = test_zeros(3 * sizeof *out);
    const kiln_range ranges[] = {kiln_over(0),
                                 kiln_over(-1),
                                 kiln_over2(-2, -2),
                                 kiln_over3(5, 5, 0),
                                 kiln_blocks(0, 32),
                                 kiln_blocks(4, -1),
                                 {0}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        assert_ok(KILN_LAUNCH(test_queue, rows, ranges[i], (unsigned char *)out));
        assert_ok(count(program, "run", ranges[i], out));
    }
    assert_int_equal(*out, 0);
    kiln_program_release(program);
}

static void a_range_past_a_limit_names_it(void **state) {
    (void)state;
    const kiln_status argument = KILN_ERROR_ARGUMENT;
    kiln_program *program = test_program(counter);
    assert_fails(count(program, "run", kiln_blocks(1, 1025), NULL), argument, "is 1024");
    assert_fails(count(program, "run", kiln_blocks3(1, 1, 1, 32, 32, 2), NULL), argument,
                 "2048 threads");
    assert_fails(count(program, "small", kiln_blocks(1, 65), NULL), argument, "is 64");
    assert_fails(count(program, "run", kiln_blocks((INT64_C(1) << 32) + 1, 1), NULL), argument,
                 "is 2147483647");
    assert_fails(count(program, "run", kiln_blocks3(1, 65536, 1, 1, 1, 1), NULL), argument,
                 "is 65535");
    assert_fails(count(program, "run", kiln_starting_at(kiln_over(4), 1, 0, 0), NULL), argument,
                 "start");
    assert_fails(KILN_LAUNCH(test_queue, rows, kiln_over2(INT64_MAX, 2), NULL), argument,
                 "overflows");
    assert_fails(KILN_LAUNCH(test_queue, sample, kiln_over2(4, 4), NULL), argument, "no y index");
    kiln_program_release(program);
}

TEST_MAIN(cmocka_unit_test(boxes_of_any_shape_and_start_are_covered_once),
          cmocka_unit_test(an_index_kernel_given_blocks_runs_their_threads),
          cmocka_unit_test(indices_go_past_32_bits),
          cmocka_unit_test(millions_of_rows_are_covered_once),
          cmocka_unit_test(a_cuda_kernel_given_indices_runs_exactly_those),
          cmocka_unit_test(an_empty_range_does_nothing),
          cmocka_unit_test(a_range_past_a_limit_names_it))
