__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

template <class T> __global__ void keep(T *values) {}

struct line {
    char sign;
    double gain;
    int bias;
};
__global__ void mixed(line l, unsigned long long big, bool flag, const int *none, float2 *pairs,
                      unsigned long long *out) {
    pairs[1].y = l.sign * l.gain + l.bias;
    *out = big - flag - !none;
}

__global__ void reversed(int *out) {
    extern __shared__ int tile[];
    tile[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

/* Two devices give it different addresses, and so different answers. */
__global__ void by_address(float *out, float scale) {
    unsigned long long address = (unsigned long long)out;
    out[0] = __int_as_float(0x7fc00000);
    out[5] = 1 + scale * (float)(address % 1000003) / 1000003;
}

__global__ void fails(int code) {
    if (code) kiln_raise("the code is not zero");
}
