// Counting barriers in a loop, after some warps have returned.
// grid 3
// block 160
// args u32[480] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, v = in[t + blockIdx.x], rounds = 0;
    if (t < 32 || t >= 128) return;
    while (__syncthreads_or(v > 1000)) v >>= 3, rounds += __syncthreads_count(v & 1);
    out[blockIdx.x * 160 + t] = rounds * 2 + (__syncthreads_and(t >= 32) != 0);
}
