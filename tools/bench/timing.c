/* Prints each workload's median time per run, and the time spent compiling it.
 *
 * usage: bench-workloads FILE... */
#include "base/clock.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_SAMPLES = 3, MOST_SAMPLES = 2001 };
static const double TIMING_SECONDS = 0.3;

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(const workload *w) {
    static double samples[MOST_SAMPLES];
    size_t count = 0;
    for (double total = 0;
         count < MOST_SAMPLES && (count < LEAST_SAMPLES || total < TIMING_SECONDS); count++) {
        double start = kiln_seconds();
        workload_run(w);
        total += samples[count] = kiln_seconds() - start;
    }
    qsort(samples, count, sizeof *samples, by_value);
    return samples[count / 2];
}

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: %s FILE...", argv[0]);
    printf("%-16s %10s %12s  executor\n", "kernel", "ms per run", "ms compiling");
    for (int k = 1; k < argc; k++) {
        workload w;
        workload_open(argv[k], &w);
        const char *name = basename(argv[k]);
        printf("%-16.*s %10.3f %12.1f  %s %s\n", (int)strcspn(name, "."), name,
               median_seconds(&w) * 1e3,
               kiln_context_stats(kiln_queue_context(w.queue)).compile_seconds * 1e3,
               w.executor.name, w.executor.reason);
        workload_close(&w);
    }
    return 0;
}
