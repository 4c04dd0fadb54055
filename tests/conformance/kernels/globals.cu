// Constant and device variables with initialisers.
// grid 1
// block 32
// args u32[32] u32[256]
struct Range {
    float low, high;
};
__constant__ unsigned primes[6] = {2, 3, 5, 7, 11, 13};
__constant__ Range range = {1.0f, 900.0f};
__device__ unsigned total = 1000;

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x;
    atomicAdd(&total, t);
    __syncthreads();
    out[t] = primes[in[t] % 6] * total + (unsigned)range.high;
}
