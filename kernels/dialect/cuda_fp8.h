/* 8-bit floats: E4M3, E5M2, and the powers of two of E8M0. They are for storage, and have only
 * conversions. */
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

inline __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                __nv_fp8_interpretation_t format) {
    bool is_e4m3 = format == __NV_E4M3;
    unsigned digits = is_e4m3 ? 3 : 2, bias = is_e4m3 ? 7 : 15, largest = is_e4m3 ? 0x7e : 0x7b;
    unsigned bits = __float_as_uint(fabsf(x)), dropped = 23 - digits;
    unsigned size = ((bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped) -
                    ((127 - bias) << digits);
    if (bits < (128 - bias) << 23) size = rintf(fabsf(x) * (1 << (bias - 1 + digits)));
    /* After the largest number comes E5M2's infinity, or E4M3's NaN. */
    size = min(size, largest + (saturation == __NV_NOSAT));
    return isnan(x) ? 0x7f : size | (__float_as_uint(x) >> 24 & 0x80);
}

/* From a double, a NaN keeps its sign and as much of its payload as fits. */
inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                 __nv_fp8_interpretation_t format) {
    unsigned high = __double2hiint(x);
    if (isnan(x)) return (high >> 24 & 0x80) | 0x7e | (format == __NV_E4M3 || high >> 18 & 1);
    return __nv_cvt_float_to_fp8(__kiln::round_to_odd(x), saturation, format);
}

inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
    unsigned size = x & 0x7f, sign = (x & 0x80) << 8;
    if (size > (format == __NV_E4M3 ? 0x7e : 0x7c)) return {0x7fff};
    if (format == __NV_E5M2) return {(unsigned short)(x << 8)};
    return __float2half(256 * __kiln_widen(__half_raw{(unsigned short)(sign | size << 7)}));
}

/* It rounds the magnitude up for cudaRoundPosInf, and otherwise down. */
inline __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x, __nv_saturation_t saturation,
                                                  cudaRoundMode rounding) {
    long long bits = __double_as_longlong(fabs(x));
    int exponent = int(bits >> 52) - 1023 + (rounding == cudaRoundPosInf && bits << 12);
    bool may_overflow = saturation == __NV_NOSAT && (rounding == cudaRoundPosInf || isinf(x));
    return isnan(x) ? 0xff : max(0, min(exponent + 127, 0xfe + may_overflow));
}

inline __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    return {(unsigned short)(x == 0xff ? 0x7fff : x ? x << 7 : 0x40)};
}

#define __KILN_FROM(name, From, How, convert, wide)                                                \
    inline __nv_fp8_storage_t __nv_cvt_##name(From x, __nv_saturation_t saturation, How how) {     \
        return __nv_cvt_##convert(wide, saturation, how);                                          \
    }
__KILN_FROM(halfraw_to_fp8, __half_raw, __nv_fp8_interpretation_t, float_to_fp8, __kiln_widen(x))
__KILN_FROM(bfloat16raw_to_fp8, __nv_bfloat16_raw, __nv_fp8_interpretation_t, float_to_fp8,
            __kiln_widen(x))
__KILN_FROM(float_to_e8m0, float, cudaRoundMode, double_to_e8m0, x)
__KILN_FROM(bfloat16raw_to_e8m0, __nv_bfloat16_raw, cudaRoundMode, double_to_e8m0, __kiln_widen(x))
#undef __KILN_FROM

#define __KILN_FROM_PAIR(name, Pair, How, convert)                                                 \
    inline __nv_fp8x2_storage_t __nv_cvt_##name(Pair v, __nv_saturation_t saturation, How how) {   \
        return __nv_cvt_##convert({v.x}, saturation, how) |                                        \
               __nv_cvt_##convert({v.y}, saturation, how) << 8;                                    \
    }
__KILN_FROM_PAIR(float2_to_fp8x2, float2, __nv_fp8_interpretation_t, float_to_fp8)
__KILN_FROM_PAIR(double2_to_fp8x2, double2, __nv_fp8_interpretation_t, double_to_fp8)
__KILN_FROM_PAIR(halfraw2_to_fp8x2, __half2_raw, __nv_fp8_interpretation_t, halfraw_to_fp8)
__KILN_FROM_PAIR(bfloat16raw2_to_fp8x2, __nv_bfloat162_raw, __nv_fp8_interpretation_t,
                 bfloat16raw_to_fp8)
__KILN_FROM_PAIR(float2_to_e8m0x2, float2, cudaRoundMode, float_to_e8m0)
__KILN_FROM_PAIR(double2_to_e8m0x2, double2, cudaRoundMode, double_to_e8m0)
__KILN_FROM_PAIR(bfloat162raw_to_e8m0x2, __nv_bfloat162_raw, cudaRoundMode, bfloat16raw_to_e8m0)
#undef __KILN_FROM_PAIR

inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t v,
                                              __nv_fp8_interpretation_t format) {
    return {__nv_cvt_fp8_to_halfraw(v, format).x, __nv_cvt_fp8_to_halfraw(v >> 8, format).x};
}
inline __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t v) {
    return {__nv_cvt_e8m0_to_bf16raw(v).x, __nv_cvt_e8m0_to_bf16raw(v >> 8).x};
}

namespace __kiln {

/* How each class turns a float or a double into its byte, and the byte into a float. */
template <__nv_fp8_interpretation_t format> struct fp8_format {
    static unsigned encode(float x) { return __nv_cvt_float_to_fp8(x, __NV_SATFINITE, format); }
    static unsigned encode(double x) { return __nv_cvt_double_to_fp8(x, __NV_SATFINITE, format); }
    static float decode(unsigned bits) {
        return __kiln_widen(__nv_cvt_fp8_to_halfraw(bits, format));
    }
};
struct e8m0_format {
    static unsigned encode(double x) {
        return __nv_cvt_double_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf);
    }
    static float decode(unsigned bits) { return __kiln_widen(__nv_cvt_e8m0_to_bf16raw(bits)); }
};

inline float as_real(__half x) { return __half2float(x); }
inline float as_real(__nv_bfloat16 x) { return __bfloat162float(x); }
inline double as_real(double x) { return x; }
template <class T, only<__is_arithmetic(T) || __is_enum(T)> = 0> float as_real(T x) {
    return round_to_odd(+x);
}

template <class Format, class T> unsigned encode_pair(T x, T y) {
    return Format::encode(as_real(x)) | Format::encode(as_real(y)) << 8;
}

} // namespace __kiln

#define __KILN_FP8(name, Format)                                                                   \
    struct __nv_fp8_##name {                                                                       \
        __nv_fp8_storage_t __x;                                                                    \
        __nv_fp8_##name() = default;                                                               \
        template <class T, class = decltype(__kiln::as_real(*(T *)0))>                             \
        explicit __nv_fp8_##name(T x) : __x(Format::encode(__kiln::as_real(x))) {}                 \
        explicit operator float() const { return Format::decode(__x); }                            \
        explicit operator double() const { return Format::decode(__x); }                           \
        explicit operator __half() const { return __float2half(Format::decode(__x)); }             \
        explicit operator __nv_bfloat16() const { return __float2bfloat16(Format::decode(__x)); }  \
        explicit operator bool() const { return Format::decode(__x) != 0; }                        \
        template <class T, __kiln::only<__is_integral(T)> = 0> explicit operator T() const {       \
            return __kiln::saturate<T, __kiln::rz>(Format::decode(__x));                           \
        }                                                                                          \
    };                                                                                             \
    struct __nv_fp8x2_##name {                                                                     \
        __nv_fp8x2_storage_t __x;                                                                  \
        __nv_fp8x2_##name() = default;                                                             \
        template <class Pair, class = decltype(Pair::y)>                                           \
        explicit __nv_fp8x2_##name(Pair v) : __x(__kiln::encode_pair<Format>(v.x, v.y)) {}         \
        explicit operator float2() const {                                                         \
            return {Format::decode(__x), Format::decode(__x >> 8)};                                \
        }                                                                                          \
        explicit operator __half2() const { return __float22half2_rn(float2(*this)); }             \
        explicit operator __nv_bfloat162() const { return __float22bfloat162_rn(float2(*this)); }  \
    };                                                                                             \
    struct __nv_fp8x4_##name {                                                                     \
        __nv_fp8x4_storage_t __x;                                                                  \
        __nv_fp8x4_##name() = default;                                                             \
        template <class Pair>                                                                      \
        explicit __nv_fp8x4_##name(Pair low, Pair high)                                            \
            : __x(__nv_fp8x2_##name(low).__x | (unsigned)__nv_fp8x2_##name(high).__x << 16) {}     \
        template <class Four, class = decltype(Four::w)>                                           \
        explicit __nv_fp8x4_##name(Four v)                                                         \
            : __x(__kiln::encode_pair<Format>(v.x, v.y) | __kiln::encode_pair<Format>(v.z, v.w)    \
                                                              << 16) {}                            \
        explicit operator float4() const {                                                         \
            return {Format::decode(__x), Format::decode(__x >> 8), Format::decode(__x >> 16),      \
                    Format::decode(__x >> 24)};                                                    \
        }                                                                                          \
    };
__KILN_FP8(e4m3, __kiln::fp8_format<__NV_E4M3>)
__KILN_FP8(e5m2, __kiln::fp8_format<__NV_E5M2>)
__KILN_FP8(e8m0, __kiln::e8m0_format)
#undef __KILN_FP8
