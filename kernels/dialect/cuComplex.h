/* CUDA's complex numbers. */
#pragma once
#pragma clang system_header

/* The include guard of the toolkit's header, which some files test. */
#define CU_COMPLEX_H_

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* Division scales both operands first, so that squaring the divisor cannot overflow. */
#define __KILN_COMPLEX(C, T, f)                                                                    \
    inline C make_##C(T re, T im) { return {re, im}; }                                             \
    inline T cuCreal##f(C z) { return z.x; }                                                       \
    inline T cuCimag##f(C z) { return z.y; }                                                       \
    inline T cuCabs##f(C z) { return hypot(z.x, z.y); }                                            \
    inline C cuConj##f(C z) { return {z.x, -z.y}; }                                                \
    inline C cuCadd##f(C a, C b) { return {a.x + b.x, a.y + b.y}; }                                \
    inline C cuCsub##f(C a, C b) { return {a.x - b.x, a.y - b.y}; }                                \
    inline C cuCmul##f(C a, C b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }        \
    inline C cuCfma##f(C a, C b, C c) {                                                            \
        return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                         \
    }                                                                                              \
    inline C cuCdiv##f(C a, C b) {                                                                 \
        T unit = 1 / (fabs(b.x) + fabs(b.y));                                                      \
        C under = {b.x * unit, b.y * -unit}, over = cuCmul##f({a.x * unit, a.y * unit}, under);    \
        T inverse = 1 / (under.x * under.x + under.y * under.y);                                   \
        return {over.x * inverse, over.y * inverse};                                               \
    }
__KILN_COMPLEX(cuFloatComplex, float, f)
__KILN_COMPLEX(cuDoubleComplex, double, )
#undef __KILN_COMPLEX

inline cuComplex make_cuComplex(float re, float im) { return {re, im}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return {(float)z.x, (float)z.y}; }
