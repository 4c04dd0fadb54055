// The last warp of a reduction relies on lockstep through volatile shared memory.
// grid 2
// block 128
// args u32[2] u32[256]
__device__ void finish(volatile unsigned *s, unsigned t) {
    s[t] += s[t + 32];
    s[t] += s[t + 16];
    s[t] += s[t + 8];
    s[t] += s[t + 4];
    s[t] += s[t + 2];
    s[t] += s[t + 1];
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ unsigned s[128];
    unsigned t = threadIdx.x;
    s[t] = in[blockIdx.x * 128 + t];
    __syncthreads();
    if (t < 64) s[t] += s[t + 64];
    __syncthreads();
    if (t < 32) finish(s, t);
    if (t == 0) out[blockIdx.x] = s[0];
}
