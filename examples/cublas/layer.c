/* One layer of a neural network, y = max(0, W x + bias), from Kiln's kernels and a cuBLAS product
 * on one stream. With the argument "cuda-first" CUDA starts first, and owns the stream and the
 * memory; otherwise Kiln does. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 512

/* clang-format off */
KILN_COMMON(
    static inline float weight(int64_t row, int64_t column) { return (float)((row + 3 * column) % 7 - 3); }
    static inline float input(int64_t i) { return (float)(i % 5); }
)
/* clang-format on */

KILN_FOR(set_up, (row, column), (float *w, float *x), {
    w[row + N * column] = weight(row, column);
    if (row == 0) x[column] = input(column);
})

KILN_FOR(activate, (i), (float *y, float bias), { y[i] = y[i] + bias > 0 ? y[i] + bias : 0; })

static void check(int failure, const char *message) {
    if (!failure) return;
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}
static void kiln(kiln_status status) { check(status, kiln_last_error()); }
static void cuda(cudaError_t error) { check(error, cudaGetErrorString(error)); }
static void blas(cublasStatus_t status) { check(status, cublasGetStatusString(status)); }

int main(int argc, char **argv) {
    bool is_cuda_first = argc > 1 && !strcmp(argv[1], "cuda-first");
    size_t bytes = sizeof(float) * (N * N + 2 * N);
    kiln_context *context;
    kiln_queue *queue;
    void *stream, *memory;
    if (is_cuda_first) {
        cudaStream_t own;
        cuda(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking));
        cuda(cudaMalloc(&memory, bytes));
        kiln(kiln_context_create(&(kiln_context_options){.device = "cuda:0"}, &context));
        kiln(kiln_queue_wrap(context, stream = own, NULL, &queue));
    } else {
        kiln_native_context native;
        kiln(kiln_context_create(&(kiln_context_options){.device = "cuda"}, &context));
        kiln(kiln_queue_create(context, NULL, &queue));
        kiln(kiln_alloc(queue, KILN_MEMORY_DEVICE, bytes, &memory));
        kiln(kiln_queue_native(queue, &stream));
        kiln(kiln_context_native(context, &native));
        cuda(cudaSetDevice(native.device));
    }
    cublasHandle_t handle;
    blas(cublasCreate(&handle));
    blas(cublasSetStream(handle, stream));

    /* The stream orders these four, so there is no wait between them. */
    float *x = memory, *y = x + N, *w = y + N, one = 1, zero = 0, bias = 2, result[N];
    kiln(KILN_LAUNCH(queue, set_up, kiln_over2(N, N), w, x));
    blas(cublasSgemv(handle, CUBLAS_OP_N, N, N, &one, w, N, x, 1, &zero, y, 1));
    kiln(KILN_LAUNCH(queue, activate, kiln_over(N), y, bias));
    kiln(KILN_COPY(queue, result, y, N));

    for (int row = 0; row < N; row++) {
        float sum = bias;
        for (int column = 0; column < N; column++) sum += weight(row, column) * input(column);
        check(result[row] != (sum > 0 ? sum : 0), "the GPU and the host differ");
    }
    printf("%d outputs are right; %s started first\n", N, is_cuda_first ? "CUDA" : "Kiln");

    blas(cublasDestroy(handle));
    kiln_queue_release(queue);
    kiln_context_release(context);
    if (is_cuda_first) {
        cuda(cudaFree(memory));
        cuda(cudaStreamDestroy(stream));
    }
    return 0;
}
