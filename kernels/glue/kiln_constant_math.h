/* Math functions that a constant's initialiser can call, as in `const double pi = 4 * atan(1.0)`.
 * A device runs no code before a kernel, so its compiler must work such a value out. jit/translate
 * asks for this header when a compile has failed for want of it.
 *
 * The sums are done in pairs of doubles, so results are rounded correctly in all but the closest
 * cases. At run time the calls still go to the device's own functions. */
#pragma once

namespace __kiln {
namespace __constant {

struct __pair {
    double __high, __low;
    constexpr __pair(double __h, double __l = 0) : __high(__h), __low(__l) {}
};

constexpr __pair __sum(double __a, double __b) {
    double __s = __a + __b, __part = __s - __a;
    return {__s, (__a - (__s - __part)) + (__b - __part)};
}
constexpr __pair __halves(double __a) {
    double __big = 134217729 * __a, __high = __big - (__big - __a);
    return {__high, __a - __high};
}
constexpr __pair __product(double __a, double __b) {
    __pair __x = __halves(__a), __y = __halves(__b);
    double __p = __a * __b;
    return {__p, __x.__high * __y.__high - __p + __x.__high * __y.__low + __x.__low * __y.__high +
                     __x.__low * __y.__low};
}

constexpr __pair operator-(__pair __a) { return {-__a.__high, -__a.__low}; }
constexpr __pair operator+(__pair __a, __pair __b) {
    __pair __s = __sum(__a.__high, __b.__high);
    return __sum(__s.__high, __s.__low + __a.__low + __b.__low);
}
constexpr __pair operator-(__pair __a, __pair __b) { return __a + -__b; }
constexpr __pair operator*(__pair __a, __pair __b) {
    __pair __p = __product(__a.__high, __b.__high);
    return __sum(__p.__high, __p.__low + __a.__high * __b.__low + __a.__low * __b.__high);
}
constexpr __pair operator/(__pair __a, __pair __b) {
    double __q = __a.__high / __b.__high;
    return __sum(__q, (__a - __b * __q).__high / __b.__high);
}

/* Not constexpr, so the compiler refuses an argument that leads here. */
inline double __out_of_range() { return 0; }

constexpr __pair __ln2() { return {0.6931471805599453, 2.3190468138462996e-17}; }
constexpr __pair __half_pi() { return {1.5707963267948966, 6.123233995736766e-17}; }
constexpr bool __is_negative(double __x) { return __builtin_bit_cast(long, __x) < 0; }
constexpr double __fabs(double __x) { return __is_negative(__x) ? -__x : __x; }
constexpr __pair __signed_as(double __sign, __pair __x) {
    return __is_negative(__sign) ? -__x : __x;
}
constexpr double __floor(double __x) {
    if (__x == 0 || !(__fabs(__x) < 4503599627370496.0)) return __x;
    return (double)((long)__x - ((long)__x > __x));
}

/* The sum of x^n / n!, from n = first in steps of two. `sign` is -1 for terms that alternate. */
constexpr __pair __taylor(__pair __x, int __first, double __sign) {
    __pair __total = 1, __square = __x * __x * __sign;
    for (int __n = __first + 28; __n > __first; __n -= 2)
        __total = 1 + __total * __square / (__n * (__n - 1));
    return __first ? __total * __x : __total;
}

/* atanh, or with a `sign` of -1 atan, of at most 0.2. */
constexpr __pair __inverse_series(__pair __x, double __sign) {
    __pair __total = 0, __square = __x * __x * __sign;
    for (int __n = 47; __n > 0; __n -= 2) __total = __pair(1) / __n + __total * __square;
    return __total * __x;
}

constexpr __pair __exp(__pair __x) {
    if (!(__fabs(__x.__high) < 750)) return __x.__high < 0 ? 0 : __out_of_range();
    int __twos = (int)(__x.__high / __ln2().__high);
    __pair __rest = __x - __ln2() * __twos, __y = __taylor(__rest, 0, 1) + __taylor(__rest, 1, 1);
    for (; __twos > 0; __twos--) __y = {__y.__high * 2, __y.__low * 2};
    double __scale = 1;
    for (; __twos < 0; __twos++) __scale /= 2;
    return {__y.__high * __scale, __y.__low * __scale};
}

constexpr __pair __log(__pair __x) {
    if (!(__x.__high > 0 && __x.__high <= __DBL_MAX__)) return __out_of_range();
    int __twos = 0;
    for (; __x.__high > 1.5; __twos++) __x = {__x.__high / 2, __x.__low / 2};
    for (; __x.__high < 0.75; __twos--) __x = {__x.__high * 2, __x.__low * 2};
    return __ln2() * __twos + 2 * __inverse_series((__x - 1) / (__x + 1), 1);
}

constexpr __pair __root(__pair __x, int __n) {
    return __x.__high == 0 ? __x : __exp(__log(__x) / __n);
}

constexpr __pair __pow(double __x, double __y) {
    if (__y == 0) return 1;
    if ((__x < 0 && __floor(__y) != __y) || (__x == 0 && __y < 0)) return __out_of_range();
    __pair __size = __x == 0 ? 0 : __exp(__log(__fabs(__x)) * __y);
    return __y - 2 * __floor(__y / 2) == 1 ? __signed_as(__x, __size) : __size;
}

/* The sine of x and some quarter turns. Pi needs a third part here, as for sin(M_PI). */
constexpr __pair __sin(double __x, int __quarters) {
    if (!(__fabs(__x) < 1e9)) return __out_of_range();
    if (__x == 0 && !__quarters) return __x;
    double __n = __floor(__x / __half_pi().__high + 0.5);
    __pair __rest = __x - __product(__n, __half_pi().__high) - __product(__n, __half_pi().__low) -
                    __n * -1.4973849048591698e-33;
    __quarters += (int)__n;
    __pair __y = __taylor(__rest, !(__quarters & 1), -1);
    return __quarters & 2 ? -__y : __y;
}

constexpr __pair __atan2(__pair __y, __pair __x) {
    if (__is_negative(__y.__high)) return -__atan2(-__y, __x);
    if (__is_negative(__x.__high)) return 2 * __half_pi() - __atan2(__y, -__x);
    if (__y.__high == 0) return 0;
    if (__y.__high > __x.__high) return __half_pi() - __atan2(__x, __y);
    __pair __t = __y / __x;
    for (int __k = 0; __k < 2; __k++) __t = __t / (1 + __root(1 + __t * __t, 2));
    return 4 * __inverse_series(__t, -1);
}

constexpr __pair __other_side(double __x) { return __root(__sum(1, __x) * __sum(1, -__x), 2); }
constexpr __pair __cosh(double __x) { return (__exp(__x) + __exp(-__x)) / 2; }
constexpr __pair __sinh(double __x) {
    return __fabs(__x) < 0.5 ? __taylor(__x, 1, 1) : (__exp(__x) - __exp(-__x)) / 2;
}

} // namespace __constant
} // namespace __kiln

/* Each function gets the overloads that the device's own has, under a new name. */
#define __KILN_FOLD(name, Result, parameters, arguments, value)                                    \
    constexpr Result __kiln_host_##name parameters {                                               \
        using namespace __kiln::__constant;                                                        \
        if (__builtin_is_constant_evaluated()) return (Result)__pair(value).__high;                \
        return name arguments;                                                                     \
    }
#define __KILN_FOLD1(name, value)                                                                  \
    __KILN_FOLD(name, double, (double __x), (__x), value)                                          \
    __KILN_FOLD(name, float, (float __x), (__x), value)                                            \
    __KILN_FOLD(name##f, float, (float __x), (__x), value)                                         \
    template <class _Xp> __KILN_FOLD(name, __kiln::__wide<_Xp>, (_Xp __x), (__x), value)
#define __KILN_FOLD2(name, value)                                                                  \
    __KILN_FOLD(name, double, (double __x, double __y), (__x, __y), value)                         \
    __KILN_FOLD(name, float, (float __x, float __y), (__x, __y), value)                            \
    __KILN_FOLD(name##f, float, (float __x, float __y), (__x, __y), value)                         \
    template <class _Xp, class _Yp, class = __kiln::__wide<_Yp>>                                   \
    __KILN_FOLD(name, __kiln::__wide<_Xp>, (_Xp __x, _Yp __y), ((double)__x, (double)__y), value)

/* clang-format off */
__KILN_FOLD1(sqrt, __root(__x, 2))
__KILN_FOLD1(cbrt, __signed_as(__x, __root(__fabs(__x), 3)))
__KILN_FOLD1(exp, __exp(__x))
__KILN_FOLD1(log, __log(__x))
__KILN_FOLD1(log2, __log(__x) / __ln2())
__KILN_FOLD1(log10, __log(__x) / __log(10))
__KILN_FOLD1(sin, __sin(__x, 0))
__KILN_FOLD1(cos, __sin(__x, 1))
__KILN_FOLD1(tan, __sin(__x, 0) / __sin(__x, 1))
__KILN_FOLD1(asin, __atan2(__x, __other_side(__x)))
__KILN_FOLD1(acos, __atan2(__other_side(__x), __x))
__KILN_FOLD1(atan, __atan2(__x, 1))
__KILN_FOLD1(sinh, __sinh(__x))
__KILN_FOLD1(cosh, __cosh(__x))
__KILN_FOLD1(tanh, __sinh(__x) / __cosh(__x))
__KILN_FOLD1(fabs, __fabs(__x))
__KILN_FOLD1(floor, __floor(__x))
__KILN_FOLD1(ceil, -__floor(-(double)__x))
__KILN_FOLD2(pow, __pow(__x, __y))
__KILN_FOLD2(atan2, __atan2(__x, __y))
/* clang-format on */

#define sqrt __kiln_host_sqrt
#define sqrtf __kiln_host_sqrtf
#define cbrt __kiln_host_cbrt
#define cbrtf __kiln_host_cbrtf
#define exp __kiln_host_exp
#define expf __kiln_host_expf
#define log __kiln_host_log
#define logf __kiln_host_logf
#define log2 __kiln_host_log2
#define log2f __kiln_host_log2f
#define log10 __kiln_host_log10
#define log10f __kiln_host_log10f
#define sin __kiln_host_sin
#define sinf __kiln_host_sinf
#define cos __kiln_host_cos
#define cosf __kiln_host_cosf
#define tan __kiln_host_tan
#define tanf __kiln_host_tanf
#define asin __kiln_host_asin
#define asinf __kiln_host_asinf
#define acos __kiln_host_acos
#define acosf __kiln_host_acosf
#define atan __kiln_host_atan
#define atanf __kiln_host_atanf
#define sinh __kiln_host_sinh
#define sinhf __kiln_host_sinhf
#define cosh __kiln_host_cosh
#define coshf __kiln_host_coshf
#define tanh __kiln_host_tanh
#define tanhf __kiln_host_tanhf
#define fabs __kiln_host_fabs
#define fabsf __kiln_host_fabsf
#define floor __kiln_host_floor
#define floorf __kiln_host_floorf
#define ceil __kiln_host_ceil
#define ceilf __kiln_host_ceilf
#define pow __kiln_host_pow
#define powf __kiln_host_powf
#define atan2 __kiln_host_atan2
#define atan2f __kiln_host_atan2f
