// Half and bfloat16 conversions and arithmetic.
// grid 1
// block 16
// args u32[80] u32[256]
#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, *o = out + t * 5;
    float a = (in[t] >> 8) * 0x1p-18f, b = (in[t + 16] >> 8) * 0x1p-24f;
    __half x = __float2half(a), y = __float2half(b);
    o[0] = __half_as_ushort(x), o[1] = __half_as_ushort(__hadd(x, y)),
    o[2] = __float_as_uint(__half2float(x * y));
    o[3] = __float_as_uint(__high2float(__hmul2(__halves2half2(x, y), __halves2half2(y, y))));
    o[4] = __float_as_uint(__bfloat162float(__float2bfloat16(a)));
}
