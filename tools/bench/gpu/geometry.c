/* Index kernels on a GPU under many geometries, beside the one that Kiln chooses. A preset for a
 * new family of GPUs starts here.
 *
 * usage: bench-geometry [--all]        with --all, the time of every geometry */
#include "tools/bench/race.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 8192, CUBE = 384, MATRIX = 1024, COUNT = SIDE * SIDE, SLACK = 1024 };

/* clang-format off */
KILN_FOR(triad, (i), (float *a, const float *b, const float *c), { a[i] = b[i] + 3 * c[i]; })
KILN_FOR(axpy, (i), (double *y, const double *x), { y[i] += 1e-9 * x[i]; })
KILN_FOR(bytes, (i), (uint8_t *out, const uint8_t *in), { out[i] = (uint8_t)(255 - in[i]); })
KILN_FOR(wave, (i), (float *out, const float *in), { out[i] = sinf(in[i]) * expf(-in[i]); })
KILN_FOR(filter, (i), (float *out, const float *in, const float *weights, int taps), {
    float sum = 0;
    for (int k = 0; k < taps; k++) sum += weights[k] * in[i + k];
    out[i] = sum;
})
KILN_FOR(heat2, (x, y), (float *out, const float *in, int n), {
    int64_t at = y * n + x;
    out[at] = 0.2F * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
})
KILN_FOR(edges, (x, y), (float *out, const float *in, int n), {
    int64_t at = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
    out[at] = 4 * in[at] - in[at - 1] - in[at + 1] - in[at - n] - in[at + n];
})
KILN_FOR(transpose, (x, y), (float *out, const float *in, int n), { out[y * n + x] = in[x * n + y]; })
/* NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): as users write it. */
KILN_FOR(product, (x, y), (float *c, const float *a, const float *b, int n), {
    c[y * n + x] = 0;
    for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
})
/* NOLINTEND(bugprone-implicit-widening-of-multiplication-result) */
KILN_FOR(mandelbrot, (x, y), (float *out, int n), {
    float re = 0, im = 0, cx = 3.F * (float)x / (float)n - 2, cy = 3.F * (float)y / (float)n - 1.5F;
    int steps = 0;
    for (; steps < 256 && re * re + im * im < 4; steps++) {
        float next = re * re - im * im + cx;
        im = 2 * re * im + cy;
        re = next;
    }
    out[y * n + x] = (float)steps;
})
KILN_FOR(heat3, (x, y, z), (float *out, const float *in, int n), {
    int64_t at = (z * n + y) * n + x, plane = (int64_t)n * n;
    out[at] = in[at - 1] + in[at + 1] + in[at - n] + in[at + n] + in[at - plane] + in[at + plane] -
              6 * in[at];
})
/* clang-format on */

#define WORKLOADS(X)                                                                               \
    X(1, triad, kiln_over(COUNT), a, b, c)                                                         \
    X(1, triad, kiln_over(COUNT / 16), a, b, c)                                                    \
    X(1, triad, kiln_over(COUNT / 64), a, b, c)                                                    \
    X(1, triad, kiln_over(COUNT / 256), a, b, c)                                                   \
    X(1, axpy, kiln_over(COUNT / 2), (double *)a, (double *)b)                                     \
    X(1, bytes, kiln_over(COUNT), (uint8_t *)a, (uint8_t *)b)                                      \
    X(1, wave, kiln_over(COUNT / 2), a, b)                                                         \
    X(1, filter, kiln_over(COUNT / 4), a, b, c, 16)                                                \
    X(2, heat2, kiln_starting_at(kiln_over2(SIDE - 2, SIDE - 2), 1, 1, 0), a, b, SIDE)             \
    X(2, edges, kiln_over2(SIDE, SIDE), a, b, SIDE)                                                \
    X(2, transpose, kiln_over2(SIDE / 2, SIDE / 2), a, b, SIDE / 2)                                \
    X(2, product, kiln_over2(MATRIX / 2, MATRIX / 2), a, b, c, MATRIX / 2)                         \
    X(2, product, kiln_over2(MATRIX, MATRIX), a, b, c, MATRIX)                                     \
    X(2, mandelbrot, kiln_over2(SIDE / 4, SIDE / 4), a, SIDE / 4)                                  \
    X(3, heat3, kiln_starting_at(kiln_over3(CUBE - 2, CUBE - 2, CUBE - 2), 1, 1, 1), a, b, CUBE)

enum { SHAPES = 6, COUNTS = 5, OWN = SHAPES * COUNTS };
static const int counts[COUNTS] = {0, 1, 2, 4, 8};
static const int shapes[3][SHAPES][3] = {
    {{64, 1, 1}, {128, 1, 1}, {256, 1, 1}, {384, 1, 1}, {512, 1, 1}, {1024, 1, 1}},
    {{16, 16, 1}, {32, 4, 1}, {32, 8, 1}, {64, 4, 1}, {128, 2, 1}, {256, 1, 1}},
    {{16, 4, 4}, {32, 4, 2}, {32, 8, 1}, {64, 2, 2}, {64, 4, 1}, {128, 2, 1}}};

typedef struct sweep {
    kiln_queue *queue;
    float *arrays[3];
    int workload, axes, rival;
    kiln_geometry_query query;
    kiln_geometry own;
} sweep;

static kiln_geometry geometry_of(const sweep *s, int rival) {
    const int *shape = shapes[s->axes - 1][rival / COUNTS];
    return (kiln_geometry){{shape[0], shape[1], shape[2]}, counts[rival % COUNTS]};
}

static void impose(const kiln_geometry_query *query, kiln_geometry *geometry, void *user) {
    sweep *s = user;
    s->query = *query;
    s->own = *geometry;
    if (s->rival != OWN) *geometry = geometry_of(s, s->rival);
    while (geometry->block[0] * geometry->block[1] * geometry->block[2] > query->max_block_threads)
        geometry->block[0] /= 2;
}

static kiln_status launch(const sweep *s) {
    float *a = s->arrays[0], *b = s->arrays[1], *c = s->arrays[2];
    int number = 0;
#define LAUNCH(axes, ...)                                                                          \
    if (number++ == s->workload) return KILN_LAUNCH(s->queue, __VA_ARGS__);
    WORKLOADS(LAUNCH)
    return KILN_ERROR_ARGUMENT;
}

static void run(void *state, int rival, int times) {
    sweep *s = state;
    s->rival = rival;
    while (times--) check(launch(s));
    check(kiln_queue_wait(s->queue));
}

static void print_choice(kiln_geometry geometry, double seconds) {
    printf("  %4ld x %2ld x %ld, %d: %7.1f", geometry.block[0], geometry.block[1],
           geometry.block[2], geometry.indices_per_thread, 1e6 * seconds);
}

/* Returns how much faster Kiln's choice is than the general build in its best block. */
static double compare(sweep *s, bool shows_all) {
    double seconds[OWN + 1];
    run(s, OWN, 1000); /* Kiln times its blocks in the first launches */
    race_run((race){run, s, OWN + 1, .round_seconds = 0.0003}, seconds);
    int best = 0, general = 0;
    for (int rival = 0; rival < OWN; rival++) {
        if (seconds[rival] < seconds[best]) best = rival;
        if (rival % COUNTS == 0 && seconds[rival] < seconds[general]) general = rival;
    }
    printf("%-11s %9ld", s->query.kernel,
           s->query.extent[0] * s->query.extent[1] * s->query.extent[2]);
    print_choice(s->own, seconds[OWN]);
    print_choice(geometry_of(s, best), seconds[best]);
    print_choice(geometry_of(s, general), seconds[general]);
    for (int rival = 0; shows_all && rival < OWN; rival++) {
        if (rival % COUNTS == 0) printf("\n    ");
        print_choice(geometry_of(s, rival), seconds[rival]);
    }
    printf("\n");
    return seconds[general] / seconds[OWN];
}

int main(int argc, char **argv) {
#define AXES(axes, ...) axes,
    static const int axes[] = {WORKLOADS(AXES)}, total = sizeof axes / sizeof *axes;
    sweep s = {0};
    setenv("KILN_AUTO_VARIANTS", "always", true);
    kiln_context *context;
    check(kiln_context_create(
        &(kiln_context_options){.device = "gpu", .geometry = impose, .geometry_user = &s},
        &context));
    check(kiln_queue_create(context, NULL, &s.queue));
    for (int k = 0; k < 3; k++) {
        check(KILN_ALLOC(s.queue, KILN_MEMORY_DEVICE, COUNT + SLACK, &s.arrays[k]));
        check(KILN_ZERO(s.queue, s.arrays[k], COUNT + SLACK));
    }
    printf("%s\nblock, indices per thread: microseconds\n%-11s %9s  %-26s %-26s %s\n",
           kiln_device_describe(kiln_context_device(context))->name, "kernel", "indices",
           "Kiln's choice", "the best", "the general build's best");
    double gain = 1;
    for (s.workload = 0; s.workload < total; s.workload++) {
        s.axes = axes[s.workload];
        gain *= compare(&s, argc > 1 && !strcmp(argv[1], "--all"));
    }
    printf("Kiln's choice is %.2f times as fast as the general build's best (geometric mean)\n",
           pow(gain, 1.0 / total));
    for (int k = 0; k < 3; k++) check(kiln_free(s.queue, s.arrays[k]));
    kiln_queue_release(s.queue);
    kiln_context_release(context);
    return EXIT_SUCCESS;
}
