/* The math functions that the C library computes. The compiler binds __kiln_libm_NAME to libm's
 * NAME, called lane by lane, and __kiln_libmvec_NAME to libmvec's in vector code. A function uses
 * libmvec where that keeps CUDA's error bound, and a float one goes through double where it must.
 */
#pragma once

#define __KILN_BIND(library, symbol, ...)                                                          \
    __attribute__((const, nothrow)) __VA_ARGS__ asm("__kiln_" #library "_" #symbol);
#define __KILN_DOUBLE(library, name) __KILN_BIND(library, name, double name(double))
#define __KILN_BOTH(library, name)                                                                 \
    __KILN_DOUBLE(library, name)                                                                   \
    __KILN_BIND(library, name##f, float name(float))                                               \
    __KILN_BIND(library, name##f, float name##f(float))
#define __KILN_BOTH2(library, name)                                                                \
    __KILN_BIND(library, name, double name(double, double))                                        \
    __KILN_BIND(library, name##f, float name(float, float))                                        \
    __KILN_BIND(library, name##f, float name##f(float, float))
#define __KILN_WIDENED(library, name)                                                              \
    __KILN_DOUBLE(library, name)                                                                   \
    inline float name##f(float x) { return name((double)x); }

__KILN_BOTH(libmvec, acos)
__KILN_BOTH(libmvec, atan)
__KILN_BOTH(libmvec, sinh)
__KILN_BOTH(libmvec, asinh)
__KILN_BOTH(libmvec, acosh)
__KILN_BOTH(libmvec, atanh)
__KILN_BOTH(libmvec, erfc)
__KILN_BOTH(libm, logb)
__KILN_BOTH2(libmvec, atan2)
__KILN_BOTH2(libmvec, hypot)
__KILN_BOTH2(libm, fmod)
__KILN_BOTH2(libm, remainder)
__KILN_BOTH2(libm, nextafter)
__KILN_WIDENED(libmvec, asin)
__KILN_WIDENED(libm, lgamma)
__KILN_WIDENED(libm, tgamma)
__KILN_DOUBLE(libmvec, erf)
__KILN_DOUBLE(libm, expm1)
__KILN_DOUBLE(libm, log1p)
__KILN_DOUBLE(libm, tan)
__KILN_BIND(libmvec, tanf, float tan(float))
__KILN_BIND(libmvec, tanf, float tanf(float))
__KILN_BIND(libmvec, coshf, float cosh(float))
__KILN_BIND(libmvec, coshf, float coshf(float))
__KILN_BIND(libm, ldexp, double ldexp(double, int))
__KILN_BIND(libm, ldexp, double scalbn(double, int))

namespace __kiln {
__KILN_BIND(libm, sin, double libm_sin(double))
__KILN_BIND(libm, cos, double libm_cos(double))
__KILN_BIND(libm, j0, double libm_j0(double))
__KILN_BIND(libm, j1, double libm_j1(double))
__KILN_BIND(libm, y0, double libm_y0(double))
__KILN_BIND(libm, y1, double libm_y1(double))
__KILN_BIND(libm, jn, double libm_jn(int, double))
__KILN_BIND(libm, yn, double libm_yn(int, double))
__KILN_BIND(libmvec, pow, double libm_pow(double, double))
__KILN_BIND(libmvec, cbrt, double rough_cbrt(double))
__KILN_BIND(libmvec, expm1, double rough_expm1(double))
__KILN_BIND(libmvec, log1p, double rough_log1p(double))
} // namespace __kiln

#undef __KILN_BIND
#undef __KILN_DOUBLE
#undef __KILN_BOTH
#undef __KILN_BOTH2
#undef __KILN_WIDENED

inline double pow(double x, double y) { return y == 2 ? x * x : __kiln::libm_pow(x, y); }
inline float cbrtf(float x) { return __kiln::rough_cbrt(x); }
inline float rcbrtf(float x) { return 1 / __kiln::rough_cbrt(x); }
inline float expm1f(float x) { return __kiln::rough_expm1(x); }
inline float log1pf(float x) { return __kiln::rough_log1p(x); }
inline double scalbln(double x, long n) { return ldexp(x, (int)max(-4000l, min(n, 4000l))); }

/* As C allows, and as on the GPU, the quotient is right modulo 8. */
inline double remquo(double x, double y, int *quotient) {
    double size = fabs(y), part = fmod(fabs(x), 8 * size), rest = remainder(part, size);
    int count = rest == rest ? (int)rint(part / size - rest / size) & 7 : 0;
    *quotient = signbit(x) == signbit(y) ? count : -count;
    return signbit(x) ? -rest : rest;
}
inline float remquof(float x, float y, int *quotient) {
    return remquo((double)x, (double)y, quotient);
}
