/* The kernels of kiln_queue_selftest. runtime/selftest.c has their launches and answers. */

__KILN_INDEX_KERNEL void fill(long long *out __KILN_INDEX_RANGE(, )) {
    __KILN_INDICES_1(i)
    out[i] = 3 * i + 1;
}

/* Each block reverses its threads' numbers through shared memory, then adds them up as a tree. */
extern "C" __global__ void barriers(long long *out) {
    __shared__ long long values[256];
    unsigned t = threadIdx.x;
    values[t] = blockIdx.x * blockDim.x + t;
    __syncthreads();
    long long mirrored = values[blockDim.x - 1 - t];
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half) values[t] += values[t + half];
    }
    __syncthreads();
    out[blockIdx.x * blockDim.x + t] = values[0] + mirrored;
}

/* Every thread adds to a counter in global memory, and through one in shared memory to another. */
extern "C" __global__ void atomics(unsigned long long *out) {
    __shared__ unsigned count;
    if (threadIdx.x == 0) count = 0;
    __syncthreads();
    atomicAdd(&count, 1U);
    atomicAdd(&out[threadIdx.x], (unsigned long long)blockIdx.x);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(&out[0], (unsigned long long)count);
}

/* Exact in double precision, and not in single. */
extern "C" __global__ void doubles(long long *out, double root) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    double square = (root + i) * (root + i);
    out[i] = (long long)(square + sqrt(square) / 0.5);
}
