/* The bounds are those of the CUDA C++ Programming Guide, "Mathematical Functions". The references
 * are built on the C library's long double functions. */
#include "math_functions.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

typedef long double wide;

/* These two are exact, and a long double result would be rounded twice. */
static wide sqrt_of(wide x) { return sqrt((double)x); }
static wide quotient_of(wide x, wide y) { return (double)x / (double)y; }

static wide rsqrt_of(wide x) { return 1 / sqrtl(x); }
static wide rcbrt_of(wide x) { return 1 / cbrtl(x); }
static wide rhypot_of(wide x, wide y) { return 1 / hypotl(x, y); }
static wide norm3d_of(wide x, wide y) { return hypotl(hypotl(x, y), x); }
static wide rnorm4d_of(wide x, wide y) { return 1 / hypotl(hypotl(x, y), hypotl(x, y)); }
static wide cube_of(wide x) { return x * x * x; }
static wide square_of(wide x) { return x * x; }

/* The least arguments are left out: there CUDA gives NaN for jn, and +infinity for yn of -0. */
static wide j3_of(wide x) { return jnl(3, fabsl(x) < 0x1p-20L ? 1 : x); }
static wide y2_of(wide x) { return ynl(2, fabsl(x) < 0x1p-20L ? 1 : x); }

static wide sinpi_of(wide x) {
    wide r = remainderl(x, 2);
    r = fabsl(r) > 0.5L ? copysignl(1, r) - r : r;
    return r == 0 ? copysignl(0, x) : sinl(M_PIl * r);
}

static wide cospi_of(wide x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

static wide normcdf_of(wide x) { return erfcl(-x * M_SQRT1_2l) / 2; }

static wide erfcx_of(wide x) {
    if (x < -100) return INFINITY;
    if (!(x > 50)) return expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
    wide fraction = x; /* Laplace's continued fraction */
    for (int k = 20; k > 0; k--) fraction = x + k / (2 * fraction);
    return M_2_SQRTPIl / (2 * fraction);
}

/* The x >= 0 at which a monotonic function takes a value, by halving the range of exponents. */
static wide invert(wide (*function)(wide), wide value, bool is_rising) {
    wide low = 0x1p-1100L, high = 32;
    for (int k = 0; k < 76; k++) {
        wide middle = high > 2 * low ? sqrtl(low * high) : (low + high) / 2;
        *((function(middle) < value) == is_rising ? &low : &high) = middle;
    }
    return low;
}

static wide erfcinv_of(wide y) {
    if (!(y >= 0 && y <= 2)) return NAN;
    if (y == 1) return 0;
    wide tail = y < 1 ? y : 2 - y;
    if (tail == 0) return copysignl(INFINITY, 1 - y);
    return copysignl(tail < 0.5L ? invert(erfcl, tail, false) : invert(erfl, 1 - tail, true),
                     1 - y);
}

static wide erfinv_of(wide y) {
    if (y == 0) return y;
    return copysignl(fabsl(y) < 0.5L ? invert(erfl, fabsl(y), true) : erfcinv_of(1 - fabsl(y)), y);
}

static wide normcdfinv_of(wide p) { return 0 - M_SQRT2l * erfcinv_of(2 * p); }

static wide bessel_i(int order, wide x) {
    wide term = order ? x / 2 : 1, sum = term;
    if (fabsl(x) > 800) return term * INFINITY;
    for (int k = 1; k < 20 + fabsl(x) * 1.5L; k++) {
        term = term * x * x / (4 * k * (k + order));
        sum += term;
    }
    return isnan(x) ? x : sum;
}
static wide i0_of(wide x) { return bessel_i(0, x); }
static wide i1_of(wide x) { return bessel_i(1, x); }

static double bessel_slack(double x, wide exact, int is_double) {
    (void)exact;
    if (fabs(x) < 8) return x > 0.8 || x < -2 ? 3e-18 : 0; /* the reference's own, near a zero */
    return is_double ? 5e-12 : 2.2e-6;
}

/* For higher orders CUDA bounds only the absolute error. */
static double higher_bessel_slack(double x, wide exact, int is_double) {
    (void)x;
    return bessel_slack(INFINITY, exact, is_double);
}

/* CUDA gives no bound among the zeros on the negative axis. */
static double lgamma_slack(double x, wide exact, int is_double) {
    (void)exact;
    if (x < -23.0001 || x > -2.2637) return 0;
    return is_double ? 1e-13 : 1e-4;
}

static double fast_exp_slack(double x, wide exact, int is_double) {
    (void)is_double;
    return fmax((double)exact * FLT_EPSILON, FLT_TRUE_MIN) * (2.5 + 2.97 * fmin(fabs(x), 200));
}

static double fast_log_slack(double x, wide exact, int is_double) {
    (void)exact, (void)is_double;
    return x >= 0.5 && x <= 2 ? exp2(-21.41) : 0;
}

static double fast_sine_slack(double x, wide exact, int is_double) {
    (void)exact, (void)is_double;
    return exp2(-21.19) * (fabs(x) <= M_PI ? 1 : fabs(x));
}

static double fast_tanh_slack(double x, wide exact, int is_double) {
    (void)x, (void)is_double;
    return fabs((double)exact) * 0x1p-11;
}

static double fast_pow_slack(double x, wide exact, int is_double) {
    (void)x, (void)is_double;
    return fmax((double)exact * 1e-4, FLT_TRUE_MIN);
}

static wide fast_pow_of(wide x) { return powl(fabsl(x), 2.5L); }

#define UNARY(name, reference, for_float, for_double)                                              \
    {#name, NULL, reference, NULL, {for_float, for_double}, NULL}
#define LIBM(name, for_float, for_double) UNARY(name, name##l, for_float, for_double)
#define BINARY(name, reference, for_float, for_double)                                             \
    {#name, "F(" #name ")(x, y)", NULL, reference, {for_float, for_double}, NULL}
#define FAST(name, ulps, slack) {"__" #name, NULL, name##l, NULL, {ulps, NO_SUCH_FORM}, slack}

const math_function math_functions[] = {
    UNARY(sqrt, sqrt_of, 0, 0),
    UNARY(rsqrt, rsqrt_of, 2, 1),
    LIBM(cbrt, 1, 1),
    UNARY(rcbrt, rcbrt_of, 1, 1),
    LIBM(exp, 2, 1),
    LIBM(exp2, 2, 1),
    LIBM(exp10, 2, 1),
    LIBM(expm1, 1, 1),
    LIBM(log, 1, 1),
    LIBM(log2, 1, 1),
    LIBM(log10, 2, 1),
    LIBM(log1p, 1, 1),
    LIBM(sin, 2, 2),
    LIBM(cos, 2, 2),
    LIBM(tan, 4, 2),
    UNARY(sinpi, sinpi_of, 1, 2),
    UNARY(cospi, cospi_of, 1, 2),
    {"sincos_sine", "(F(sincos)(x, &x, &y), x)", sinl, NULL, {2, 2}, NULL},
    {"sincos_cosine", "(F(sincos)(x, &x, &y), y)", cosl, NULL, {2, 2}, NULL},
    {"sincospi", "(F(sincospi)(x, &x, &y), y)", cospi_of, NULL, {1, 2}, NULL},
    LIBM(asin, 2, 2),
    LIBM(acos, 2, 2),
    LIBM(atan, 2, 2),
    BINARY(atan2, atan2l, 3, 2),
    LIBM(sinh, 3, 2),
    LIBM(cosh, 2, 1),
    LIBM(tanh, 2, 1),
    LIBM(asinh, 3, 3),
    LIBM(acosh, 4, 3),
    LIBM(atanh, 3, 2),
    BINARY(pow, powl, 4, 2),
    {"pow_2", "F(pow)(x, T(2))", square_of, NULL, {4, 2}, NULL},
    {"pow_int", "pow(x, 3)", cube_of, NULL, {4, 2}, NULL},
    BINARY(fmod, fmodl, 0, 0),
    BINARY(hypot, hypotl, 3, 2),
    BINARY(rhypot, rhypot_of, 2, 1),
    {"norm3d", "F(norm3d)(x, y, x)", NULL, norm3d_of, {3, 2}, NULL},
    {"rnorm4d", "F(rnorm4d)(x, y, x, y)", NULL, rnorm4d_of, {2, 1}, NULL},
    {"divide", "x / y", NULL, quotient_of, {0, 0}, NULL},
    LIBM(erf, 2, 2),
    LIBM(erfc, 4, 5),
    UNARY(erfinv, erfinv_of, 2, 5),
    UNARY(erfcinv, erfcinv_of, 4, 6),
    UNARY(erfcx, erfcx_of, 4, 4),
    UNARY(normcdf, normcdf_of, 5, 5),
    UNARY(normcdfinv, normcdfinv_of, 5, 8),
    {"lgamma", NULL, lgammal, NULL, {6, 4}, lgamma_slack},
    LIBM(tgamma, 5, 10),
    {"j0", NULL, j0l, NULL, {9, 7}, bessel_slack},
    {"j1", NULL, j1l, NULL, {9, 7}, bessel_slack},
    {"y0", NULL, y0l, NULL, {9, 7}, bessel_slack},
    {"y1", NULL, y1l, NULL, {9, 7}, bessel_slack},
    {"jn", "F(jn)(3, fabs(x) < 0x1p-20 ? 1 : x)", j3_of, NULL, {9, 9}, higher_bessel_slack},
    {"yn", "F(yn)(2, fabs(x) < 0x1p-20 ? 1 : x)", y2_of, NULL, {7, 9}, higher_bessel_slack},
    UNARY(cyl_bessel_i0, i0_of, 6, 6),
    UNARY(cyl_bessel_i1, i1_of, 6, 6),
    FAST(exp, 2, fast_exp_slack),
    FAST(exp10, 2, fast_exp_slack),
    FAST(log, 3, fast_log_slack),
    FAST(log2, 2, fast_log_slack),
    FAST(log10, 3, fast_log_slack),
    FAST(sin, 0, fast_sine_slack),
    FAST(cos, 0, fast_sine_slack),
    FAST(tanh, 0, fast_tanh_slack),
    {"__pow", "__powf(fabsf(x), 2.5f)", fast_pow_of, NULL, {4, NO_SUCH_FORM}, fast_pow_slack},
};

const size_t math_function_count = sizeof math_functions / sizeof *math_functions;
