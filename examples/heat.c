/* Heat spreading through a square plate whose top edge is hot, solved on the best device and
 * checked against a plain C loop.
 *
 *   heat [SIZE [STEPS]]        KILN_DEVICE=cpu heat 512 100 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <err.h>
#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* clang-format off */
KILN_COMMON(
    typedef struct { int64_t size; float rate; } plate;

    static inline float initial(plate p, int64_t x, int64_t y) {
        return y == 0 ? 100.0F : (float)((x * 16 / p.size + y * 16 / p.size) % 2) * 20.0F;
    }

    /* One explicit step of the heat equation at one point. */
    static inline float relaxed(plate p, const float *u, int64_t at) {
        return u[at] + p.rate * (u[at - 1] + u[at + 1] + u[at - p.size] + u[at + p.size] - 4 * u[at]);
    }
)

KILN_FOR(start, (x, y), (plate p, float *u, float *next), {
    u[y * p.size + x] = next[y * p.size + x] = initial(p, x, y);
})

KILN_FOR(step, (x, y), (plate p, const float *restrict u, float *restrict next), {
    next[y * p.size + x] = relaxed(p, u, y * p.size + x);
})
/* clang-format on */

static void check(kiln_status status) {
    if (status) errx(EXIT_FAILURE, "%s", kiln_last_error());
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* A new context has no kernels: it compiles them, or finds them in the cache. */
static kiln_context *open_and_build(void) {
    kiln_context *context;
    kiln_kernel *kernel;
    check(kiln_context_create(NULL, &context));
    double begin = now();
    check(KILN_GET(context, start, &kernel));
    check(KILN_GET(context, step, &kernel));
    kiln_stats stats = kiln_context_stats(context);
    printf("%s start  %.2f ms (%d kernels compiled, %d from the cache)\n",
           stats.compiles ? "cold" : "warm", 1e3 * (now() - begin), (int)stats.compiles,
           (int)stats.disk_hits);
    return context;
}

/* Both solvers leave the answer in `result` and return the seconds that the steps took. */
static double solve_with_kiln(kiln_context *context, plate p, int steps, float *result) {
    kiln_queue *queue;
    kiln_event *begin, *end;
    float *u[2];
    double seconds;
    check(kiln_queue_create(context, NULL, &queue));
    for (int i = 0; i < 2; i++)
        check(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, p.size * p.size, &u[i]));
    check(KILN_LAUNCH(queue, start, kiln_over2(p.size, p.size), p, u[0], u[1]));

    kiln_range interior = kiln_starting_at(kiln_over2(p.size - 2, p.size - 2), 1, 1, 0);
    /* A first launch may compile a form for its sizes. The loop does this step again. */
    check(KILN_LAUNCH(queue, step, interior, p, u[0], u[1]));
    check(kiln_event_record(queue, &begin));
    for (int i = 0; i < steps; i++)
        check(KILN_LAUNCH(queue, step, interior, p, u[i % 2], u[1 - i % 2]));
    check(kiln_event_record(queue, &end));

    check(KILN_COPY(queue, result, u[steps % 2], p.size * p.size));
    check(kiln_queue_wait(queue));
    check(kiln_event_elapsed(begin, end, &seconds));
    kiln_event_release(begin);
    kiln_event_release(end);
    kiln_queue_release(queue);
    return seconds;
}

static double solve_in_plain_c(plate p, int steps, float *result, float *spare) {
    float *u[] = {steps % 2 ? spare : result, steps % 2 ? result : spare};
    for (int64_t at = 0; at < p.size * p.size; at++)
        result[at] = spare[at] = initial(p, at % p.size, at / p.size);
    double begin = now();
    for (int i = 0; i < steps; i++)
        for (int64_t y = 1; y < p.size - 1; y++)
            for (int64_t x = 1; x < p.size - 1; x++)
                u[1 - i % 2][y * p.size + x] = relaxed(p, u[i % 2], y * p.size + x);
    return now() - begin;
}

static int number(const char *text, const char *name, int least, int most) {
    char *end;
    long value = strtol(text, &end, 10);
    if (*end || value < least || value > most)
        errx(2, "%s is \"%s\": give a number from %d to %d", name, text, least, most);
    return (int)value;
}

int main(int argc, char **argv) {
    plate p = {argc > 1 ? number(argv[1], "SIZE", 3, 65536) : 2048, 0.2F};
    int steps = argc > 2 ? number(argv[2], "STEPS", 1, 1000000) : 200;
    size_t count = (size_t)(p.size * p.size);
    float *got = calloc(3 * count, sizeof *got), *expected = got + count;
    if (!got) err(EXIT_FAILURE, "cannot hold the plate");

    kiln_context *first = open_and_build(), *context = open_and_build();
    kiln_context_release(first);
    const kiln_device_info *device = kiln_device_describe(kiln_context_device(context));
    printf("device      %s (%s)\n", device->name, device->selector);
    double seconds = solve_with_kiln(context, p, steps, got);
    kiln_context_release(context);
    double plain_seconds = solve_in_plain_c(p, steps, expected, expected + count);

    /* A device may fuse a multiply and an add, so the last bits can differ. */
    float worst = 0;
    for (size_t at = 0; at < count; at++) {
        float error = fabsf(got[at] - expected[at]);
        if (error > worst || isnan(error)) worst = error;
    }
    bool agrees = worst < 1e-2F;
    double updates = (double)(p.size - 2) * (double)(p.size - 2) * steps;
    printf("speed       %.2f billion points/s on %d x %d for %d steps, %.1fx a plain C loop\n",
           1e-9 * updates / seconds, (int)p.size, (int)p.size, steps, plain_seconds / seconds);
    printf("check       %s the plain C loop: largest difference %g\n",
           agrees ? "agrees with" : "DIFFERS from", worst);
    free(got);
    return agrees ? EXIT_SUCCESS : EXIT_FAILURE;
}
