// Half and bfloat16 in shuffles, shared memory, atomics and math functions.
// grid 1
// block 64
// args u32[132] u32[256]
#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ half2 staged[64];
    unsigned t = threadIdx.x;
    half x = in[t] % 8;
    staged[t] = __shfl_xor_sync(~0u, make_half2(x, t), 5);
    __syncthreads();
    half2 pair = staged[63 - t];
    out[t] = __half2int_rn(pair.x * pair.y + __shfl_down_sync(~0u, x, 2));
    out[64 + t] =
        (int)hexp2(x) + (int)hlog2(hexp2(x)) + (int)h2sqrt(pair * pair).y + (int)hcos(x - x);
    atomicAdd((half *)&out[128] + t % 2, x);
    atomicAdd((half2 *)&out[129], make_half2(x, 1.0f));
    atomicAdd((nv_bfloat16 *)&out[130] + t % 2, nv_bfloat16(t % 3));
    atomicAdd((nv_bfloat162 *)&out[131], __floats2bfloat162_rn(1, -2));
}
