// Every index built-in, on a shape with no power of two.
// grid 2 3 2
// block 3 2 5
// args u32[360] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[block * 30 + thread] = blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z +
                               1000 * threadIdx.x + 10000 * threadIdx.y + 100000 * threadIdx.z;
}
