// Operations that IEEE 754 defines to the bit, subnormals included.
// grid 1
// block 16
// args u32[192] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, *o = out + t * 12;
    float a = (in[t] >> 8) * 0x1p-20f, b = (in[t + 16] >> 8) * 0x1p-23f + 0.5f;
    o[0] = __float_as_uint(a / b), o[1] = __float_as_uint(sqrtf(a)),
    o[2] = __float_as_uint(fmaf(a, b, -a));
    o[3] = __float_as_uint(__fadd_rn(__fmul_rn(a, b), -a)), o[4] = __float_as_uint(a * 0x1p-135f);
    o[5] = __float2int_rn(t + 0.5f) + 100 * __float2int_rd(-a), o[6] = __float_as_uint(fmodf(a, b));
    o[7] = __float_as_uint(fminf(a, __uint_as_float(0x7fc00000u | in[t]))),
    o[8] = __float_as_uint(__saturatef(a - 7.0f));
    o[9] = __double2loint(sqrt((double)a)), o[10] = __float_as_uint(roundf(a) - truncf(b));
    o[11] = isnan(sqrtf(a - 8.0f)) + 2 * isinf(a * 0x1p125f);
}
