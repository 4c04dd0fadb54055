/* Cooperative launches, the queries that size them, the kernels' heap, and large arguments. */
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

#define KERNEL_OF(name) test_kernel(program(), name)
#define LAUNCH(queue, name, range, ...)                                                            \
    kiln_launch(queue, KERNEL_OF(name), range, (kiln_arg[]){__VA_ARGS__},                          \
                sizeof(kiln_arg[]){__VA_ARGS__} / sizeof(kiln_arg))

static kiln_program *shared_program;

static kiln_program *program(void) {
    if (!shared_program)
        assert_ok(kiln_program_create(test_context,
                                      &(kiln_source){.path = TEST_SOURCE_DIR "/cooperative.cu"},
                                      &shared_program));
    return shared_program;
}

static bool is_gpu(void) { return kiln_device_describe(kiln_context_device(test_context))->is_gpu; }

static kiln_occupancy occupancy_of(const char *name, int64_t threads, size_t shared_bytes) {
    kiln_occupancy room = {0};
    assert_ok(kiln_kernel_occupancy(KERNEL_OF(name), threads, shared_bytes, &room));
    return room;
}

/* Each step moves every value one block and one thread along, and adds 1. */
static void check_rotation(const int *values, int count, int threads, int steps) {
    for (int i = 0; i < count; i++)
        assert_int_equal(values[i], (i + steps * (threads + 1)) % count + steps);
}

static void rotate(kiln_range range, int steps) {
    int threads = (int)(range.block[0] * range.block[1]);
    int count = (int)(range.grid[0] * range.grid[1]) * threads;
    int *values = test_zeros((size_t)count * sizeof *values);
    assert_ok(
        LAUNCH(test_queue, "rotate", kiln_cooperative(range), KILN_ARG(values), KILN_ARG(steps)));
    assert_ok(kiln_queue_wait(test_queue));
    check_rotation(values, count, threads, steps);
}

static void every_block_waits_for_the_others(void **state) {
    (void)state;
    rotate(kiln_blocks(occupancy_of("rotate", 128, 0).blocks, 128), 20);
    rotate(kiln_blocks(1, 1), 3);
    rotate(kiln_blocks(37, 64), 5);
    rotate(kiln_blocks3(3, 5, 1, 7, 9, 1), 4);
}

static void a_grid_sync_keeps_the_vector_executor(void **state) {
    (void)state;
    if (!test_is_on("cpu")) test_skip("only the CPU has one");
    kiln_executor executor;
    assert_ok(kiln_kernel_executor(KERNEL_OF("rotate"), kiln_cooperative(kiln_blocks(8, 128)),
                                   &executor));
    assert_string_equal(executor.name, "vector");
}

static void graphs_and_queues_take_cooperative_launches(void **state) {
    (void)state;
    kiln_queue *queue;
    kiln_graph *graph;
    kiln_range range = kiln_cooperative(kiln_blocks(6, 32));
    int *first = test_zeros(192 * sizeof(int)), *second = test_zeros(192 * sizeof(int));
    assert_ok(kiln_queue_create(test_context, &(kiln_queue_options){.out_of_order = true}, &queue));
    assert_ok(kiln_graph_begin(queue));
    assert_ok(LAUNCH(queue, "rotate", range, KILN_ARG(first), KILN_ARG(1)));
    assert_ok(kiln_graph_end(queue, &graph));
    assert_ok(kiln_graph_set_argument(graph, 0, 1, KILN_ARG(7)));
    assert_ok(kiln_graph_replay(queue, graph));
    assert_ok(LAUNCH(test_queue, "rotate", range, KILN_ARG(second), KILN_ARG(9)));
    assert_ok(kiln_context_wait(test_context));
    check_rotation(first, 192, 32, 7);
    check_rotation(second, 192, 32, 9);
    kiln_graph_release(graph);
    kiln_queue_release(queue);
}

static void a_grid_sync_in_an_ordinary_launch_is_an_error(void **state) {
    (void)state;
    int *values = test_zeros(640 * sizeof *values);
    assert_ok(LAUNCH(test_queue, "rotate", kiln_blocks(10, 64), KILN_ARG(values), KILN_ARG(2)));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "needs a cooperative launch");
    for (int is_cooperative = 0; is_cooperative < 2; is_cooperative++) {
        kiln_range range = kiln_blocks(2, 32);
        range.is_cooperative = is_cooperative;
        assert_ok(LAUNCH(test_queue, "sync_if_valid", range, KILN_ARG(values)));
        assert_ok(kiln_queue_wait(test_queue));
        assert_int_equal(*values, is_cooperative);
    }
}

static void a_block_that_leaves_the_others_waiting_is_an_error(void **state) {
    (void)state;
    if (is_gpu()) test_skip("a GPU hangs");
    for (int block = 0; block < 5; block += 4) {
        assert_ok(LAUNCH(test_queue, "leave_early", kiln_cooperative(kiln_blocks(5, 64)),
                         KILN_ARG(block)));
        assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "a block has ended");
    }
}

static void races_between_grid_syncs_are_found(void **state) {
    (void)state;
    if (!test_is_on("check")) test_skip("only check finds races");
    int *values = test_zeros(96 * sizeof *values);
    assert_ok(
        LAUNCH(test_queue, "lack_a_sync", kiln_cooperative(kiln_blocks(3, 32)), KILN_ARG(values)));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "data race");
}

KILN_FOR(over_indices, (i), (int *y), { y[i] = 0; })

static void a_grid_that_cannot_run_at_once_is_refused(void **state) {
    (void)state;
    kiln_occupancy room = occupancy_of("rotate", 256, 0);
    assert_true(room.blocks_per_unit > 0 && room.blocks <= room.max_cooperative_blocks);
    assert_true(occupancy_of("rotate", 1024, 0).max_cooperative_blocks <
                room.max_cooperative_blocks);
    if (is_gpu()) assert_true(occupancy_of("rotate", 256, 60 << 10).blocks < room.blocks);
    int *values = test_zeros(sizeof *values);
    kiln_range range = kiln_cooperative(kiln_blocks(room.max_cooperative_blocks + 1, 256));
    assert_fails(LAUNCH(test_queue, "rotate", range, KILN_ARG(values), KILN_ARG(1)),
                 KILN_ERROR_ARGUMENT, "size the grid with kiln_kernel_occupancy");
    assert_fails(KILN_LAUNCH(test_queue, over_indices, kiln_cooperative(kiln_over(1)), values),
                 KILN_ERROR_ARGUMENT, "cooperatively");
    assert_fails(kiln_kernel_occupancy(KERNEL_OF("rotate"), 0, 0, &room), KILN_ERROR_ARGUMENT,
                 "0 threads");
    assert_fails(kiln_kernel_occupancy(KERNEL_OF("rotate"), 32, 1 << 20, &room),
                 KILN_ERROR_ARGUMENT, "shared memory");
}

static void a_refused_block_names_its_limit(void **state) {
    (void)state;
    kiln_resources needs;
    assert_ok(kiln_kernel_resources(KERNEL_OF("bounded"), &needs));
    assert_int_equal(needs.shared_bytes, 1000);
    assert_int_equal(needs.max_block_threads, 128);
    assert_int_equal(needs.registers > 0, is_gpu());
    float *x = test_zeros(sizeof *x);
    assert_fails(LAUNCH(test_queue, "bounded", kiln_blocks(1, 256), KILN_ARG(x)),
                 KILN_ERROR_ARGUMENT, "is 128, by its __launch_bounds__");
    if (!is_gpu()) return;
    assert_ok(kiln_kernel_resources(KERNEL_OF("hungry"), &needs));
    char part[64];
    snprintf(part, sizeof part, "each thread needs %d registers", needs.registers);
    assert_fails(LAUNCH(test_queue, "hungry", kiln_blocks(1, 1024), KILN_ARG(x), KILN_ARG(1)),
                 KILN_ERROR_ARGUMENT, part);
}

static void heap_memory_outlasts_its_launch(void **state) {
    (void)state;
    void *lists = test_zeros(128 * sizeof(void *));
    int *sums = test_zeros(128 * sizeof *sums);
    assert_ok(LAUNCH(test_queue, "make_lists", kiln_blocks(2, 64), KILN_ARG(lists)));
    assert_ok(LAUNCH(test_queue, "sum_lists", kiln_blocks(2, 64), KILN_ARG(lists), KILN_ARG(sums)));
    assert_ok(kiln_queue_wait(test_queue));
    for (int i = 0; i < 128; i++) assert_int_equal(sums[i], i * (i % 7));
}

static int pieces_that_fit(kiln_queue *queue) {
    kiln_program *filler;
    int *count;
    kiln_source source = {.text = "__global__ void fill(int *count) {\n"
                                  "    char *pieces[40];\n"
                                  "    int n = 0;\n"
                                  "    while (n < 40 && (pieces[n] = new char[1 << 20])) n++;\n"
                                  "    for (*count = n; n--;) delete[] pieces[n];\n"
                                  "    if (malloc(1L << 32)) *count = -1;\n"
                                  "}"};
    assert_ok(kiln_program_create(kiln_queue_context(queue), &source, &filler));
    assert_ok(KILN_ALLOC(queue, KILN_MEMORY_HOST, 1, &count));
    for (int k = 0; k < 2; k++)
        assert_ok(kiln_launch(queue, test_kernel(filler, "fill"), kiln_over(1),
                              (kiln_arg[]){KILN_ARG(count)}, 1));
    assert_ok(kiln_queue_wait(queue));
    int result = *count;
    assert_ok(kiln_free(queue, count));
    kiln_program_release(filler);
    return result;
}

/* It runs first, since a GPU's heap cannot grow once it is used. */
static void a_full_heap_gives_null(void **state) {
    (void)state;
    if (!is_gpu()) assert_int_equal(pieces_that_fit(test_queue), 8);
    kiln_queue *queue = test_new_queue((kiln_context_options){.heap_bytes = 32 << 20});
    assert_in_range(pieces_that_fit(queue), 16, 39);
    kiln_queue_release(queue);
}

static void a_bad_free_is_an_error(void **state) {
    (void)state;
    if (is_gpu()) test_skip("a GPU may fault");
    assert_ok(LAUNCH(test_queue, "free_badly", kiln_over(1), KILN_ARG(0)));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "freed twice");
    assert_ok(LAUNCH(test_queue, "free_badly", kiln_over(1), KILN_ARG(4)));
    assert_fails(kiln_queue_wait(test_queue), KILN_ERROR_KERNEL, "not from a kernel's malloc");
}

static void arguments_may_take_32764_bytes(void **state) {
    (void)state;
    static struct table {
        int of[8189];
    } table;
    for (int i = 0; i < 8189; i++) table.of[i] = 3 * i;
    int *out = test_zeros(8189 * sizeof *out);
    assert_ok(LAUNCH(test_queue, "copy_table", kiln_over(8189), KILN_ARG(out), KILN_ARG(table)));
    assert_ok(kiln_queue_wait(test_queue));
    assert_memory_equal(out, table.of, sizeof table);
    kiln_source source = {.text = "struct t { int of[8190]; };\n"
                                  "__global__ void k(int *p, t x) { *p = x.of[*p]; }"};
    const char *target = is_gpu() ? "sm_90" : test_is_on("check") ? "check" : "cpu";
    assert_fails(kiln_build(target, &source, NULL), KILN_ERROR_COMPILE, "32764");
    kiln_program_release(shared_program);
}

TEST_MAIN(cmocka_unit_test(a_full_heap_gives_null),
          cmocka_unit_test(every_block_waits_for_the_others),
          cmocka_unit_test(a_grid_sync_keeps_the_vector_executor),
          cmocka_unit_test(graphs_and_queues_take_cooperative_launches),
          cmocka_unit_test(a_grid_sync_in_an_ordinary_launch_is_an_error),
          cmocka_unit_test(a_block_that_leaves_the_others_waiting_is_an_error),
          cmocka_unit_test(races_between_grid_syncs_are_found),
          cmocka_unit_test(a_grid_that_cannot_run_at_once_is_refused),
          cmocka_unit_test(a_refused_block_names_its_limit),
          cmocka_unit_test(heap_memory_outlasts_its_launch),
          cmocka_unit_test(a_bad_free_is_an_error),
          cmocka_unit_test(arguments_may_take_32764_bytes))
