/* <kiln/binding.h>, as a language that knows no struct's layout uses it. The Fortran module's test
 * covers more of slices. */
#include "tests/support/support.h"

#include <kiln/binding.h>
#include <stdlib.h>
#include <string.h>

static const char source[] =
    "struct wide { double values[20]; };\n"
    "__global__ void put(double *y, wide w, float by) {\n"
    "    extern __shared__ double room[];\n"
    "    room[threadIdx.x] = w.values[19] * by + N;\n"
    "    y[blockIdx.y * blockDim.x + threadIdx.x] = room[threadIdx.x]; }\n";

KILN_FOR(mark, (i), (int *y), { y[i] = (int)i; })

static void makers_fill_memory_of_the_size_that_they_state(void **state) {
    (void)state;
    kiln_context *context;
    kiln_queue *queue;
    kiln_program *program;
    assert_ok(kiln_context_open(test_device, &context));
    assert_contains(kiln_context_selector(context), test_device);
    assert_ok(kiln_queue_open(context, "mine", true, &queue));
    assert_string_equal(kiln_queue_name(queue), "mine");
    assert_ok(kiln_program_open(context, source, NULL, (const char *[]){"N=1", NULL}, NULL, NULL,
                                NULL, true, &program));
    kiln_kernel *put = test_kernel(program, "put");
    double *y, wide[20] = {[19] = 5};
    assert_ok(KILN_ALLOC(queue, KILN_MEMORY_HOST, 6, &y));

    void *range = malloc(kiln_range_size()), *args = malloc(3 * kiln_arg_size());
    kiln_make_blocks(range, 1, 2, 1, 3, 1, 1, 3 * sizeof *y);
    kiln_make_pointer(args, 0, KILN_KIND_FLOAT, sizeof *y, y);
    kiln_make_value(args, 1, KILN_KIND_STRUCT, sizeof wide, wide);
    kiln_make_value(args, 2, KILN_KIND_SIGNED, sizeof(short), &(short){-2});
    assert_ok(kiln_launch_range(queue, put, range, args, 3));
    assert_ok(kiln_queue_wait(queue));
    assert_true(y[0] == -9 && y[5] == -9);

    kiln_make_blocks(range, 1 << 30, 1, 1, 3, 1, 1, 0);
    kiln_range_set_cooperative(range, true);
    assert_fails(kiln_launch_range(queue, put, range, args, 3), KILN_ERROR_ARGUMENT, "cooperative");
    kiln_make_pointer(args, 0, KILN_KIND_FLOAT, sizeof(float), y);
    assert_fails(kiln_launch_range(queue, put, range, args, 3), KILN_ERROR_ARGUMENT, "a float");
    assert_fails(kiln_binding_fail(KILN_ERROR_FILE, "100%s mine"), KILN_ERROR_FILE, "100%s mine");
    free(range);
    free(args);
    kiln_program_release(program);
    kiln_queue_release(queue);
    kiln_context_release(context);
}

static void a_single_source_kernel_takes_a_start_and_a_slice(void **state) {
    (void)state;
    kiln_kernel *kernel;
    assert_ok(KILN_GET(test_context, mark, &kernel));
    int y[5] = {0};
    void *range = malloc(kiln_range_size()), *slices = malloc(kiln_slice_size());
    kiln_make_over(range, 2, 1, 1);
    kiln_range_set_start(range, 2, 0, 0);
    kiln_make_slice(slices, 0, y, KILN_KIND_SIGNED, sizeof *y, false, 1, (int64_t[]){5}, NULL);
    assert_ok(kiln_launch_slices(test_queue, kernel, range, slices, 1));
    assert_memory_equal(y, ((int[]){0, 0, 2, 3, 0}), sizeof y);

    kiln_make_slice(slices, 0, y, KILN_KIND_SIGNED, sizeof *y, false, 16, (int64_t[16]){0}, NULL);
    assert_fails(kiln_launch_slices(test_queue, kernel, range, slices, 1), KILN_ERROR_ARGUMENT,
                 "a rank of 16");
    kiln_make_slice(slices, 0, y, KILN_KIND_SIGNED, sizeof *y, false, 1, (int64_t[]){INT64_MAX},
                    NULL);
    assert_fails(kiln_launch_slices(test_queue, kernel, range, slices, 1), KILN_ERROR_ARGUMENT,
                 "overflowed");
    free(range);
    free(slices);
}

enum { RANK = 4, SIDE = 5, ITEMS = SIDE * SIDE * SIDE * SIDE };

static int below(unsigned *seed, int end) { return rand_r(seed) % end; }

/* A random section of a cube, with its axes in a random order. `places` gets its items' indices. */
static void pick_section(unsigned *seed, const int64_t *counts, short *cube, kiln_slice *slice,
                         int *places) {
    int64_t strides[RANK];
    int count = 1, turn = below(seed, 3) ? 0 : below(seed, RANK), first = 0;
    places[0] = 0;
    for (int axis = 0; axis < RANK; count *= (int)counts[axis++]) {
        int unit = 1, last = (int)counts[axis] - 1, step = last < 3 ? 1 + below(seed, 2) : 1;
        for (int k = 0; k < (axis + turn) % RANK; k++) unit *= SIDE;
        first += unit * below(seed, SIDE - last * step);
        strides[axis] = (int64_t)sizeof *cube * step * unit;
        for (int i = count; i < count * counts[axis]; i++)
            places[i] = places[i - count] + step * unit;
    }
    for (int i = 0; i < count; i++) places[i] += first;
    kiln_make_slice(slice, 0, cube + first, KILN_KIND_SIGNED, sizeof *cube, false, RANK, counts,
                    strides);
}

/* Both sections are of one cube, so they often overlap. */
static void random_sections_copy_and_fill_as_plain_loops_do(void **state) {
    (void)state;
    short want[ITEMS], before[ITEMS], got[ITEMS], *cube;
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_DEVICE, ITEMS, &cube));
    for (short i = 0; i < (short)ITEMS; i++) before[i] = i;
    for (unsigned round = 0, seed = 1; round < 200; round++) {
        int64_t counts[RANK], count = 1;
        for (int axis = 0; axis < RANK; count *= counts[axis++])
            counts[axis] = below(&seed, 2) ? SIDE : 1 + below(&seed, SIDE);
        kiln_slice to, from;
        int to_places[ITEMS], from_places[ITEMS], value = -7;
        bool fills = round % 4 == 0;
        pick_section(&seed, counts, cube, &to, to_places);
        pick_section(&seed, counts, round % 2 ? before : cube, &from, from_places);
        if (fills) kiln_make_slice(&from, 0, &value, KILN_KIND_SIGNED, 4, false, 0, NULL, NULL);
        memcpy(want, before, sizeof want);
        for (int i = 0; i < count; i++)
            want[to_places[i]] = (short)(fills ? value : from_places[i]);
        assert_ok(KILN_COPY(test_queue, cube, before, ITEMS));
        assert_ok((fills ? kiln_fill_slice : kiln_copy_slice)(test_queue, &to, &from));
        assert_ok(KILN_COPY(test_queue, got, cube, ITEMS));
        assert_memory_equal(got, want, sizeof want);
    }
    assert_ok(kiln_free(test_queue, cube));
}

TEST_MAIN(cmocka_unit_test(makers_fill_memory_of_the_size_that_they_state),
          cmocka_unit_test(a_single_source_kernel_takes_a_start_and_a_slice),
          cmocka_unit_test(random_sections_copy_and_fill_as_plain_loops_do))
