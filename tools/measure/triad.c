/* A KILN_FOR triad on the CPU against the same loop under -O3 -march=native -fopenmp, on the same
 * arrays. Each launch is waited for, as the end of a parallel loop is. */
#include "base/clock.h"

#include <err.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 7, IDLE_MICROSECONDS = 100000 };
static const double ROUND_SECONDS = 0.1;

KILN_FOR(triad, (i), (float *a, const float *b, const float *c, float s),
         { a[i] = b[i] + s * c[i]; })

typedef struct problem {
    kiln_queue *queue;
    float *a, *b, *c;
    int64_t count;
} problem;

static void check(kiln_status status) {
    if (status) errx(EXIT_FAILURE, "%s", kiln_last_error());
}

static void with_kiln(const problem *p, float s) {
    check(KILN_LAUNCH(p->queue, triad, kiln_over(p->count), p->a, p->b, p->c, s));
    check(kiln_queue_wait(p->queue));
}

static void with_openmp(const problem *p, float s) {
    float *a = p->a;
    const float *b = p->b, *c = p->c;
    int64_t count = p->count;
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++) a[i] = b[i] + s * c[i];
}

/* GB/s. The pause lets the other runtime's threads stop spinning. */
static double measure(const problem *p, void (*run)(const problem *, float), float s) {
    usleep(IDLE_MICROSECONDS);
    run(p, s);
    double start = kiln_seconds(), seconds;
    int runs = 0;
    do {
        run(p, s);
        runs++;
    } while ((seconds = kiln_seconds() - start) < ROUND_SECONDS);
    for (int64_t i = 0; i < p->count; i++)
        if (p->a[i] != p->b[i] + s * p->c[i]) errx(EXIT_FAILURE, "wrong result at %ld", i);
    return 1e-9 * runs * (double)p->count * 3 * sizeof(float) / seconds;
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double samples[ROUNDS]) {
    qsort(samples, ROUNDS, sizeof *samples, by_value);
    return samples[ROUNDS / 2];
}

static void compare(problem p) {
    float **arrays[] = {&p.a, &p.b, &p.c};
    for (int k = 0; k < 3; k++) check(KILN_ALLOC(p.queue, KILN_MEMORY_SHARED, p.count, arrays[k]));
    for (int64_t i = 0; i < p.count; i++) p.b[i] = (float)(i % 1000), p.c[i] = (float)(i % 7);
    double kiln[ROUNDS], openmp[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        kiln[round] = measure(&p, with_kiln, 2);
        openmp[round] = measure(&p, with_openmp, 3);
    }
    printf("%10ld %10ld %10.1f %12.1f %7.2f\n", p.count, p.count * 12 / 1024, median(kiln),
           median(openmp), median(kiln) / median(openmp));
    for (int k = 0; k < 3; k++) check(kiln_free(p.queue, *arrays[k]));
}

int main(void) {
    kiln_context *context;
    kiln_queue *queue;
    check(kiln_context_create(&(kiln_context_options){.device = "cpu"}, &context));
    check(kiln_queue_create(context, NULL, &queue));
    printf("%s\n    floats  KiB in all  Kiln GB/s  OpenMP GB/s   ratio\n",
           kiln_device_describe(kiln_context_device(context))->name);
    for (int bits = 12; bits <= 26; bits += 2)
        compare((problem){.queue = queue, .count = INT64_C(1) << bits});
    kiln_queue_release(queue);
    kiln_context_release(context);
    return EXIT_SUCCESS;
}
