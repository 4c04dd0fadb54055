/* Heat spreading through a square plate whose top edge is hot. Each rank holds a band of rows on
 * its device, and trades the outer ones with its neighbours at every step. The checksum covers
 * every bit of the plate, and is the same for any number of ranks on any device.
 *
 *   mpirun -n 4 heat-mpi [SIZE [STEPS]] */
#include <inttypes.h>
#include <kiln/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
KILN_COMMON(
    /* The rows from `first` to `end`. Its array has one more row on either side: the halo. */
    typedef struct { int64_t size, first, end; } band;

    static inline int64_t place(band b, int64_t x, int64_t y) { return (y - b.first + 1) * b.size + x; }
)

KILN_FOR(start, (x, y), (band b, float *u, float *next), {
    float chequer = (float)((x * 16 / b.size + y * 16 / b.size) % 2) * 20.0F;
    u[place(b, x, y)] = next[place(b, x, y)] = y == 0 ? 100.0F : chequer;
})

KILN_FOR(step, (x, y), (band b, const float *restrict u, float *restrict next), {
    int64_t at = place(b, x, y);
    next[at] = u[at] + 0.2F * (u[at - 1] + u[at + 1] + u[at - b.size] + u[at + b.size] - 4 * u[at]);
})

/* Integers add up alike in any order, which floats do not. */
KILN_REDUCE(checksum, (x, y), uint64_t, KILN_SUM, (band b, const float *u), {
    uint32_t bits;
    memcpy(&bits, &u[place(b, x, y)], sizeof bits);
    return bits * (uint64_t)(2 * (y * b.size + x) + 1);
})
/* clang-format on */

static void check(kiln_status status) {
    if (!status) return;
    fprintf(stderr, "%s\n", kiln_last_error());
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void trade_halos(kiln_mpi *mpi, band b, int rank, float *u) {
    int above = b.first > 0 ? rank - 1 : MPI_PROC_NULL, width = (int)b.size;
    int below = b.end < b.size ? rank + 1 : MPI_PROC_NULL;
    const kiln_mpi_message messages[] = {
        {KILN_MPI_RECEIVE, u + place(b, 0, b.first - 1), width, MPI_FLOAT, above, 0},
        {KILN_MPI_RECEIVE, u + place(b, 0, b.end), width, MPI_FLOAT, below, 0},
        {KILN_MPI_SEND, u + place(b, 0, b.first), width, MPI_FLOAT, above, 0},
        {KILN_MPI_SEND, u + place(b, 0, b.end - 1), width, MPI_FLOAT, below, 0},
    };
    check(kiln_mpi_exchange(mpi, messages, 4));
}

static uint64_t solve(kiln_mpi *mpi, kiln_queue *queue, band b, int rank, int steps) {
    float *u[2];
    uint64_t *sum, result = 0;
    for (int i = 0; i < 2; i++)
        check(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, (b.end - b.first + 2) * b.size, &u[i]));
    check(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 1, &sum));

    int64_t top = b.first + (b.first == 0), bottom = b.end - (b.end == b.size);
    kiln_range all = kiln_starting_at(kiln_over2(b.size, b.end - b.first), 0, b.first, 0);
    kiln_range interior = kiln_starting_at(kiln_over2(b.size - 2, bottom - top), 1, top, 0);
    check(KILN_LAUNCH(queue, start, all, b, u[0], u[1]));
    for (int i = 0; i < steps; i++) {
        trade_halos(mpi, b, rank, u[i % 2]);
        check(KILN_LAUNCH(queue, step, interior, b, u[i % 2], u[1 - i % 2]));
    }
    check(KILN_LAUNCH(queue, checksum, all, sum, b, u[steps % 2]));
    check(kiln_mpi_allreduce(mpi, sum, sum, 1, MPI_UINT64_T, MPI_SUM));
    check(KILN_COPY(queue, &result, sum, 1));
    return result;
}

/* Zero unless it is a number from 1 to a million. */
static int number(const char *text) {
    char *end;
    long value = strtol(text, &end, 10);
    return *end || value < 1 || value > 1000000 ? 0 : (int)value;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int64_t size = argc > 1 ? number(argv[1]) : 2048;
    int steps = argc > 2 ? number(argv[2]) : 200;
    if (size < ranks || !steps) {
        if (!rank) fputs("usage: heat-mpi [SIZE [STEPS]], with at least a row a rank\n", stderr);
        MPI_Finalize();
        return 2;
    }

    kiln_context *context;
    kiln_queue *queue;
    kiln_mpi *mpi;
    kiln_context_options options = {.no_contraction = true};
    check(kiln_mpi_context_create(MPI_COMM_WORLD, &options, &context));
    check(kiln_queue_create(context, NULL, &queue));
    check(kiln_mpi_create(MPI_COMM_WORLD, queue, NULL, &mpi));
    check(kiln_mpi_build_kernels(mpi));
    uint64_t compiles = kiln_context_stats(context).compiles;
    MPI_Allreduce(MPI_IN_PLACE, &compiles, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);

    double begin = MPI_Wtime();
    band mine = {size, size * rank / ranks, size * (rank + 1) / ranks};
    uint64_t sum = solve(mpi, queue, mine, rank, steps);
    if (!rank) {
        printf("ranks     %d, the first on %s\n", ranks,
               kiln_device_describe(kiln_context_device(context))->name);
        printf("halos     %s\n", kiln_mpi_is_direct(mpi) ? "direct" : "through pinned memory");
        printf("compiles  %" PRIu64 " on all ranks together\n", compiles);
        printf("time      %.3f s for %d steps\n", MPI_Wtime() - begin, steps);
        printf("checksum  %016" PRIx64 "\n", sum);
    }
    kiln_mpi_release(mpi);
    kiln_queue_release(queue);
    kiln_context_release(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
