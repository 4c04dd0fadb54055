// A prefix sum per block, with two barriers for each doubling.
// grid 4096
// block 256
// args u32[1048576] u32[1048576]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ unsigned s[256];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    s[t] = in[i];
    __syncthreads();
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        unsigned before = t >= d ? s[t - d] : 0;
        __syncthreads();
        s[t] += before;
        __syncthreads();
    }
    out[i] = s[t];
}
