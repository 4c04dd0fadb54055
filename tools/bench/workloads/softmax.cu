// A block per row: two tree reductions around an exponential.
// grid 1024
// block 128
// args f32[1024000] f32[1024000] i32=1000
extern "C" __global__ void run(float *out, const float *in, int n) {
    __shared__ float part[128];
    int t = threadIdx.x, start = blockIdx.x * n;
    float top = -1e30f, sum = 0.0f;
    for (int k = t; k < n; k += blockDim.x) top = fmaxf(top, in[start + k]);
    part[t] = top;
    __syncthreads();
    for (int s = 64; s > 0; s >>= 1) {
        if (t < s) part[t] = fmaxf(part[t], part[t + s]);
        __syncthreads();
    }
    top = part[0];
    __syncthreads();
    for (int k = t; k < n; k += blockDim.x) sum += out[start + k] = expf(in[start + k] - top);
    part[t] = sum;
    __syncthreads();
    for (int s = 64; s > 0; s >>= 1) {
        if (t < s) part[t] += part[t + s];
        __syncthreads();
    }
    for (int k = t; k < n; k += blockDim.x) out[start + k] /= part[0];
}
