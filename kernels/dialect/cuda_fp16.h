/* IEEE half precision: __half and __half2. */
#pragma once
#pragma clang system_header

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

struct alignas(2) __half_raw {
    unsigned short x;
};
struct alignas(4) __half2_raw {
    unsigned short x, y;
};

inline float __kiln_widen(__half_raw h) { return __builtin_bit_cast(_Float16, h.x); }
inline void __kiln_round_into(__half_raw &h, float x) {
    unsigned short bits = __builtin_bit_cast(unsigned short, (_Float16)x);
#ifdef __KILN_HIP__
    /* AMD's compiler rounds a product to half as x * y + 0, which loses the sign of a zero. */
    bits |= __float_as_uint(x) >> 16 & 0x8000;
#endif
    h.x = isnan(x) ? 0x7fff : bits;
}

#define __KILN_H __half
#define __KILN_H2 __half2
#define __KILN_RAW __half_raw
#define __KILN_RAW2 __half2_raw
#define __KILN_NAME(before, after) before##half##after
#define __KILN_PLURAL __halves2half2
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __KILN_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __KILN_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __KILN_PAIR_OPERATORS
#endif
#include "kiln_builtin/short_float.h"

inline __half2 __half2half2(__half h) { return {h, h}; }

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
