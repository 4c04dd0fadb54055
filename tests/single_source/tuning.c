/* kiln_tune. No test depends on a close race: the slow variants do thousands of times the work. */
#include "tests/support/support.h"

#include <stdio.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { N = 256 };

/* WAY 0 and 1 are right, and 1 is quick. The others are quick, but wrong in some way. With an
 * `add` of 0 it tells which way it was built. */
static const char ways[] =
    "#ifndef WAY\n#define WAY 0\n#endif\n"
    "static_assert(WAY != 5, \"no such way\");\n"
    "__global__ void step(float *x, float add, int delay) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (add == 0) { x[i] = WAY * 10000 + blockDim.x; return; }\n"
    "    float waste = x[i];\n"
    "    for (int k = 0; WAY == 0 && k < delay; k++) waste = waste * 0.5f + 1;\n"
    "    if (WAY == 2 && i == 200) return;\n"
    "    if (WAY == 3) kiln_raise(\"gave up\");\n"
    "    x[i] = (x[i] + add) * (WAY == 4 ? 1.001f : WAY == 1 ? 1.0000002f : 1) + (waste < -1);\n"
    "}\n";

/* clang-format off */
KILN_COMMON(typedef struct { int **rows; } table;)
/* clang-format on */

/* The device gets this from the context's defines. */
enum { SKIPS = 0 };
KILN_FOR(count_up, (i, j), (table t, int by), {
    if (!SKIPS || i) t.rows[j][i] += by;
})
KILN_CONSTANTS(count_up, by)
KILN_REDUCE(total, (i), int, KILN_SUM, (), { return 1; })

typedef struct report {
    size_t count;
    char outcomes[32][400];
} report;

static void note(const kiln_trial *trial, void *user) {
    report *heard = user;
    assert_int_equal(trial->number, ++heard->count);
    assert_in_range(trial->count, trial->number, 32);
    snprintf(heard->outcomes[trial->number - 1], sizeof *heard->outcomes, "%.20s: %s",
             trial->tried.defines, trial->rejection ? trial->rejection : "timed");
}

typedef struct bench {
    kiln_context *context;
    kiln_queue *queue;
    kiln_program *program;
    kiln_kernel *kernel;
    float *x;
} bench;

/* A new context knows only what is on disk. */
static bench open_bench(const char *text) {
    bench s;
    kiln_context_options options = {.device = test_device, .defines = LIST("SKIPS=0")};
    assert_ok(kiln_context_create(&options, &s.context));
    assert_ok(kiln_queue_create(s.context, NULL, &s.queue));
    assert_ok(kiln_program_create(s.context, &(kiln_source){.text = text}, &s.program));
    s.kernel = test_kernel(s.program, "step");
    assert_ok(KILN_ALLOC(s.queue, KILN_MEMORY_SHARED, 2 * N, &s.x));
    for (int i = 0; i < 2 * N; i++) s.x[i] = (float)i;
    return s;
}

static void close_bench(bench s) {
    assert_ok(kiln_free(s.queue, s.x));
    assert_int_equal(kiln_context_stats(s.context).live_blocks, 0);
    kiln_program_release(s.program);
    kiln_queue_release(s.queue);
    kiln_context_release(s.context);
}

static kiln_status tune_step(bench s, int64_t n, kiln_tune_options options, kiln_tuned *out) {
    int delay = !test_is_on("check") ? 300000 : 20000;
    kiln_arg args[] = {KILN_ARG(s.x), KILN_ARG(1), KILN_ARG(delay)};
    return kiln_tune(s.queue, s.kernel, kiln_over(n), args, 3, &options, out);
}

static int way_and_block(bench s, int64_t n) {
    kiln_arg args[] = {KILN_ARG(s.x), KILN_ARG(0), KILN_ARG(0)};
    assert_ok(kiln_launch(s.queue, s.kernel, kiln_over(n), args, 3));
    assert_ok(kiln_queue_wait(s.queue));
    return (int)s.x[0];
}

static void the_fastest_right_variant_wins_and_later_runs_use_it(void **state) {
    (void)state;
    report heard = {0};
    kiln_tuned best;
    kiln_tune_options options = {
        .defines = LIST("WAY=1,2,3,4,5"), .blocks = LIST("64"), .progress = note, .user = &heard};
    bench s = open_bench(ways);
    assert_ok(tune_step(s, N, options, &best));
    static const char *const outcomes[] = {
        ": timed", "WAY=1: timed", "has 200 at item 200, not 201",
        "gave up", "argument 1",   "WAY=5: not built"};
    assert_int_equal(heard.count, 6);
    for (int k = 0; k < 6; k++) assert_contains(heard.outcomes[k], outcomes[k]);
    assert_string_equal(best.defines, "WAY=1");
    assert_true(best.block[0] == 64 && best.seconds < best.untuned_seconds && !best.was_stored);
    for (int i = 0; i < 2 * N; i++) assert_true(s.x[i] == (float)i);
    assert_int_equal(way_and_block(s, N), 10064);
    close_bench(s);

    s = open_bench(ways);
    assert_int_equal(way_and_block(s, N + 64), 10064);
    assert_int_equal(way_and_block(s, N + 32), 96); /* 64 does not divide it */
    assert_int_equal(way_and_block(s, N / 2), 128); /* another class */
    assert_int_equal(kiln_context_stats(s.context).compiles, 0);
    assert_ok(tune_step(s, N, options, &best));
    assert_true(best.was_stored && heard.count == 6);

    /* A second class keeps the first. */
    assert_ok(tune_step(
        s, N / 2, (kiln_tune_options){.defines = LIST("WAY=1", "SIZE=32"), .blocks = LIST("SIZE")},
        NULL));
    close_bench(s);
    s = open_bench(ways);
    assert_int_equal(way_and_block(s, N), 10064);
    assert_int_equal(way_and_block(s, N / 2), 10032);
    close_bench(s);

    char edited[sizeof ways + 8];
    snprintf(edited, sizeof edited, "%s// new", ways);
    s = open_bench(edited);
    assert_int_equal(way_and_block(s, N), 256);
    close_bench(s);
}

static void the_tolerance_decides_what_differs(void **state) {
    (void)state;
    kiln_tuned best;
    bench s = open_bench(ways);
    kiln_tune_options options = {.defines = LIST("WAY=1"), .blocks = LIST("32"), .tolerance = -1};
    assert_ok(tune_step(s, 32, options, &best));
    assert_string_equal(best.defines, "");
    options.defines = LIST("WAY=4");
    options.tolerance = 0.01;
    assert_ok(tune_step(s, 32, options, &best));
    assert_string_equal(best.defines, "WAY=4");
    close_bench(s);
}

static void memory_behind_structs_is_restored_and_compared(void **state) {
    (void)state;
    bench s = open_bench(ways);
    table t;
    report heard = {0};
    kiln_kernel *kernel;
    assert_ok(KILN_ALLOC(s.queue, KILN_MEMORY_SHARED, 2, &t.rows));
    for (int j = 0; j < 2; j++) {
        assert_ok(KILN_ALLOC(s.queue, KILN_MEMORY_SHARED, 100, &t.rows[j]));
        for (int i = 0; i < 100; i++) t.rows[j][i] = i;
    }
    assert_ok(KILN_GET(s.context, count_up, &kernel));
    kiln_arg args[] = {KILN_ARG(t), KILN_ARG(3)};
    kiln_tune_options options = {.defines = LIST("SKIPS=0,1"), .progress = note, .user = &heard};
    assert_ok(kiln_tune(s.queue, kernel, kiln_over2(100, 2), args, 2, &options, NULL));
    assert_contains(heard.outcomes[1], "SKIPS=0: timed");
    assert_contains(heard.outcomes[heard.count - 1], "SKIPS=1: the memory at");
    assert_ok(KILN_LAUNCH(s.queue, count_up, kiln_over2(100, 2), t, 3));
    assert_ok(kiln_queue_wait(s.queue));
    assert_int_equal(kiln_kernel_variants(kernel).count, 1);
    for (int j = 0; j < 2; j++) {
        for (int i = 0; i < 100; i++) assert_int_equal(t.rows[j][i], i + 3);
        assert_ok(kiln_free(s.queue, t.rows[j]));
    }
    assert_ok(kiln_free(s.queue, t.rows));
    close_bench(s);
}

static void device_variables_are_restored_and_allow_no_defines(void **state) {
    (void)state;
    bench s = open_bench("__device__ int threads = 5;\n"
                         "__global__ void step(float *, float, int) { atomicAdd(&threads, 1); }");
    report heard = {0};
    int threads;
    assert_ok(tune_step(s, 96, (kiln_tune_options){.progress = note, .user = &heard}, NULL));
    assert_int_equal(heard.count, 2); /* of the usual blocks only 32 divides 96 */
    assert_ok(kiln_variable_read(s.queue, s.program, "threads", &threads, sizeof threads));
    assert_int_equal(threads, 5);
    assert_fails(tune_step(s, N, (kiln_tune_options){.defines = LIST("A=1")}, NULL),
                 KILN_ERROR_ARGUMENT, "\"threads\"");
    close_bench(s);
}

static void mistakes_are_refused(void **state) {
    (void)state;
    bench s = open_bench("__global__ void step(float *, float, int) {}");
#define assert_refused(part, ...)                                                                  \
    assert_fails(tune_step(s, N, (kiln_tune_options){__VA_ARGS__}, NULL), KILN_ERROR_ARGUMENT, part)
    assert_refused("changed no memory", .again = true);
    assert_refused("NAME=VALUE", .defines = LIST("A"));
    assert_refused("NAME=VALUE", .defines = LIST("A=1,"));
    assert_refused("NAME=VALUE", .defines = LIST("A=1\n#error"));
    assert_refused("same name", .defines = LIST("A=1", "A=2"));
    assert_refused("\"16x16\"", .blocks = LIST("16x16"));
    assert_refused("\"1,1,1,1\"", .blocks = LIST("1,1,1,1"));
    assert_refused("\"B\"", .defines = LIST("A=1"), .blocks = LIST("B"));
#define NINE "=1,2,3,4,5,6,7,8,9"
    assert_refused("4096", .defines = LIST("A" NINE, "B" NINE, "C" NINE, "D" NINE));
    assert_fails(tune_step(s, 0, (kiln_tune_options){0}, NULL), KILN_ERROR_ARGUMENT, "empty");

    float ordinary[N];
    bench foreign = s;
    foreign.x = ordinary;
    assert_fails(tune_step(foreign, N, (kiln_tune_options){0}, NULL), KILN_ERROR_ARGUMENT,
                 "cannot restore");
    kiln_kernel *kernel;
    assert_ok(KILN_GET(s.context, total, &kernel));
    assert_fails(kiln_tune(s.queue, kernel, kiln_over(N), NULL, 0, NULL, NULL), KILN_ERROR_ARGUMENT,
                 "a reduction");
    close_bench(s);
}

TEST_MAIN(cmocka_unit_test(the_fastest_right_variant_wins_and_later_runs_use_it),
          cmocka_unit_test(the_tolerance_decides_what_differs),
          cmocka_unit_test(memory_behind_structs_is_restored_and_compared),
          cmocka_unit_test(device_variables_are_restored_and_allow_no_defines),
          cmocka_unit_test(mistakes_are_refused))
