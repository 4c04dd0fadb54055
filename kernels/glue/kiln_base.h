/* The C conveniences that work on every device with no include. The headers that kernels include
 * use reserved names, since they come after the user's own macros. */
#pragma once

#define restrict __restrict__

/* Words that nvcc takes, and C++17 or NVRTC does not. */
#define register
#define typeof(...) __typeof__(__VA_ARGS__)
#ifndef __clang__
#define __extension__
/* This __typeof__ takes expressions, but no types. */
template <class _Tp> struct __kiln_unreferenced {
    typedef _Tp __type;
};
template <class _Tp> struct __kiln_unreferenced<_Tp &> : __kiln_unreferenced<_Tp> {};
template <class _Tp> struct __kiln_unreferenced<_Tp &&> : __kiln_unreferenced<_Tp> {};
#define __typeof__(...) typename __kiln_unreferenced<decltype((__VA_ARGS__))>::__type
#define __typeof(...) __typeof__(__VA_ARGS__)
/* For the compound literals that jit/rtc/cuda/gnu.c rewrites. */
template <class _Tp> using __kiln_literal = _Tp;
#endif

/* Float constants, for <math.h> and <limits>. */
#ifdef __clang__
#define __KILN_INFINITY __builtin_inff()
#define __KILN_NAN __builtin_nanf("")
#else
#define __KILN_INFINITY __INFINITY__
#define __KILN_NAN __NAN__
#endif

/* For the lines that the worker puts into CUDA 12's <cuda/std/cstdint>. */
#define __KILN_FAST(sign, bits) __KILN_FAST_##bits(sign) sign##_fast##bits##_t
#define __KILN_FAST_8(sign) sign##8_t
#define __KILN_FAST_16(sign) sign##64_t
#define __KILN_FAST_32(sign) sign##64_t
#define __KILN_FAST_64(sign) sign##64_t

#include <assert.h>

/* A kernel that declares these types for itself, in another way, defines KILN_NO_STDINT. */
#ifndef KILN_NO_STDINT
#include "kiln_integers.h"
#endif
