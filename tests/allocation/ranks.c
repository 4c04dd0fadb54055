/* libkiln-mpi, with each allocation failing in turn on one rank. A collective call must end in the
 * same way on all ranks, and none may wait for ever. MPI cannot fork, so one process does it all.
 */
#include "tests/allocation/failing.h"
#include "tests/allocation/verdicts.h"

#include <err.h>
#include <kiln/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 8, SECONDS_FOR_A_RUN = 60 };

KILN_FOR(nothing, (i), (), {})

static kiln_status agreed(kiln_status status) {
    int bounds[] = {(int)status, -(int)status};
    MPI_Allreduce(MPI_IN_PLACE, bounds, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    require(bounds[0] == -bounds[1], "all ranks get one status", __LINE__);
    return status;
}

static kiln_status collectives(kiln_queue *queue, kiln_mpi_transfer transfer) {
    kiln_status status = KILN_OK;
    kiln_context *context = NULL;
    kiln_program *program = NULL;
    kiln_mpi *mpi = NULL;
    kiln_source source = {.text = "__global__ void run() {}"};
    TRY(agreed(kiln_mpi_context_create(MPI_COMM_WORLD, NULL, &context)));
    TRY(agreed(kiln_mpi_create(MPI_COMM_WORLD, queue, &(kiln_mpi_options){transfer}, &mpi)));
    TRY(agreed(kiln_mpi_program_create(mpi, &source, &program)));
    TRY(agreed(kiln_mpi_build_kernels(mpi)));
    kiln_program_release(program);
    kiln_mpi_release(mpi);
    kiln_context_release(context);
    return status;
}

/* A transfer that is refused leaves its peer waiting for a second try, so each rank is its own. */
static kiln_status transfers(kiln_queue *queue, kiln_mpi_transfer transfer) {
    kiln_status status = KILN_OK;
    kiln_mpi *mpi = NULL;
    int *from = NULL, *to = NULL, seven = 7, got = 0;
    TRY(kiln_mpi_create(MPI_COMM_SELF, queue, &(kiln_mpi_options){transfer}, &mpi));
    TRY(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, COUNT, &from));
    TRY(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, COUNT, &to));
    TRY(kiln_fill(queue, from, &seven, sizeof seven, COUNT * sizeof seven));
    const kiln_mpi_message pair[] = {{KILN_MPI_SEND, from, COUNT, MPI_INT, 0, 0},
                                     {KILN_MPI_RECEIVE, to, COUNT, MPI_INT, 0, 0}};
    TRY(kiln_mpi_exchange(mpi, pair, 2));
    TRY(kiln_mpi_allreduce(mpi, to, to, COUNT, MPI_INT, MPI_SUM));
    TRY(KILN_COPY(queue, &got, to + COUNT - 1, 1));
    REQUIRE(got == 7);
    kiln_mpi_release(mpi);
    return status;
}

typedef kiln_status scenario(kiln_queue *queue, kiln_mpi_transfer transfer);

/* Returns how many allocations the `victim` tried. The first rank's transfers are direct. */
static long run(scenario *which, int victim, long doomed, long *errors) {
    kiln_context *context;
    kiln_queue *queue;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    alarm(SECONDS_FOR_A_RUN);
    if (kiln_context_create(NULL, &context) || kiln_queue_create(context, NULL, &queue))
        errx(EXIT_FAILURE, "%s", kiln_last_error());
    failing_start(rank == victim ? doomed : 0);
    kiln_status status = which(queue, rank ? KILN_MPI_STAGED : KILN_MPI_AUTOMATIC);
    long tried = failing_stop();
    require_memory_as_cause(status, doomed);
    *errors += status != KILN_OK;
    kiln_queue_release(queue);
    kiln_context_release(context);
    MPI_Bcast(&tried, 1, MPI_LONG, victim, MPI_COMM_WORLD);
    return tried;
}

static void fail_each(const char *name, scenario *which, int victim) {
    long doomed = 1, errors = 0;
    leftovers clean, left;
    run(which, victim, 0, &errors);
    count_leftovers(NULL, &clean);
    for (; run(which, victim, doomed, &errors) >= doomed; doomed++) count_leftovers(&clean, &left);
    MPI_Bcast(&errors, 1, MPI_LONG, victim, MPI_COMM_WORLD);
    printf("%s on rank %d: %ld allocations failed, of which %ld gave an error\n", name, victim,
           doomed - 1, errors);
    require(errors > 0, "some failure gives an error", __LINE__);
}

int main(int argc, char **argv) {
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    silence_log();
    for (int victim = 0; victim < ranks; victim++) {
        fail_each("collectives", collectives, victim);
        fail_each("transfers", transfers, victim);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
