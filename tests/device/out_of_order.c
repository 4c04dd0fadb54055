/* What overlaps on an out-of-order queue, and what does not. */
#include "tests/device/busy.h"

enum { COUNT = BUSY_THREADS };

KILN_COMMON(typedef struct { int *data; } view; typedef struct { long gain, bias; } line;)
KILN_FOR(spin, (i), (int *seen, const int *flag, const int *input), {
    int turns = 0;
    while (!*(const volatile int *)flag && turns < 1 << 30) turns++;
    *seen = *(const volatile int *)flag + *input;
})
KILN_FOR(apply, (i), (int *out, const int *in, line l),
         { out[i] = (int)(l.gain * in[i] + l.bias); })
KILN_FOR(copy_to_view, (i), (view out, const int *in), { out.data[i] = in[i]; })
KILN_FOR(below, (i), (int *x, int limit), {
    if (x[i] >= limit) kiln_raise("reached %d", limit);
})

static kiln_queue *queue;

static int open_queue(void **state) {
    (void)state;
    return kiln_queue_create(test_context, &(kiln_queue_options){.out_of_order = true}, &queue);
}

static int close_queue(void **state) {
    (void)state;
    kiln_queue_release(queue);
    return 0;
}

static int *zeros(kiln_memory_kind kind) {
    int *block = NULL;
    assert_ok(KILN_ALLOC(queue, kind, COUNT, &block) || KILN_ZERO(queue, block, COUNT) ||
              kiln_queue_wait(queue));
    return block;
}

static int first_of(const int *block) {
    int value = -1;
    assert_ok(KILN_COPY(queue, &value, block, 1));
    return value;
}

/* The first kernel runs until the host says so. The checker holds it back by itself. */
static void independent_work_finishes_while_a_kernel_still_runs(void **state) {
    (void)state;
    int *flag = zeros(KILN_MEMORY_HOST), *seen = zeros(KILN_MEMORY_DEVICE);
    int *in = zeros(KILN_MEMORY_DEVICE), *a = zeros(KILN_MEMORY_DEVICE),
        *b = zeros(KILN_MEMORY_DEVICE);
    const kiln_access declared[] = {{b, true}, {NULL, false}};
    /* The first round loads the kernels, which may wait for a GPU. */
    for (int round = 0; round < 2; round++) {
        bool holds = round && !test_is_on("check"), done = false;
        *flag = !holds;
        assert_ok(KILN_LAUNCH(queue, spin, kiln_over(1), seen, flag, in));
        assert_ok(KILN_LAUNCH(queue, apply, kiln_over(COUNT), a, in, ((line){2, 5 + round})));
        assert_ok(KILN_LAUNCH(queue, copy_to_view, kiln_accessing(kiln_over(COUNT), declared),
                              (view){b}, a));
        assert_int_equal(first_of(b), 5 + round);
        if (round) assert_ok(kiln_queue_poll(queue, &done));
        assert_false(done);
        if (holds) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
        assert_ok(kiln_queue_wait(queue));
        assert_int_equal(first_of(seen), 1);
    }
}

static void an_event_covers_all_earlier_work(void **state) {
    (void)state;
    int *blocks[3];
    kiln_event *event = NULL;
    for (int k = 0; k < 3; k++) blocks[k] = zeros(KILN_MEMORY_HOST);
    for (int k = 0; k < 3; k++) assert_ok(STORE_LATE(queue, blocks[k], k + 1));
    assert_ok(kiln_event_record(queue, &event) || kiln_event_wait(event));
    for (int k = 0; k < 3; k++) assert_int_equal(blocks[k][COUNT - 1], k + 1);
    kiln_event_release(event);
}

static void the_first_of_two_dependent_errors_is_returned(void **state) {
    (void)state;
    for (int swap = 0; swap < 2; swap++) {
        int *x[] = {zeros(KILN_MEMORY_DEVICE), zeros(KILN_MEMORY_DEVICE)}, *a = x[swap],
            *b = x[!swap];
        assert_ok(STORE_LATE(queue, x[0], 5) || STORE_LATE(queue, x[1], 5));
        assert_ok(KILN_LAUNCH(queue, below, kiln_over(1), a, 1) || STORE_LATE(queue, b, 5));
        assert_ok(KILN_COPY(queue, b, a, 1) || KILN_LAUNCH(queue, below, kiln_over(1), b, 2));
        assert_fails(kiln_queue_wait(queue), KILN_ERROR_KERNEL, "reached 1");
        assert_ok(kiln_queue_wait(queue));
    }
}

static void device_variables_are_ordered_like_memory(void **state) {
    (void)state;
    kiln_program *program = test_program("__device__ int total;\n"
                                         "__global__ void add(const int *x) { total += *x; }\n"
                                         "__global__ void fetch(int *out) { *out = total; }");
    int *late = zeros(KILN_MEMORY_DEVICE), *out = zeros(KILN_MEMORY_DEVICE), start = 100;
    assert_ok(kiln_variable_write(queue, program, "total", &start, sizeof start));
    assert_ok(STORE_LATE(queue, late, 7));
    assert_ok(kiln_launch(queue, test_kernel(program, "add"), kiln_over(1),
                          (kiln_arg[]){KILN_ARG(late)}, 1));
    assert_ok(kiln_launch(queue, test_kernel(program, "fetch"), kiln_over(1),
                          (kiln_arg[]){KILN_ARG(out)}, 1));
    assert_int_equal(first_of(out), 107);
    kiln_program_release(program);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_queue, close_queue)
TEST_MAIN(TEST(independent_work_finishes_while_a_kernel_still_runs),
          TEST(an_event_covers_all_earlier_work),
          TEST(the_first_of_two_dependent_errors_is_returned),
          TEST(device_variables_are_ordered_like_memory))
