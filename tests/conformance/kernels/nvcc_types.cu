// What nvcc declares with no include, and its 64-bit types, which are long.
// grid 1
// block 32
// args u32[192] u32[64]
typedef unsigned long uint64_t;
__device__ void bump(unsigned long *x) { *x += 1ul << 31; }
__device__ int which(long) { return 1; }
__device__ int which(long long) { return 2; }
static_assert(sizeof(pow(2.f, 2)) == 8 && sizeof(std::pow(2.f, 2)) == 8 && sizeof(std::pow(2.f, 2.f)) == 4, "");

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    uint t = threadIdx.x;
    uint64_t wide = in[t];
    ssize_t back = -(ssize_t)t;
    bump(&wide);
    out += 6 * t;
    *out++ = std::max(wide, 3ul << 30) >> 1;
    *out++ = which(int64_t(1));
    *out++ = back >> 32;
    *out++ = M_PI * sqrt(t * t) * 100;
    *out++ = min(in[32 + t], INT_MAX);
    cudaPitchedPtr volume = {out, 8, 2, 1};
    cudaError_t error = t ? cudaErrorNotReady : cudaSuccess;
    *(unsigned *)volume.ptr = sizeof(cudaExtent) + sizeof volume + sizeof(cudaChannelFormatDesc) + error + CUDA_R_16BF +
                              cudaMemcpyDefault + cudaAddressModeMirror;
}
