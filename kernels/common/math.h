/* The C header <math.h>: its constants and macros. The functions are built in. */
#pragma once

#include "kiln_promotion.h"

#undef INFINITY
#undef NAN
#define INFINITY __KILN_INFINITY
#define NAN __KILN_NAN
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define MAXFLOAT 0x1.fffffep127f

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

template <class T, class = __kiln::wide<T>> __device__ int fpclassify(T x) {
    double size = fabs((double)x), least = sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022;
    if (!isfinite(size)) return isnan(size) ? FP_NAN : FP_INFINITE;
    return size == 0 ? FP_ZERO : size < least ? FP_SUBNORMAL : FP_NORMAL;
}
template <class T, class = __kiln::wide<T>> __device__ bool isnormal(T x) {
    return fpclassify(x) == FP_NORMAL;
}

#define __KILN_COMPARE(name, test)                                                                 \
    template <class A, class B, class = __kiln::wide<A>> __device__ bool name(A a, B b) {          \
        return test;                                                                               \
    }
__KILN_COMPARE(isless, a < b)
__KILN_COMPARE(islessequal, a <= b)
__KILN_COMPARE(isgreater, a > b)
__KILN_COMPARE(isgreaterequal, a >= b)
__KILN_COMPARE(islessgreater, (a < b) || (a > b))
__KILN_COMPARE(isunordered, a != a || b != b)
#undef __KILN_COMPARE
