/* The C header <math.h>: its constants and macros. The functions are built in. */
#pragma once

#include "kiln_promotion.h"

#undef INFINITY
#undef NAN
#define INFINITY __KILN_INFINITY
#define NAN __KILN_NAN
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define MAXFLOAT __FLT_MAX__

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

typedef float float_t;
typedef double double_t;

template <class _Tp, class = __kiln::__wide<_Tp>> __device__ int fpclassify(_Tp __x) {
    double __size = fabs((double)__x), __least = sizeof(_Tp) == 4 ? __FLT_MIN__ : __DBL_MIN__;
    if (!isfinite(__size)) return isnan(__size) ? FP_NAN : FP_INFINITE;
    return __size == 0 ? FP_ZERO : __size < __least ? FP_SUBNORMAL : FP_NORMAL;
}
template <class _Tp, class = __kiln::__wide<_Tp>> __device__ bool isnormal(_Tp __x) {
    return fpclassify(__x) == FP_NORMAL;
}

#define __KILN_COMPARE(name, test)                                                                 \
    template <class _Ap, class _Bp, class = __kiln::__wide<_Ap>>                                   \
    __device__ bool name(_Ap __a, _Bp __b) {                                                       \
        return test;                                                                               \
    }
__KILN_COMPARE(isless, __a < __b)
__KILN_COMPARE(islessequal, __a <= __b)
__KILN_COMPARE(isgreater, __a > __b)
__KILN_COMPARE(isgreaterequal, __a >= __b)
__KILN_COMPARE(islessgreater, (__a < __b) || (__a > __b))
__KILN_COMPARE(isunordered, __a != __a || __b != __b)
#undef __KILN_COMPARE
