// Each block waits for the running total of the block before it.
// grid 48
// block 32
// args u32[48] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned sum = __reduce_add_sync(~0u, in[blockIdx.x + threadIdx.x] % 100 + 1), before = 0;
    if (threadIdx.x) return;
    while (blockIdx.x && !(before = atomicAdd(&out[blockIdx.x - 1], 0u))) {
    }
    atomicExch(&out[blockIdx.x], before + sum);
}
