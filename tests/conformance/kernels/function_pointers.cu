// Each lane calls through its own function pointer; one callee has a barrier.
// grid 1
// block 64
// args u32[64] u32[256]
__device__ unsigned twice(unsigned x) { return 2 * x; }
__device__ unsigned flip(unsigned x) { return ~x; }
__device__ unsigned fibonacci(unsigned x) {
    return x % 12 < 2 ? 1 : fibonacci(x % 12 - 1) + fibonacci(x % 12 - 2);
}
__device__ unsigned mirror(unsigned x) {
    __shared__ unsigned s[64];
    s[threadIdx.x] = x;
    __syncthreads();
    return s[63 - threadIdx.x];
}
__device__ unsigned (*table[])(unsigned) = {twice, flip, fibonacci, mirror};

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned v = in[threadIdx.x];
    out[threadIdx.x] = table[3 - blockIdx.x](table[v % 3](v));
}
