// A grid-stride sum, then a tree with interleaved partners.
// grid 128
// block 256
// args f32[128] f32[2000000] f32[2000000] i32=2000000
extern "C" __global__ void run(float *out, const float *a, const float *b, int n) {
    __shared__ float part[256];
    int t = threadIdx.x;
    float sum = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
    part[t] = sum;
    __syncthreads();
    for (int s = 1; s < blockDim.x; s *= 2) {
        if (t % (2 * s) == 0) part[t] += part[t + s];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = part[0];
}
