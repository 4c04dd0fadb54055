/* The upper half of a float: __nv_bfloat16 and __nv_bfloat162. */
#pragma once
#pragma clang system_header

#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

struct alignas(2) __nv_bfloat16_raw {
    unsigned short x;
};
struct alignas(4) __nv_bfloat162_raw {
    unsigned short x, y;
};

inline float __kiln_widen(__nv_bfloat16_raw h) { return __uint_as_float((unsigned)h.x << 16); }
inline void __kiln_round_into(__nv_bfloat16_raw &h, float x) {
    unsigned bits = __float_as_uint(x);
    h.x = isnan(x) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#define __KILN_H __nv_bfloat16
#define __KILN_H2 __nv_bfloat162
#define __KILN_RAW __nv_bfloat16_raw
#define __KILN_RAW2 __nv_bfloat162_raw
#define __KILN_NAME(before, after) before##bfloat16##after
#define __KILN_PLURAL __halves2bfloat162
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __KILN_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __KILN_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __KILN_PAIR_OPERATORS
#endif
#include "kiln_builtin/short_float.h"

inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 h) { return {h, h}; }

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
