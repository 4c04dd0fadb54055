// A kernel file that brings its own versions of common names.
// grid 1
// block 32
// args u32[34] u32[256]
typedef unsigned int uint;
typedef unsigned long long uint64_t;
#define M_PI 3.0

template <class T> __device__ T min(T a, T b, T c) { return min(a, min(b, c)); }
template <class T> __device__ T max(T a, T b) { return a > b ? a : b; }
__device__ float3 operator+(float3 a, float3 b) {
    return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
__device__ float3 make_float3(float x) { return make_float3(x, x, x); }
__device__ float3 fminf(float3 a, float b) { return make_float3(fminf(a.x, b), a.y, a.z); }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float clamp(float x, float low, float high) { return fmaxf(low, fminf(x, high)); }
__device__ float norm(float3 a) { return dot(a, a); }
__device__ float atomicMax(float *p, float v) { return atomicMax((int *)p, __float_as_int(v)); }
#if __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *, double);
#endif

__device__ uint offset(dim3 blockDim, uint3 threadIdx) { return blockDim.x + threadIdx.x; }

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    uint t = threadIdx.x, y1 = in[t] % 50;
    float3 v = fminf(make_float3(y1) + make_float3(1, 2, M_PI), 20);
    out[t] = clamp(norm(v), 100, 4000) + min(t, y1, 9u) + max((short)t, (short)7) +
             offset(blockDim, threadIdx);
    atomicMax((float *)&out[32], v.y);
    out[33] = sizeof(uint64_t);
}
