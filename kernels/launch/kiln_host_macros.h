/* The host's preprocessor has already expanded a single-source kernel's text. This gives a meaning
 * on the device to what the C library's macros leave behind, under gcc and under clang. */
#pragma once

#include "kiln_macro_kernel.h"

#include <math.h>
#include <stddef.h>

#define _Bool bool
#define _Alignof alignof
#define _Alignas alignas
#define _Static_assert static_assert
#define _Noreturn [[noreturn]]
#define __null nullptr

#define __assert_fail(test, file, line, function)                                                  \
    __kiln_raise(file ":" #line ": assertion failed: " test)
#define __printf_chk(level, ...) printf(__VA_ARGS__)

#ifndef __clang__
#define __builtin_inff() INFINITY
#define __builtin_nanf(payload) NAN
#define __builtin_huge_val() HUGE_VAL
#define __builtin_huge_valf() HUGE_VALF
#define __builtin_offsetof offsetof
#endif

#define __builtin_isnan isnan
#define __builtin_isfinite isfinite
#define __builtin_isnormal isnormal
#define __builtin_signbit signbit
#define __builtin_isless isless
#define __builtin_islessequal islessequal
#define __builtin_isgreater isgreater
#define __builtin_isgreaterequal isgreaterequal
#define __builtin_islessgreater islessgreater
#define __builtin_isunordered isunordered
#define __builtin_fpclassify(nan, infinite, normal, subnormal, zero, x) fpclassify(x)
#define __builtin_isinf_sign __kiln_infinite_sign
template <class T> __device__ int __kiln_infinite_sign(T x) {
    return isinf(x) ? x < 0 ? -1 : 1 : 0;
}

/* Clang's <tgmath.h> casts arguments to this type. runtime/macro_text.c deals with the rest. */
__device__ float __tg_promote(float);
template <class T> __device__ double __tg_promote(T);

/* NVRTC has none. This one takes expressions, but no types. */
#ifndef __clang__
template <class T> struct __kiln_unreferenced {
    typedef T __type;
};
template <class T> struct __kiln_unreferenced<T &> : __kiln_unreferenced<T> {};
#define __typeof__(...) typename __kiln_unreferenced<decltype((__VA_ARGS__))>::__type
#endif
