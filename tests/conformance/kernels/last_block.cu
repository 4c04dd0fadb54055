// The last block to finish adds up the others' results, after a fence.
// grid 24
// block 32
// args u32[26] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        ((volatile unsigned *)out)[2 + blockIdx.x] = in[blockIdx.x] >> 8;
        __threadfence();
        last = atomicInc(&out[0], gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (last && threadIdx.x < gridDim.x)
        atomicAdd(&out[1], ((volatile unsigned *)out)[2 + threadIdx.x]);
}
