/* Math functions. */
#pragma once
inline float sqrtf(float x) { return __builtin_sqrtf(x); }
inline double sqrt(double x) { return __builtin_sqrt(x); }
inline float fabsf(float x) { return __builtin_fabsf(x); }
inline double fabs(double x) { return __builtin_fabs(x); }
inline float floorf(float x) { return __builtin_floorf(x); }
inline double floor(double x) { return __builtin_floor(x); }
inline float ceilf(float x) { return __builtin_ceilf(x); }
inline double ceil(double x) { return __builtin_ceil(x); }
inline float truncf(float x) { return __builtin_truncf(x); }
inline double trunc(double x) { return __builtin_trunc(x); }
inline float rintf(float x) { return __builtin_rintf(x); }
inline double rint(double x) { return __builtin_rint(x); }
inline float roundf(float x) { return __builtin_roundf(x); }
inline double round(double x) { return __builtin_round(x); }
extern "C" __attribute__((device, const, nothrow)) float __kiln_libm_expf(float);
inline float expf(float x) { return __kiln_libm_expf(x); }
extern "C" __attribute__((device, const, nothrow)) float __kiln_libm_logf(float);
inline float logf(float x) { return __kiln_libm_logf(x); }
extern "C" __attribute__((device, const, nothrow)) float __kiln_libm_sinf(float);
inline float sinf(float x) { return __kiln_libm_sinf(x); }
extern "C" __attribute__((device, const, nothrow)) float __kiln_libm_cosf(float);
inline float cosf(float x) { return __kiln_libm_cosf(x); }
extern "C" __attribute__((device, const, nothrow)) float __kiln_libm_tanhf(float);
inline float tanhf(float x) { return __kiln_libm_tanhf(x); }
extern "C" __attribute__((device, const, nothrow)) float __kiln_libm_erff(float);
inline float erff(float x) { return __kiln_libm_erff(x); }
inline float rsqrtf(float x) { return __kiln_rsqrtf(x); }
inline float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float fminf(float a, float b) { return __builtin_fminf(a, b); }
inline float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
