// PTX's cvt.
// grid 16
// block 128
// args u32[74] u32[1]
// AMD lacks inline PTX
#include "ptx.h"

// Devices differ in which NaN they make.
#define NUMBER(x) (x == x ? x : 1)

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    float a = s.any_float(), b = NUMBER(a), c = s.any_float();
    double x = s.any_double();
    u64 n = s.any_integer(8 << s.thread % 4);
    u16 half = s.any_bits(10, 31), brain = s.any_bits(7, 255);
    TRY1(r, "cvt.s32.s8", r(n)) TRY1(r, "cvt.u32.s16", h(n)) TRY1(l, "cvt.s64.u32", r(n))
    TRY1(l, "cvt.u64.s32", r(n)) TRY1(h, "cvt.u16.u64", l(n)) TRY1(r, "cvt.s8.s32", r(n))
    TRY1(r, "cvt.sat.s8.s32", r(n)) TRY1(r, "cvt.sat.u8.s32", r(n)) TRY1(h, "cvt.sat.s16.u32", r(n))
    TRY1(r, "cvt.sat.u32.s64", l(n)) TRY1(l, "cvt.sat.s64.u64", l(n)) TRY1(l, "cvt.sat.u64.s32", r(n))
    TRY2(r, "cvt.pack.sat.s16.s32", r(n), r(n >> 9))
    TRY3(r, "cvt.pack.sat.u8.s32.b32", r(n), r(n >> 3), r(s.next()))

    TRY1(r, "cvt.rni.s32.f32", f(a)) TRY1(r, "cvt.rzi.u32.f32", f(a)) TRY1(r, "cvt.rmi.ftz.s32.f32", f(a))
    TRY1(r, "cvt.rpi.s32.f32", f(a)) TRY1(l, "cvt.rni.s64.f32", f(a)) TRY1(l, "cvt.rmi.u64.f64", d(x))
    TRY1(r, "cvt.rpi.s32.f64", d(x)) TRY1(r, "cvt.rzi.u32.f64", d(x)) TRY1(h, "cvt.rni.s16.f32", f(a))
    TRY1(h, "cvt.rzi.u16.f64", d(x)) TRY1(r, "cvt.rni.sat.s8.f32", f(a)) TRY1(r, "cvt.rni.u8.f32", f(a))
    TRY1(h, "cvt.rni.s16.f64", d(x)) TRY1(r, "cvt.rni.s32.f16", h(half)) TRY1(l, "cvt.rmi.s64.f16", h(half))

    TRY1(f, "cvt.rn.f32.s32", r(n)) TRY1(f, "cvt.rz.f32.u32", r(n)) TRY1(f, "cvt.rm.f32.s64", l(n))
    TRY1(f, "cvt.rp.f32.u64", l(n)) TRY1(d, "cvt.rn.f64.s32", r(n)) TRY1(d, "cvt.rz.f64.u64", l(n))
    TRY1(f, "cvt.rn.f32.s8", r(n)) TRY1(h, "cvt.rn.f16.s32", r(n)) TRY1(h, "cvt.rz.f16.u16", h(n))

    TRY1(f, "cvt.rni.f32.f32", f(a)) TRY1(f, "cvt.rmi.ftz.f32.f32", f(a)) TRY1(d, "cvt.rpi.f64.f64", d(x))
    TRY1(f, "cvt.sat.f32.f32", f(a)) TRY1(f, "cvt.rn.f32.f64", d(x)) TRY1(f, "cvt.rz.ftz.f32.f64", d(x))
    TRY1(d, "cvt.f64.f32", f(a)) TRY1(d, "cvt.ftz.f64.f32", f(a))
    TRY1(f, "cvt.f32.f16", h(half)) TRY1(f, "cvt.ftz.f32.f16", h(half)) TRY1(f, "cvt.f32.bf16", h(brain))
    TRY1(h, "cvt.rn.f16.f32", f(a)) TRY1(h, "cvt.rm.f16.f32", f(b)) TRY1(h, "cvt.rn.sat.f16.f32", f(a))
    TRY1(h, "cvt.rn.relu.f16.f32", f(b)) TRY1(h, "cvt.rn.satfinite.f16.f32", f(b))
    TRY1(h, "cvt.rn.f16.f64", d(NUMBER(x))) TRY1(h, "cvt.rn.bf16.f32", f(a)) TRY1(h, "cvt.rz.bf16.f32", f(b))
    TRY2(r, "cvt.rn.f16x2.f32", f(b), f(NUMBER(c))) TRY2(r, "cvt.rn.relu.bf16x2.f32", f(b), f(NUMBER(c)))
    TRY1(r, "cvt.rna.tf32.f32", f(b)) TRY1(r, "cvt.rn.tf32.f32", f(b)) TRY1(r, "cvt.rz.tf32.f32", f(b))
}
