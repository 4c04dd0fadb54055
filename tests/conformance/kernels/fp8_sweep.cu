// 8-bit floats: each byte to every type, and numbers of every kind to each format.
// grid 8
// block 256
// args u32[112]
#include "sweep.h"
#include <cuda_fp8.h>

template <class One, class Two, class Four> __device__ void try_class(Sweep &s, float x, double y, int n) {
    One byte;
    byte.__x = s.thread;
    s.put(float(byte)), s.put(__half2float(__half(byte))), s.put(__bfloat162float(__nv_bfloat16(byte)));
    s.put(int(byte)), s.put((unsigned char)byte), s.put((signed char)byte), s.put((unsigned short)byte), s.put(bool(byte));
    s.put((long long)byte), s.put(unsigned(byte));
    s.put(One(x).__x), s.put(One(y).__x), s.put(One(n).__x), s.put(One(__float2half(x)).__x), s.put(One(__float2bfloat16(x)).__x);
    Two two(make_float2(x, n));
    Four four(make_float4(n, x, 1, -x));
    s.put(two.__x), s.put(float2(two).y), s.put(__high2float(__half2(two))), s.put(four.__x), s.put(float4(four).w);
    s.put(Two(make_double2(1, y)).__x), s.put(Four(__floats2half2_rn(x, 2), __floats2half2_rn(3, n)).__x);
}

extern "C" __global__ void run(unsigned *out) {
    Sweep s{out};
    // Half of the numbers are ties or next to one, in or near the range of the formats.
    unsigned r = s.next();
    float tie = __uint_as_float((s.thread << 31) + ((106 + r % 40) << 23) + ((r >> 8) % 16 << 19) + (r >> 16) % 3 - 1);
    float any = s.any_float(), x = s.thread & 2 ? tie : any;
    double wide = s.any_double(), y = s.thread & 2 ? __longlong_as_double(__double_as_longlong(tie) + s.thread % 3 - 1) : wide;
    int n = s.any_integer(18);
    try_class<__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3>(s, x, y, n);
    try_class<__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2>(s, x, y, n);
    try_class<__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0>(s, x, y, n);
    for (__nv_saturation_t how : {__NV_NOSAT, __NV_SATFINITE}) {
        for (__nv_fp8_interpretation_t format : {__NV_E4M3, __NV_E5M2}) {
            s.put(__nv_cvt_float_to_fp8(x, how, format)), s.put(__nv_cvt_double_to_fp8(y, how, format));
            s.put(__nv_cvt_halfraw_to_fp8(__half_raw{(unsigned short)s.next()}, how, format));
            s.put(__nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw{(unsigned short)s.next()}, how, format));
            s.put(__nv_cvt_fp8x2_to_halfraw2(s.thread << 8, format).y);
        }
        for (cudaRoundMode mode : {cudaRoundZero, cudaRoundPosInf})
            s.put(__nv_cvt_float_to_e8m0(x, how, mode)), s.put(__nv_cvt_double_to_e8m0(y, how, mode));
    }
    s.put(__nv_cvt_e8m0_to_bf16raw(s.thread).x);
}
