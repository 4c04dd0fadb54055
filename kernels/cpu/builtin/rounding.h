/* Arithmetic and conversions with a stated rounding. Each rounds to nearest, finds on which side
 * the exact result lies, and steps if it must, so the floating-point mode never changes. */
#pragma once

namespace __kiln {

enum rounding { rn, rz, ru, rd };

/* `side` has the sign of the exact result minus `nearest`. A NaN means that they are equal. */
template <rounding mode, class T> T step(T nearest, double side) {
    bool is_negative = signbit(nearest);
    bool up = side > 0 && (mode == ru || (mode == rz && is_negative));
    bool down = side < 0 && (mode == rd || (mode == rz && !is_negative));
    int by = is_negative ? down - up : up - down;
    if constexpr (sizeof(T) == 4)
        return __int_as_float(__float_as_int(nearest) + by);
    else
        return __longlong_as_double(__double_as_longlong(nearest) + by);
}

/* Replaces a and b by their rounded sum and its error. */
template <class T> void exact_sum(T &a, T &b) {
#pragma clang fp contract(off)
    T large = fabs(a) < fabs(b) ? b : a, small = fabs(a) < fabs(b) ? a : b;
    a = large + small;
    b = small - (a - large);
}

/* A number with the sign of a * b + c - r, where r is zero or a * b + c rounded. */
template <class T> double residual(T a, T b, T c, T r) {
#pragma clang fp contract(off)
    if (!isfinite(a) || !isfinite(b) || !isfinite(c)) return 0;
    if (isinf(r)) return -r;
    if constexpr (sizeof(T) == 4) {
        double sum = (double)a * b, error = c;
        exact_sum(sum, error);
        return sum - r + error;
    } else {
        /* Scaled so that the product is near 1, where nothing underflows. */
        int ea, eb, ec;
        T ma = frexp(a, &ea), mb = frexp(b, &eb), mc = frexp(c, &ec), product = ma * mb;
        if (product == 0 || (c != 0 && ec - ea - eb > 110)) return c != r ? c - r : product;
        T terms[] = {fma(ma, mb, -product), product, ldexp(mc, max(ec - ea - eb, -300)),
                     -ldexp(r, -ea - eb)};
        /* Afterwards the terms do not overlap, and the last is the largest. */
        for (int last = 2; last < 4; last++)
            for (int k = 0; k < last; k++) exact_sum(terms[last], terms[k]);
        return terms[3] + terms[2] + terms[1] + terms[0];
    }
}

/* A sum that cancels is -0 when rounding down: the mirror image of rounding up. */
template <class T, rounding mode> T add(T a, T b) {
#pragma clang fp contract(off)
    if constexpr (mode == rn)
        return a + b;
    else if constexpr (mode == rd)
        return -add<T, ru>(-a, -b);
    else {
        exact_sum(a, b);
        return step<mode>(a, b);
    }
}
template <class T, rounding mode> T subtract(T a, T b) { return add<T, mode>(a, -b); }

template <class T, rounding mode> T fused(T a, T b, T c) {
    if constexpr (mode == rd) return -fused<T, ru>(-a, b, -c);
    T r = fma(a, b, c);
    return mode == rn ? r : step<mode>(r, residual(a, b, c, r));
}

template <class T, rounding mode> T multiply(T a, T b) {
#pragma clang fp contract(off)
    T r = a * b;
    return mode == rn ? r : step<mode>(r, residual(a, b, T(0), r));
}

template <class T, rounding mode> T divide(T a, T b) {
    T r = a / b;
    if (mode == rn) return r;
    bool has_overflowed = isinf(r) && isfinite(a) && b != 0;
    return step<mode>(r, has_overflowed ? -r : residual(-r, fabs(b), b < 0 ? -a : a, T(0)));
}
template <class T, rounding mode> T reciprocal(T x) { return divide<T, mode>(1, x); }

template <class T, rounding mode> T root(T x) {
    T r = sqrt(x);
    return mode == rn ? r : step<mode>(r, residual(-r, r, x, T(0)));
}

/* Casts from floating point saturate, as on the GPU. */
template <class From, class To, rounding mode> To to_integer(From x) {
    return mode == rn ? rint(x) : mode == ru ? ceil(x) : mode == rd ? floor(x) : x;
}

template <class From, class To, rounding mode> To to_float(From x) {
    To r = x;
    From back = r;
    bool has_saturated = r == To(2) * To(From(1) << (8 * sizeof x - 1 - (From(-1) < 0)));
    return step<mode>(r, has_saturated || x < back ? -1 : x > back);
}

template <rounding mode> float narrow(double x) {
    float r = x;
    return step<mode>(r, x - r);
}

} // namespace __kiln

inline float __frsqrt_rn(float x) { return 1 / sqrt((double)x); }

/* Macros, since a function for each would slow every compile. */
#define __fadd_rn __kiln::add<float, __kiln::rn>
#define __fadd_rz __kiln::add<float, __kiln::rz>
#define __fadd_ru __kiln::add<float, __kiln::ru>
#define __fadd_rd __kiln::add<float, __kiln::rd>
#define __fsub_rn __kiln::subtract<float, __kiln::rn>
#define __fsub_rz __kiln::subtract<float, __kiln::rz>
#define __fsub_ru __kiln::subtract<float, __kiln::ru>
#define __fsub_rd __kiln::subtract<float, __kiln::rd>
#define __fmul_rn __kiln::multiply<float, __kiln::rn>
#define __fmul_rz __kiln::multiply<float, __kiln::rz>
#define __fmul_ru __kiln::multiply<float, __kiln::ru>
#define __fmul_rd __kiln::multiply<float, __kiln::rd>
#define __fdiv_rn __kiln::divide<float, __kiln::rn>
#define __fdiv_rz __kiln::divide<float, __kiln::rz>
#define __fdiv_ru __kiln::divide<float, __kiln::ru>
#define __fdiv_rd __kiln::divide<float, __kiln::rd>
#define __frcp_rn __kiln::reciprocal<float, __kiln::rn>
#define __frcp_rz __kiln::reciprocal<float, __kiln::rz>
#define __frcp_ru __kiln::reciprocal<float, __kiln::ru>
#define __frcp_rd __kiln::reciprocal<float, __kiln::rd>
#define __fsqrt_rn __kiln::root<float, __kiln::rn>
#define __fsqrt_rz __kiln::root<float, __kiln::rz>
#define __fsqrt_ru __kiln::root<float, __kiln::ru>
#define __fsqrt_rd __kiln::root<float, __kiln::rd>
#define __dadd_rn __kiln::add<double, __kiln::rn>
#define __dadd_rz __kiln::add<double, __kiln::rz>
#define __dadd_ru __kiln::add<double, __kiln::ru>
#define __dadd_rd __kiln::add<double, __kiln::rd>
#define __dsub_rn __kiln::subtract<double, __kiln::rn>
#define __dsub_rz __kiln::subtract<double, __kiln::rz>
#define __dsub_ru __kiln::subtract<double, __kiln::ru>
#define __dsub_rd __kiln::subtract<double, __kiln::rd>
#define __dmul_rn __kiln::multiply<double, __kiln::rn>
#define __dmul_rz __kiln::multiply<double, __kiln::rz>
#define __dmul_ru __kiln::multiply<double, __kiln::ru>
#define __dmul_rd __kiln::multiply<double, __kiln::rd>
#define __ddiv_rn __kiln::divide<double, __kiln::rn>
#define __ddiv_rz __kiln::divide<double, __kiln::rz>
#define __ddiv_ru __kiln::divide<double, __kiln::ru>
#define __ddiv_rd __kiln::divide<double, __kiln::rd>
#define __drcp_rn __kiln::reciprocal<double, __kiln::rn>
#define __drcp_rz __kiln::reciprocal<double, __kiln::rz>
#define __drcp_ru __kiln::reciprocal<double, __kiln::ru>
#define __drcp_rd __kiln::reciprocal<double, __kiln::rd>
#define __dsqrt_rn __kiln::root<double, __kiln::rn>
#define __dsqrt_rz __kiln::root<double, __kiln::rz>
#define __dsqrt_ru __kiln::root<double, __kiln::ru>
#define __dsqrt_rd __kiln::root<double, __kiln::rd>
#define __fmaf_rn __kiln::fused<float, __kiln::rn>
#define __fmaf_rz __kiln::fused<float, __kiln::rz>
#define __fmaf_ru __kiln::fused<float, __kiln::ru>
#define __fmaf_rd __kiln::fused<float, __kiln::rd>
#define __fmaf_ieee_rn __kiln::fused<float, __kiln::rn>
#define __fmaf_ieee_rz __kiln::fused<float, __kiln::rz>
#define __fmaf_ieee_ru __kiln::fused<float, __kiln::ru>
#define __fmaf_ieee_rd __kiln::fused<float, __kiln::rd>
#define __fma_rn __kiln::fused<double, __kiln::rn>
#define __fma_rz __kiln::fused<double, __kiln::rz>
#define __fma_ru __kiln::fused<double, __kiln::ru>
#define __fma_rd __kiln::fused<double, __kiln::rd>
#define __float2int_rn __kiln::to_integer<float, int, __kiln::rn>
#define __float2int_rz __kiln::to_integer<float, int, __kiln::rz>
#define __float2int_ru __kiln::to_integer<float, int, __kiln::ru>
#define __float2int_rd __kiln::to_integer<float, int, __kiln::rd>
#define __float2uint_rn __kiln::to_integer<float, unsigned, __kiln::rn>
#define __float2uint_rz __kiln::to_integer<float, unsigned, __kiln::rz>
#define __float2uint_ru __kiln::to_integer<float, unsigned, __kiln::ru>
#define __float2uint_rd __kiln::to_integer<float, unsigned, __kiln::rd>
#define __float2ll_rn __kiln::to_integer<float, long long, __kiln::rn>
#define __float2ll_rz __kiln::to_integer<float, long long, __kiln::rz>
#define __float2ll_ru __kiln::to_integer<float, long long, __kiln::ru>
#define __float2ll_rd __kiln::to_integer<float, long long, __kiln::rd>
#define __float2ull_rn __kiln::to_integer<float, unsigned long long, __kiln::rn>
#define __float2ull_rz __kiln::to_integer<float, unsigned long long, __kiln::rz>
#define __float2ull_ru __kiln::to_integer<float, unsigned long long, __kiln::ru>
#define __float2ull_rd __kiln::to_integer<float, unsigned long long, __kiln::rd>
#define __double2int_rn __kiln::to_integer<double, int, __kiln::rn>
#define __double2int_rz __kiln::to_integer<double, int, __kiln::rz>
#define __double2int_ru __kiln::to_integer<double, int, __kiln::ru>
#define __double2int_rd __kiln::to_integer<double, int, __kiln::rd>
#define __double2uint_rn __kiln::to_integer<double, unsigned, __kiln::rn>
#define __double2uint_rz __kiln::to_integer<double, unsigned, __kiln::rz>
#define __double2uint_ru __kiln::to_integer<double, unsigned, __kiln::ru>
#define __double2uint_rd __kiln::to_integer<double, unsigned, __kiln::rd>
#define __double2ll_rn __kiln::to_integer<double, long long, __kiln::rn>
#define __double2ll_rz __kiln::to_integer<double, long long, __kiln::rz>
#define __double2ll_ru __kiln::to_integer<double, long long, __kiln::ru>
#define __double2ll_rd __kiln::to_integer<double, long long, __kiln::rd>
#define __double2ull_rn __kiln::to_integer<double, unsigned long long, __kiln::rn>
#define __double2ull_rz __kiln::to_integer<double, unsigned long long, __kiln::rz>
#define __double2ull_ru __kiln::to_integer<double, unsigned long long, __kiln::ru>
#define __double2ull_rd __kiln::to_integer<double, unsigned long long, __kiln::rd>
#define __int2float_rn __kiln::to_float<int, float, __kiln::rn>
#define __int2float_rz __kiln::to_float<int, float, __kiln::rz>
#define __int2float_ru __kiln::to_float<int, float, __kiln::ru>
#define __int2float_rd __kiln::to_float<int, float, __kiln::rd>
#define __int2double_rn __kiln::to_float<int, double, __kiln::rn>
#define __uint2float_rn __kiln::to_float<unsigned, float, __kiln::rn>
#define __uint2float_rz __kiln::to_float<unsigned, float, __kiln::rz>
#define __uint2float_ru __kiln::to_float<unsigned, float, __kiln::ru>
#define __uint2float_rd __kiln::to_float<unsigned, float, __kiln::rd>
#define __uint2double_rn __kiln::to_float<unsigned, double, __kiln::rn>
#define __ll2float_rn __kiln::to_float<long long, float, __kiln::rn>
#define __ll2float_rz __kiln::to_float<long long, float, __kiln::rz>
#define __ll2float_ru __kiln::to_float<long long, float, __kiln::ru>
#define __ll2float_rd __kiln::to_float<long long, float, __kiln::rd>
#define __ll2double_rn __kiln::to_float<long long, double, __kiln::rn>
#define __ll2double_rz __kiln::to_float<long long, double, __kiln::rz>
#define __ll2double_ru __kiln::to_float<long long, double, __kiln::ru>
#define __ll2double_rd __kiln::to_float<long long, double, __kiln::rd>
#define __ull2float_rn __kiln::to_float<unsigned long long, float, __kiln::rn>
#define __ull2float_rz __kiln::to_float<unsigned long long, float, __kiln::rz>
#define __ull2float_ru __kiln::to_float<unsigned long long, float, __kiln::ru>
#define __ull2float_rd __kiln::to_float<unsigned long long, float, __kiln::rd>
#define __ull2double_rn __kiln::to_float<unsigned long long, double, __kiln::rn>
#define __ull2double_rz __kiln::to_float<unsigned long long, double, __kiln::rz>
#define __ull2double_ru __kiln::to_float<unsigned long long, double, __kiln::ru>
#define __ull2double_rd __kiln::to_float<unsigned long long, double, __kiln::rd>
#define __double2float_rn __kiln::narrow<__kiln::rn>
#define __double2float_rz __kiln::narrow<__kiln::rz>
#define __double2float_ru __kiln::narrow<__kiln::ru>
#define __double2float_rd __kiln::narrow<__kiln::rd>
