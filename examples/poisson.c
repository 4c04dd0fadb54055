/* Conjugate gradients for -laplace(u) = 1 on the unit disc, with u = 0 outside it.
 *
 * A scan numbers the grid points inside the disc. Each step is two reductions that also do the
 * step's other work, and one loop. Their scalars stay on the device, so a batch of steps is one
 * graph, and the host waits only between batches. The answer is checked by its residual, in plain
 * C.
 *
 *   poisson [SIZE]        KILN_DEVICE=cpu poisson 256 */
#include <err.h>
#include <kiln/kiln.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { NEIGHBOURS = 4, BATCH = 20 };
static const double TOLERANCE = 1e-8;

/* clang-format off */
KILN_COMMON(
    static inline bool is_inside(int size, int64_t x, int64_t y) {
        int64_t dx = 2 * x - (size - 1), dy = 2 * y - (size - 1);
        return dx * dx + dy * dy < (int64_t)(size - 1) * (size - 1);
    }

    /* A solve may end in the middle of a batch, with both of these zero. */
    static inline double ratio(const double *a, const double *b) { return *b == 0 ? 0 : *a / *b; }
)

KILN_REDUCE(mark, (x, y), int, KILN_SUM, (int size, int *marks), {
    return marks[y * size + x] = is_inside(size, x, y);
})

/* Row i of the matrix has 4 on the diagonal, and -1 in each column that it links to. */
KILN_FOR(connect, (x, y), (int size, const int *numbers, int64_t count, int *links), {
    const int dx[] = {-1, 1, 0, 0}, dy[] = {0, 0, -1, 1};
    for (int k = 0; k < 4 && is_inside(size, x, y); k++)
        links[k * count + numbers[y * size + x]] =
            is_inside(size, x + dx[k], y + dy[k]) ? numbers[(y + dy[k]) * size + x + dx[k]] : -1;
})

KILN_REDUCE(begin, (i), double, KILN_SUM, (double *u, double *r, double *p, double b), {
    u[i] = 0;
    r[i] = p[i] = b;
    return b * b;
})

/* q = A p, and the result is p.q */
KILN_REDUCE(multiply, (i), double, KILN_SUM,
            (double *q, const double *p, const int *links, int64_t count, int width), {
    double sum = width * p[i];
    for (int k = 0; k < width; k++)
        if (links[k * count + i] >= 0) sum -= p[links[k * count + i]];
    q[i] = sum;
    return p[i] * sum;
})
KILN_CONSTANTS(multiply, count, width)

/* Moves along p, and the result is the new r.r */
KILN_REDUCE(advance, (i), double, KILN_SUM,
            (double *u, double *r, const double *p, const double *q, const double *rr, const double *pq), {
    double alpha = ratio(rr, pq), residual = r[i] - alpha * q[i];
    u[i] += alpha * p[i];
    r[i] = residual;
    return residual * residual;
})

KILN_FOR(turn, (i), (double *p, const double *r, const double *new_rr, const double *rr), {
    p[i] = r[i] + ratio(new_rr, rr) * p[i];
})
/* clang-format on */

typedef struct solver {
    kiln_queue *queue;
    int size, count;
    double b; /* the right-hand side: the grid's spacing, squared */
    int *links;
    double *u, *r, *p, *q;
    double *pq, *rr; /* steps take turns at rr[0] and rr[1] */
} solver;

static void check(kiln_status status) {
    if (status) errx(EXIT_FAILURE, "%s", kiln_last_error());
}

static void assemble(solver *s) {
    kiln_range grid = kiln_over2(s->size, s->size);
    int *numbers, points = s->size * s->size;
    check(KILN_ALLOC(s->queue, KILN_MEMORY_DEVICE, points, &numbers));
    check(KILN_LAUNCH(s->queue, mark, grid, &s->count, s->size, numbers));
    check(KILN_EXCLUSIVE_SCAN(s->queue, numbers, numbers, points));
    check(KILN_ALLOC(s->queue, KILN_MEMORY_DEVICE, NEIGHBOURS * (size_t)s->count, &s->links));
    check(KILN_LAUNCH(s->queue, connect, grid, s->size, numbers, s->count, s->links));
    check(kiln_free(s->queue, numbers));
}

static kiln_graph *record_batch(const solver *s) {
    kiln_range all = kiln_over(s->count);
    kiln_graph *batch;
    check(kiln_graph_begin(s->queue));
    for (int step = 0; step < BATCH; step++) {
        double *rr = s->rr + step % 2, *new_rr = s->rr + (step + 1) % 2;
        check(KILN_LAUNCH(s->queue, multiply, all, s->pq, s->q, s->p, s->links, s->count,
                          NEIGHBOURS));
        check(KILN_LAUNCH(s->queue, advance, all, new_rr, s->u, s->r, s->p, s->q, rr, s->pq));
        check(KILN_LAUNCH(s->queue, turn, all, s->p, s->r, new_rr, rr));
    }
    check(kiln_graph_end(s->queue, &batch));
    return batch;
}

/* Only the first run on a machine searches. It leaves the vectors as they were. */
static void tune_turn(const solver *s) {
    kiln_kernel *kernel;
    kiln_arg args[] = {KILN_ARG(s->p), KILN_ARG(s->r), KILN_ARG(s->rr), KILN_ARG(s->rr)};
    check(KILN_GET(kiln_queue_context(s->queue), turn, &kernel));
    check(kiln_tune(s->queue, kernel, kiln_over(s->count), args, 4, NULL, NULL));
}

/* Returns the steps that it took. */
static int solve(solver *s) {
    double **vectors[] = {&s->u, &s->r, &s->p, &s->q}, first, rr;
    for (int k = 0; k < 4; k++)
        check(KILN_ALLOC(s->queue, KILN_MEMORY_DEVICE, s->count, vectors[k]));
    check(KILN_ALLOC(s->queue, KILN_MEMORY_DEVICE, 1, &s->pq));
    check(KILN_ALLOC(s->queue, KILN_MEMORY_DEVICE, 2, &s->rr));
    check(KILN_LAUNCH(s->queue, begin, kiln_over(s->count), s->rr, s->u, s->r, s->p, s->b));
    check(KILN_COPY(s->queue, &first, s->rr, 1));
    tune_turn(s);
    kiln_graph *batch = record_batch(s);
    int steps = 0;
    do {
        check(kiln_graph_replay(s->queue, batch));
        check(KILN_COPY(s->queue, &rr, s->rr, 1));
        steps += BATCH;
    } while (rr > TOLERANCE * TOLERANCE * first && steps < s->count);
    check(kiln_queue_wait(s->queue));
    kiln_graph_release(batch);
    for (int k = 1; k < 4; k++) check(kiln_free(s->queue, *vectors[k]));
    check(kiln_free(s->queue, s->pq));
    check(kiln_free(s->queue, s->rr));
    return steps;
}

/* |b - A u| / |b|, on the grid, with nothing from the device but u. */
static double true_residual(const solver *s, double *centre) {
    int64_t size = s->size, next = 0;
    double *u = calloc((size_t)(s->count + size * size), sizeof *u), *grid = u + s->count, sum = 0;
    if (!u) err(EXIT_FAILURE, "cannot hold the answer");
    check(KILN_COPY(s->queue, u, s->u, s->count));
    for (int64_t at = 0; at < size * size; at++)
        if (is_inside(s->size, at % size, at / size)) grid[at] = u[next++];
    for (int64_t at = 0; at < size * size; at++) {
        if (!is_inside(s->size, at % size, at / size)) continue;
        double around = grid[at - 1] + grid[at + 1] + grid[at - size] + grid[at + size];
        sum += pow(1 - (4 * grid[at] - around) / s->b, 2);
    }
    *centre = grid[size / 2 * size + size / 2];
    free(u);
    return sqrt(sum / s->count);
}

int main(int argc, char **argv) {
    char *end = NULL;
    long size = argc > 1 ? strtol(argv[1], &end, 10) : 513;
    if ((end && *end) || size < 3 || size > 8192)
        errx(2, "SIZE is \"%s\": give a number from 3 to 8192", argv[1]);
    solver s = {.size = (int)size, .b = pow(2.0 / (double)(size - 1), 2)};
    kiln_context *context;
    check(kiln_context_create(NULL, &context));
    check(kiln_queue_create(context, NULL, &s.queue));
    const kiln_device_info *device = kiln_device_describe(kiln_context_device(context));
    printf("device    %s (%s)\n", device->name, device->selector);

    assemble(&s);
    int steps = solve(&s);
    double centre, residual = true_residual(&s, &centre);
    /* Rounding lets the true residual drift from the one that the steps carry along. */
    bool is_solved = residual < 10 * TOLERANCE;
    printf("%s    %d unknowns in %d steps, with a relative residual of %.1e\n",
           is_solved ? "solved" : "FAILED", s.count, steps, residual);
    printf("centre    %.4f, which tends to 1/4 as the grid grows\n", centre);
    check(kiln_free(s.queue, s.u));
    check(kiln_free(s.queue, s.links));
    kiln_queue_release(s.queue);
    kiln_context_release(context);
    return is_solved ? EXIT_SUCCESS : EXIT_FAILURE;
}
