// The sum of shuffles.cu, by CUB.
// grid 8192
// block 256
// args f32[8192] f32[2097152]
#include <cub/block/block_reduce.cuh>

extern "C" __global__ void run(float *out, const float *in) {
    __shared__ cub::BlockReduce<float, 256>::TempStorage room;
    float sum = cub::BlockReduce<float, 256>(room).Sum(in[blockIdx.x * 256 + threadIdx.x]);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
