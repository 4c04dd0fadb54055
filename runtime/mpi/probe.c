/* Whether MPI takes device pointers. One that does not crashes on them, so only an MPI that says it
 * does is tested. It is asked at run time, since a cluster may swap in another build. */
#include "base/setting.h"
#include "base/symbols.h"
#include "runtime/mpi/group.h"

enum { MPICH_CUDA = 0, MPICH_HIP = 2, WORDS = 1 << 14 /* past the usual eager limits */ };

/* Older derivatives of MPICH tell only by their settings, which mean nothing to another MPI. */
static bool is_turned_on(const char *variable, const char *library) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    MPI_Get_library_version(version, &(int){0});
    const char *value = kiln_setting(variable);
    return value && !strcmp(value, "1") && strstr(version, library);
}

static bool mpi_claims_to_take(const char *backend) {
    bool is_cuda = !strcmp(backend, "cuda");
    if (!is_cuda && strcmp(backend, "hip") != 0) return !strcmp(backend, "cpu");
    int (*ask_open_mpi)(void), (*ask_mpich)(int kind, int *answer), answer = 0;
    const char *missing = NULL;
    kiln_symbol_load(RTLD_DEFAULT, is_cuda ? "MPIX_Query_cuda_support" : "MPIX_Query_rocm_support",
                     (void *)&ask_open_mpi, &missing);
    kiln_symbol_load(RTLD_DEFAULT, "MPIX_GPU_query_support", (void *)&ask_mpich, &missing);
    if (ask_mpich) return !ask_mpich(is_cuda ? MPICH_CUDA : MPICH_HIP, &answer) && answer;
    if (ask_open_mpi) return ask_open_mpi();
    return is_turned_on("MPICH_GPU_SUPPORT_ENABLED", "CRAY MPICH") ||
           is_turned_on(is_cuda ? "MV2_USE_CUDA" : "MV2_USE_ROCM", "MVAPICH2");
}

static uint32_t pattern(int rank, int word) {
    return (uint32_t)(rank + 1) * 2654435761U + (uint32_t)word;
}

/* Passes a buffer round the ring of ranks, and reduces its first word. `device` has two buffers. */
static kiln_status pass_round(kiln_mpi *mpi, uint32_t *host, uint32_t *device, kiln_status status) {
    int rank = 0, size = 1;
    MPI_Comm_rank(mpi->comm, &rank);
    MPI_Comm_size(mpi->comm, &size);
    int before = (rank + size - 1) % size;
    for (int i = 0; !status && i < WORDS; i++) host[i] = pattern(rank, i);
    if (!status) status = KILN_COPY(mpi->queue, device, host, WORDS);
    if (!status) status = KILN_ZERO(mpi->queue, device + WORDS, WORDS);
    status = kiln_mpi_agree(mpi->own, status);
    if (status || !host || !device) return status;

    const kiln_mpi_message ring[] = {
        {KILN_MPI_SEND, device, WORDS, MPI_UINT32_T, (rank + 1) % size, 0},
        {KILN_MPI_RECEIVE, device + WORDS, WORDS, MPI_UINT32_T, before, 0}};
    status = kiln_mpi_agree(mpi->own, kiln_mpi_exchange(mpi, ring, 2));
    if (status) return status;
    uint32_t reduced = 0;
    status = kiln_mpi_allreduce(mpi, device, device, 1, MPI_UINT32_T, MPI_BXOR);
    if (!status) status = KILN_COPY(mpi->queue, &reduced, device, 1);
    if (!status) status = KILN_COPY(mpi->queue, host, device + WORDS, WORDS);
    if (!status) status = kiln_queue_wait(mpi->queue);
    for (int i = 0; i < size; i++) reduced ^= pattern(i, 0);
    for (int i = 0; !status && i < WORDS; i++)
        if (reduced || host[i] != pattern(before, i))
            status = kiln_fail(KILN_ERROR_DEVICE, "the data did not arrive intact");
    return kiln_mpi_agree(mpi->own, status);
}

static kiln_status test_transfer(kiln_mpi mpi) {
    uint32_t *host = NULL, *device = NULL;
    mpi.comm = mpi.own;
    kiln_status status = KILN_ALLOC(mpi.queue, KILN_MEMORY_HOST, WORDS, &host);
    if (!status) status = KILN_ALLOC(mpi.queue, KILN_MEMORY_DEVICE, 2 * WORDS, &device);
    status = pass_round(&mpi, host, device, status);
    kiln_free(mpi.queue, host);
    kiln_free(mpi.queue, device);
    return status;
}

static kiln_status read_setting(kiln_mpi_transfer *transfer) {
    static const char *const names[] = {"auto", "direct", "staged"};
    if ((unsigned)*transfer > KILN_MPI_STAGED)
        return kiln_fail(KILN_ERROR_ARGUMENT, "transfer is %d, which is no kiln_mpi_transfer",
                         (int)*transfer);
    const char *text = kiln_setting("KILN_MPI_TRANSFER");
    for (size_t i = 0; text && i < sizeof names / sizeof *names; i++) {
        if (strcmp(text, names[i]) != 0) continue;
        if (*transfer == KILN_MPI_AUTOMATIC) *transfer = (kiln_mpi_transfer)i;
        return KILN_OK;
    }
    return text ? kiln_fail(KILN_ERROR_ARGUMENT,
                            "KILN_MPI_TRANSFER is \"%s\": give auto, direct or staged", text)
                : KILN_OK;
}

kiln_status kiln_mpi_choose_transfer(kiln_mpi *mpi, kiln_mpi_transfer asked) {
    kiln_status status = kiln_mpi_agree(mpi->own, read_setting(&asked));
    if (status) return status;
    const char *backend =
        kiln_device_describe(kiln_context_device(kiln_queue_context(mpi->queue)))->backend;
    mpi->is_direct = asked ? asked == KILN_MPI_DIRECT : mpi_claims_to_take(backend);
    /* The check device hides its memory from the host. */
    if (!strcmp(backend, "check")) mpi->is_direct = false;
    int any[] = {mpi->is_direct, asked == KILN_MPI_DIRECT}, rank = 0;
    status = MPI_CALL(MPI_Allreduce, MPI_IN_PLACE, any, 2, MPI_INT, MPI_MAX, mpi->own);
    if (status || !any[0]) return status;

    MPI_Comm_set_errhandler(mpi->own, MPI_ERRORS_RETURN);
    status = test_transfer(*mpi);
    if (!status) return KILN_OK;
    if (any[1])
        return kiln_fail(status, "direct transfers were asked for, but their test failed: %s",
                         kiln_last_error());
    mpi->is_direct = false;
    MPI_Comm_rank(mpi->own, &rank);
    if (!rank)
        kiln_warn("MPI claims to take device pointers, but a test failed, so transfers go through "
                  "pinned memory: %s",
                  kiln_last_error());
    return KILN_OK;
}
