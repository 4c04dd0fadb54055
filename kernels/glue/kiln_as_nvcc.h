/* What nvcc gives a file before its first line, and NVRTC does not: the C library, the parts of the
 * C++ library that come with <cmath>, and 64-bit types that are `long`. */
#pragma once

#ifndef __clang__
#define __const__ const
#define __signed__ signed
#endif

#ifndef KILN_NO_STDINT
#include "kiln_host_integers.h"

#include <cstdint>
#include <cuda_runtime.h>
#include <kiln_min_max.h>
#include <limits>
#include <time.h>

typedef int8_t __int8_t;
typedef int16_t __int16_t;
typedef int32_t __int32_t;
typedef int64_t __int64_t;
typedef uint8_t __uint8_t;
typedef uint16_t __uint16_t;
typedef uint32_t __uint32_t;
typedef uint64_t __uint64_t;

/* C++ takes an integer for a double in these too. */
#define __KILN_OF_INTEGER(name)                                                                    \
    template <class _Xp, class = __kiln::__wide<_Xp>> auto name(_Xp __x) {                         \
        return name((double)__x);                                                                  \
    }                                                                                              \
    namespace std {                                                                                \
    using ::name;                                                                                  \
    }
/* clang-format off */
__KILN_OF_INTEGER(isnan) __KILN_OF_INTEGER(isinf) __KILN_OF_INTEGER(isfinite)
__KILN_OF_INTEGER(signbit) __KILN_OF_INTEGER(lrint) __KILN_OF_INTEGER(llrint)
__KILN_OF_INTEGER(lround) __KILN_OF_INTEGER(llround) __KILN_OF_INTEGER(logb) __KILN_OF_INTEGER(ilogb)
#undef __KILN_OF_INTEGER
    /* clang-format on */
    template <class _Xp>
    __kiln::__wide<_Xp> frexp(_Xp __x, int *__n) {
    return frexp((double)__x, __n);
}
namespace std {
using ::frexp;
}

/* With nvcc, pow(float, int) is a double. NVRTC's own overload gives a float and cannot be removed,
 * so the name leads to new overloads. */
inline float __kiln_pow(float __x, float __y) { return pow(__x, __y); }
inline double __kiln_pow(double __x, double __y) { return pow(__x, __y); }
template <class _Xp, class _Yp, class = __kiln::__wide<_Yp>>
__kiln::__wide<_Xp> __kiln_pow(_Xp __x, _Yp __y) {
    return pow((double)__x, (double)__y);
}
#define pow __kiln_pow
namespace std {
using ::pow;
}
#endif

#ifdef __clang__
#include "kiln_builtin/old_names.h"
#else
#include "kiln_gcc.h"
#endif

#include "kiln_system_macros.h"
