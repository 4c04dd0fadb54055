// PTX's floating-point arithmetic and comparisons.
// grid 16
// block 128
// args u32[80] u32[1]
// AMD lacks inline PTX
#include "ptx.h"

#define COMPARE(test) TEST("setp." test ".f32 p|q, %1, %2;", f(a), f(b))
#define CLASS(name) TEST("testp." name ".f32 p, %1;", f(a))

// Records whether an approximation is close to the exact function.
#define NEAR(name, x, exact)                                                                       \
    {                                                                                              \
        float got;                                                                                 \
        asm(name " %0, %1;" : "=f"(got) : "f"(x));                                                 \
        s.put(fabs(got - exact) < 1e-3 * (1 + fabs(exact)));                                  \
    }

// Devices differ in which NaN they make.
#define SHORT(nan, text, ...)                                                                      \
    {                                                                                              \
        u32 got;                                                                                   \
        asm(text : "=r"(got) : __VA_ARGS__);                                                       \
        s.put(((got & 0x7fff) > nan ? 1 : got & 0xffff) | ((got >> 16 & 0x7fff) > nan ? 1 : got >> 16) << 16); \
    }
#define HALVES(name) SHORT(0x7c00, name " %0, %1, %2;", r(i), r(j))
#define BRAINS(name) SHORT(0x7f80, name " %0, %1, %2;", r(k), r(n))

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    float a = s.any_float(), b = s.thread % 8 ? s.any_float() : s.thread % 16 ? a : -a, c = s.any_float();
    double x = s.any_double(), y = s.any_double(), z = s.any_double();
    TRY2(f, "add.rn.f32", f(a), f(b)) TRY2(f, "add.rz.ftz.f32", f(a), f(b))
    TRY2(f, "sub.rm.sat.f32", f(a), f(b)) TRY2(f, "mul.rp.f32", f(a), f(b))
    TRY2(f, "mul.rn.ftz.f32", f(a), f(b)) TRY3(f, "fma.rn.f32", f(a), f(b), f(c))
    TRY3(f, "fma.rz.ftz.sat.f32", f(a), f(b), f(c)) TRY3(f, "mad.rm.f32", f(a), f(b), f(c))
    TRY2(f, "div.rn.f32", f(a), f(b)) TRY2(f, "div.rz.ftz.f32", f(a), f(b))
    TRY1(f, "rcp.rn.f32", f(a)) TRY1(f, "sqrt.rp.ftz.f32", f(a))
    TRY1(f, "abs.ftz.f32", f(a)) TRY1(f, "neg.f32", f(a)) TRY2(f, "copysign.f32", f(a), f(b))
    TRY2(f, "min.f32", f(a), f(b)) TRY2(f, "max.ftz.f32", f(a), f(b)) TRY2(f, "max.NaN.f32", f(a), f(b))
    TRY2(d, "add.rp.f64", d(x), d(y)) TRY2(d, "mul.rz.f64", d(x), d(y)) TRY2(d, "div.rn.f64", d(x), d(y))
    TRY3(d, "fma.rn.f64", d(x), d(y), d(z)) TRY1(d, "sqrt.rn.f64", d(x)) TRY2(d, "min.f64", d(x), d(y))
    TRY(f, "fma.rn.f32 %0, %1, 0f3FC00000, -2.5;", f(a))
    TRY(d, "fma.rn.f64 %0, %1, 0d4008000000000000, 1e-3;", d(x))

    COMPARE("eq") COMPARE("ne") COMPARE("lt") COMPARE("le.ftz") COMPARE("gt") COMPARE("ge")
    COMPARE("equ") COMPARE("neu") COMPARE("ltu") COMPARE("leu") COMPARE("gtu") COMPARE("geu")
    COMPARE("num") COMPARE("nan")
    CLASS("finite") CLASS("infinite") CLASS("number") CLASS("notanumber") CLASS("normal") CLASS("subnormal")
    u32 i = s.any_bits(10, 31), j = s.any_bits(10, 31), k = s.any_bits(7, 255), n = s.any_bits(7, 255);
    i |= s.any_bits(10, 31) << 16, j |= s.any_bits(10, 31) << 16;
    k |= s.any_bits(7, 255) << 16, n |= s.any_bits(7, 255) << 16;
    TEST("setp.lt.s32 q, %1, %2; setp.hs.xor.u32 p|q, %1, %2, !q;", r(i), r(j))
    TEST("setp.lo.u32 q, %1, %2; setp.gt.and.f64 p|q, %3, %4, q; or.pred q, q, p; not.pred p, p;", r(i), r(j), d(x), d(y))
    TRY2(r, "set.lt.u32.f32", f(a), f(b)) TRY2(f, "set.ge.f32.s32", r(i), r(j))
    TRY3(r, "slct.u32.f32", r(i), r(j), f(a)) TRY3(f, "slct.f32.s32", f(a), f(b), r(i))

    HALVES("add.rn.f16x2") HALVES("sub.rn.ftz.f16x2") HALVES("mul.rn.sat.f16x2") HALVES("min.f16x2")
    HALVES("max.NaN.f16x2") HALVES("set.lt.f16x2.f16x2")
    BRAINS("add.rn.bf16x2") BRAINS("mul.rn.bf16x2") BRAINS("max.bf16x2")
    SHORT(0x7c00, "fma.rn.f16x2 %0, %1, %2, %3;", r(i), r(j), r(i >> 16 | j << 16))
    SHORT(0x7c00, "fma.rn.relu.f16x2 %0, %1, %2, %1;", r(i), r(j))
    SHORT(0x7f80, "fma.rn.bf16x2 %0, %1, %2, %3;", r(k), r(n), r(k >> 16 | n << 16))
    SHORT(0x7c00, "{ .reg .f16 x, y; mov.b32 {x, y}, %1; neg.f16 x, x; mul.rn.f16 y, x, y; mov.b32 %0, {y, x}; }", r(i))

    float t = 0.01f + s.next() % 1000 * 0.003f;
    NEAR("ex2.approx.ftz.f32", t, exp2(+t)) NEAR("lg2.approx.f32", t, log2(+t))
    NEAR("sin.approx.f32", t, sin(+t)) NEAR("cos.approx.ftz.f32", t, cos(+t))
    NEAR("tanh.approx.f32", t, tanh(+t)) NEAR("rcp.approx.f32.ftz", t, 1.0 / t)
    NEAR("rsqrt.approx.f32", t, 1 / sqrt(+t)) NEAR("sqrt.approx.f32", t, sqrt(+t))
}
