/* What Fortran adds to a launch: the same launches from C and from launch.f90, in one process.
 *
 * usage: bench-fortran-launch [DEVICE] */
#include "base/clock.h"
#include "base/numbers.h"
#include "tools/bench/race.h"

#include <stdio.h>

enum { COUNT = 32 };

/* launch.f90 has this as a derived type. */
typedef struct problem {
    kiln_queue *queue;
    kiln_kernel *kernel;
    double *x, *y;
    int count, argument_count, waits;
} problem;

void launch_from_fortran(const problem *p, int times);

static const char source[] =
    "__global__ void one(double *y) { y[threadIdx.x] = 1; }\n"
    "__global__ void four(double *y, const double *x, double a, int n) {\n"
    "    if (threadIdx.x < n) y[threadIdx.x] = a * x[threadIdx.x]; }\n"
    "__global__ void ten(double *y, const double *a, const double *b, const double *c,\n"
    "                    const double *d, double p, double q, int n, int m, int k) {\n"
    "    int i = threadIdx.x;\n"
    "    if (i < n && i < m && i < k) y[i] = p * (a[i] + b[i]) + q * (c[i] + d[i]); }\n";

#define LAUNCH(...)                                                                                \
    do {                                                                                           \
        kiln_arg args[] = {__VA_ARGS__};                                                           \
        check(kiln_launch(p->queue, p->kernel, kiln_blocks(1, n), args,                            \
                          sizeof args / sizeof *args));                                            \
    } while (0)

static void launch_from_c(const problem *p, int times) {
    double *x = p->x, *y = p->y;
    int n = p->count;
    for (int i = 0; i < times; i++) {
        if (p->argument_count == 1)
            LAUNCH(KILN_ARG(y));
        else if (p->argument_count == 4)
            LAUNCH(KILN_ARG(y), KILN_ARG(x), KILN_ARG(2.0), KILN_ARG(n));
        else
            LAUNCH(KILN_ARG(y), KILN_ARG(x), KILN_ARG(x), KILN_ARG(x), KILN_ARG(x), KILN_ARG(2.0),
                   KILN_ARG(3.0), KILN_ARG(n), KILN_ARG(n), KILN_ARG(n));
        if (p->waits) check(kiln_queue_wait(p->queue));
    }
}

static double seconds_each(void (*launch)(const problem *p, int times), const problem *p,
                           int times) {
    double start = kiln_seconds();
    launch(p, times);
    check(kiln_queue_wait(p->queue));
    return (kiln_seconds() - start) / times;
}

/* The difference is smaller than a machine's drift, so this takes the median ratio of many short
 * pairs of rounds. */
static void compare(const problem *p) {
    enum { PAIRS = 501, WARM_UP = 20000 };
    const double round_seconds = 0.0005;
    double c[PAIRS], fortran[PAIRS], ratios[PAIRS];
    seconds_each(launch_from_fortran, p, WARM_UP);
    int times = 1 + (int)(round_seconds / seconds_each(launch_from_c, p, WARM_UP));
    for (int i = 0; i < PAIRS; i++) {
        if (i % 2) c[i] = seconds_each(launch_from_c, p, times);
        fortran[i] = seconds_each(launch_from_fortran, p, times);
        if (i % 2 == 0) c[i] = seconds_each(launch_from_c, p, times);
        ratios[i] = fortran[i] / c[i];
    }
    printf("| %d | %s | %.3f | %.3f | %.3f |\n", p->argument_count,
           p->waits ? "with a wait" : "in a batch", 1e6 * kiln_median(c, PAIRS),
           1e6 * kiln_median(fortran, PAIRS), kiln_median(ratios, PAIRS));
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int argument_count;
    } kernels[] = {{"one", 1}, {"four", 4}, {"ten", 10}};
    problem p = {.queue = open_queue(argc > 1 ? argv[1] : NULL), .count = COUNT};
    kiln_program *program;
    check(
        kiln_program_create(kiln_queue_context(p.queue), &(kiln_source){.text = source}, &program));
    check(KILN_ALLOC(p.queue, KILN_MEMORY_DEVICE, COUNT, &p.x));
    check(KILN_ALLOC(p.queue, KILN_MEMORY_DEVICE, COUNT, &p.y));
    check(KILN_ZERO(p.queue, p.x, COUNT));
    puts("| Arguments | Launch | C, us | Fortran, us | Fortran / C |\n|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        check(kiln_program_kernel(program, kernels[i].name, &p.kernel));
        p.argument_count = kernels[i].argument_count;
        for (p.waits = 0; p.waits < 2; p.waits++) compare(&p);
    }
    kiln_program_release(program);
    kiln_queue_release(p.queue);
    return 0;
}
