/* Prints, for each workload, the median time of a launch and a wait; for a short one, the time of a
 * launch in a batch; the time from the source to the first result; and the sum of that result.
 *
 * usage: bench-workloads FILE... */
#include "base/clock.h"
#include "base/numbers.h"
#include "workload.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_SAMPLES = 3, MOST_SAMPLES = 20001, BATCH = 500 };
static const double TIMING_SECONDS = 0.2, SHORT_SECONDS = 100e-6;

static double median_seconds(const workload *w, int batch) {
    static double samples[MOST_SAMPLES];
    size_t count = 0;
    for (double total = 0;
         count < MOST_SAMPLES && (count < LEAST_SAMPLES || total < TIMING_SECONDS); count++) {
        double start = kiln_seconds();
        workload_run(w, batch);
        total += samples[count] = kiln_seconds() - start;
    }
    return kiln_median(samples, count) / batch;
}

static void measure(const char *path) {
    workload_recipe recipe;
    workload_read(path, &recipe);
    workload *w = workload_open(path, &recipe);
    double start = kiln_seconds();
    const char *executor = workload_build(w), *name = basename(path);
    workload_run(w, 1);
    double first = kiln_seconds() - start, sum = 0;
    workload_fetch(w);
    for (size_t i = 0; i < recipe.args->count; i++) sum += fabs(workload_value(recipe.args, i));
    double run = median_seconds(w, 1),
           launch = run < SHORT_SECONDS ? median_seconds(w, BATCH) : run;
    printf("%-16.*s %12.2f %12.2f %12.0f %14.7g  %s\n", (int)strcspn(name, "."), name, 1e6 * run,
           1e6 * launch, 1e6 * first, sum, executor);
    workload_close(w);
    workload_forget(&recipe);
}

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: %s FILE...", argv[0]);
    printf("%-16s %12s %12s %12s %14s  executor\n", "microseconds", "run", "in a batch", "first",
           "sum");
    for (int k = 1; k < argc; k++) measure(argv[k]);
    return 0;
}
