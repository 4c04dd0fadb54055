/* Arithmetic and conversions with a stated rounding. Each rounds to nearest, finds on which side
 * the exact result lies, and steps to the next number if need be. So the floating-point mode never
 * changes. */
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

#if 1 /* if named: *_rn *_rz *_ru *_rd */
inline float __frsqrt_rn(float x) { return 1 / sqrt((double)x); }

/* These are templates, so that only the ones in use are compiled. */
#define __KILN_MODES(X, ...)                                                                       \
    X(rn, __VA_ARGS__) X(rz, __VA_ARGS__) X(ru, __VA_ARGS__) X(rd, __VA_ARGS__)
#define __KILN_UNARY(mode, T, name, function)                                                      \
    template <class = void> T name##_##mode(T a) { return __kiln::function<T, __kiln::mode>(a); }
#define __KILN_BINARY(mode, T, name, function)                                                     \
    template <class = void> T name##_##mode(T a, T b) {                                            \
        return __kiln::function<T, __kiln::mode>(a, b);                                            \
    }
#define __KILN_FUSED(mode, T, name)                                                                \
    template <class = void> T name##_##mode(T a, T b, T c) {                                       \
        return __kiln::fused<T, __kiln::mode>(a, b, c);                                            \
    }
#define __KILN_CONVERT(mode, From, To, name, function)                                             \
    template <class = void> To name##_##mode(From x) {                                             \
        return __kiln::function<From, To, __kiln::mode>(x);                                        \
    }
#define __KILN_NARROW(mode, name)                                                                  \
    template <class = void> float name##_##mode(double x) {                                        \
        return __kiln::narrow<__kiln::mode>(x);                                                    \
    }

#define __KILN_ARITHMETIC(T, letter)                                                               \
    __KILN_MODES(__KILN_BINARY, T, __##letter##add, add)                                           \
    __KILN_MODES(__KILN_BINARY, T, __##letter##sub, subtract)                                      \
    __KILN_MODES(__KILN_BINARY, T, __##letter##mul, multiply)                                      \
    __KILN_MODES(__KILN_BINARY, T, __##letter##div, divide)                                        \
    __KILN_MODES(__KILN_UNARY, T, __##letter##rcp, reciprocal)                                     \
    __KILN_MODES(__KILN_UNARY, T, __##letter##sqrt, root)
#define __KILN_INTEGER(I, name)                                                                    \
    __KILN_MODES(__KILN_CONVERT, float, I, __float2##name, to_integer)                             \
    __KILN_MODES(__KILN_CONVERT, double, I, __double2##name, to_integer)                           \
    __KILN_MODES(__KILN_CONVERT, I, float, __##name##2float, to_float)

__KILN_ARITHMETIC(float, f)
__KILN_ARITHMETIC(double, d)
__KILN_MODES(__KILN_FUSED, float, __fmaf)
__KILN_MODES(__KILN_FUSED, float, __fmaf_ieee)
__KILN_MODES(__KILN_FUSED, double, __fma)
__KILN_INTEGER(int, int)
__KILN_INTEGER(unsigned, uint)
__KILN_INTEGER(long long, ll)
__KILN_INTEGER(unsigned long long, ull)
__KILN_MODES(__KILN_CONVERT, long long, double, __ll2double, to_float)
__KILN_MODES(__KILN_CONVERT, unsigned long long, double, __ull2double, to_float)
__KILN_MODES(__KILN_NARROW, __double2float)

inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }

#undef __KILN_MODES
#undef __KILN_UNARY
#undef __KILN_BINARY
#undef __KILN_FUSED
#undef __KILN_CONVERT
#undef __KILN_NARROW
#undef __KILN_ARITHMETIC
#undef __KILN_INTEGER
#endif
