/* Each benchmark kernel gives the reference executor's answer: on `cpu` as vector code, and on
 * `check` with no finding. There only a corner of the grid runs, unless `whole` follows. */
#include "tests/support/support.h"
#include "tools/bench/workload.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

static int64_t most_blocks = INT64_MAX; /* along an axis */

static double *output_of(const char *path, const char *device, const char *executor, workload *w) {
    setenv("KILN_DEVICE", device, 1);
    setenv("KILN_CPU_EXECUTOR", executor, 1);
    workload_open(path, w);
    assert_string_equal(w->executor.name, executor);
    for (int axis = 0; axis < 3; axis++)
        if (w->range.grid[axis] > most_blocks) w->range.grid[axis] = most_blocks;
    workload_run(w);
    double *values = calloc(w->output_count, sizeof *values);
    for (size_t i = 0; i < w->output_count; i++)
        values[i] = w->output_type == WORKLOAD_WORD    ? ((uint32_t *)w->output)[i]
                    : w->output_type == WORKLOAD_FLOAT ? (double)((float *)w->output)[i]
                                                       : ((double *)w->output)[i];
    workload_close(w);
    return values;
}

static void both_executors_agree(void **state) {
    workload w;
    double *want = output_of(*state, "cpu", "reference", &w);
    double *got = output_of(*state, test_device, test_is_on("cpu") ? "vector" : "reference", &w);
    double largest = 0, worst = 0;
    for (size_t i = 0; i < w.output_count; i++) {
        largest = fmax(largest, fabs(want[i]));
        double error = fabs(got[i] - want[i]);
        worst = error <= worst ? worst : error;
    }
    free(want);
    free(got);
    assert_true(largest > 0);
    assert_true(worst <= (w.output_type == WORKLOAD_WORD ? 0 : 1e-5 * largest));
}

int main(int argc, char **argv) {
    test_start(argc, argv);
    if (test_is_on("check") && argc < 3) most_blocks = 2;
    glob_t found;
    if (glob(TEST_SOURCE_DIR "/../../tools/bench/workloads/*.cu", 0, NULL, &found))
        return EXIT_FAILURE;
    struct CMUnitTest tests[found.gl_pathc];
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = found.gl_pathv[i],
                                       .test_func = both_executors_agree,
                                       .initial_state = found.gl_pathv[i]};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&found);
    return test_finish(failures);
}
