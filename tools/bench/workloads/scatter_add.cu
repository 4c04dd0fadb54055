// Atomics straight to global memory.
// grid 2048
// block 256
// args u32[4096] u32[524288]
extern "C" __global__ void run(unsigned *bins, const unsigned *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&bins[values[i] >> 20], 1u);
}
