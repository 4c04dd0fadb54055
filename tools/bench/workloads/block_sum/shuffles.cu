// A sum for each block: shuffles within the warps, and then one thread adds the warps' sums.
// grid 8192
// block 256
// args f32[8192] f32[2097152]
extern "C" __global__ void run(float *out, const float *in) {
    __shared__ float part[8];
    float sum = in[blockIdx.x * 256 + threadIdx.x];
    for (int by = 16; by; by /= 2) sum += __shfl_down_sync(0xffffffff, sum, by);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x) return;
    for (int k = 1; k < 8; k++) sum += part[k];
    out[blockIdx.x] = sum;
}
