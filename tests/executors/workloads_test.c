/* Each benchmark kernel is vectorised, and gives the reference executor's answer. */
#include "tests/support/support.h"
#include "tools/bench/workload.h"

#include <glob.h>
#include <math.h>
#include <stdlib.h>

static double *output_of(const char *path, const char *executor, workload *w) {
    setenv("KILN_CPU_EXECUTOR", executor, 1);
    workload_open(path, w);
    assert_string_equal(w->executor.name, executor);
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
    double *want = output_of(*state, "reference", &w), *got = output_of(*state, "vector", &w);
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
    setenv("KILN_DEVICE", "cpu", 1);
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
