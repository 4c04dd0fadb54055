// Fast intrinsics, half functions and common idioms, where every device must be exact.
// grid 1
// block 1
// args u32[30] u32[256]
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math.h>

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    float zero = in[0] ? 0.0f : 1.0f, one = zero + 1, big = INFINITY + zero;
    float results[] = {
        __expf(zero), __expf(-big), __expf(big), __logf(one), __logf(zero), __log2f(8 * one),
        __sinf(zero), __cosf(zero), __powf(2 * one, 3), __powf(zero, 2.5f), __tanhf(big),
        __fdividef(one, 4), __fdividef(one, zero), expf(zero), exp2f(10 * one), cosf(zero),
        powf(-2 * one, 3), powf(zero, zero), tanhf(20 * one), erff(-big), rsqrtf(4 * one),
        rsqrtf(zero), cbrtf(-27 * one), log10f(one), (float)pow(10.0 * one, 3.0),
        (float)hexp(half(zero)), (float)hrcp(half(4 * one)), (float)hrsqrt(half(16 * one)),
        (float)half(nv_bfloat16(3 * one)), (float)nv_bfloat16(half(257 * one))};
    for (float result : results) *out++ = __float_as_uint(result);
}
