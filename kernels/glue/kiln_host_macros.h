/* The host's preprocessor has already expanded a single-source kernel's text. This gives a meaning
 * on the device to what the C library's macros leave behind, under gcc and under clang. */
#pragma once

#include "kiln_host_integers.h"
#include "kiln_macro_kernel.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __KILN_FOLDS_MATH
#include "kiln_constant_math.h"
#endif

/* Silences warnings about code that the host compiler has accepted. But NVRTC's warning that it
 * ignores a misplaced attribute becomes an error, since that could change a layout. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wbraced-scalar-init"
#pragma clang diagnostic warning "-Wuninitialized"
#pragma clang diagnostic ignored "-Wsometimes-uninitialized"
/* jit/translate rewrites these itself, and must hear of those that it could not. */
#pragma clang diagnostic error "-Wc++20-designator"
#pragma clang diagnostic error "-Wc99-extensions"
#pragma clang diagnostic error "-Wgnu-statement-expression"
#undef _Complex
#else
#pragma nv_diag_suppress 1301, 2361
#pragma nv_diag_error 1866
#endif

#define KILN_ON_DEVICE 1
#define KILN_CUDA_ARCH __CUDA_ARCH__
#ifdef __KILN_CPU__
#define KILN_ON_GPU 0
#else
#define KILN_ON_GPU 1
#endif

/* Compares a parameter's layout with the host's. `whole` is a member of the parameter's type, and
 * `base` a pointer to the type before any `*`. As in GNU C, void counts as a byte. */
template <class _Tp> struct __kiln_pointee;
template <class _Tp> struct __kiln_pointee<_Tp *> {
    typedef _Tp __type;
};
template <> struct __kiln_pointee<void *> : __kiln_pointee<char *> {};
template <> struct __kiln_pointee<const void *> : __kiln_pointee<char *> {};
template <class _Tp> constexpr bool __kiln_is_value = true;
template <class _Tp, size_t _Size> constexpr bool __kiln_is_value<_Tp[_Size]> = false;
template <class _Tp> constexpr bool __kiln_is_value<_Tp &> = false;
#define __KILN_BASE(base) __kiln_pointee<decltype(__kiln_parameters::base)>::__type
#define __KILN_CHECK_PARAMETER(whole, base, number, bytes)                                         \
    static_assert(__kiln_is_value<decltype(__kiln_parameters::whole)>,                             \
                  "kiln: parameter " #number " is an array or a reference; write it as a pointer " \
                  "or a value");                                                                   \
    static_assert(sizeof(__KILN_BASE(base)) == bytes,                                              \
                  "kiln: the type of parameter " #number " has " #bytes " bytes on the host, but " \
                  "another size on the device; give both the same definition, macros and packing")
#define __KILN_CHECK_CHAR(is_unsigned)                                                             \
    static_assert(((char)-1 > 0) == is_unsigned,                                                   \
                  "kiln: plain char has another sign on this device than on the host; compile "    \
                  "the host without -fsigned-char or -funsigned-char")

#define _Bool bool
#define _Alignof alignof
#define _Alignas alignas
#define _Static_assert static_assert
#define _Noreturn __attribute__((__noreturn__))
#define __null nullptr

/* In C++ the assert of glibc 2.38 and later gives its place by these calls, not by literals. */
#define __builtin_FILE() __FILE__
#define __builtin_LINE() __LINE__
#define __assert_fail(test, file, line, function) __KILN_ASSERT_FAIL(test, file, line)
#define __KILN_ASSERT_FAIL(test, file, line)                                                       \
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
template <class _Tp> __device__ int __kiln_infinite_sign(_Tp __x) {
    return isinf(__x) ? __x < 0 ? -1 : 1 : 0;
}

/* Clang's <tgmath.h> casts arguments to this type. jit/text/respell.c deals with the rest. */
__device__ float __tg_promote(float);
template <class _Tp> __device__ double __tg_promote(_Tp);
