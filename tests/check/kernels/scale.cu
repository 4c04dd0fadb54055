__device__ int offset = 1;

float shifted(float x) {
    return x + offset;
}

__global__ void scale(float *values, float factor) {
    __shared__ float tile[64];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = i * factor;
    __syncthreads();
    float mirrored = tile[63 - threadIdx.x];
    values[i] = shifted(mirrored);
}
