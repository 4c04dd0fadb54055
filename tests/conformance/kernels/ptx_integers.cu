// PTX's integer arithmetic and carries.
// grid 8
// block 128
// args u32[120] u32[1]
// AMD lacks inline PTX
#include "ptx.h"

#define SIZE(x, type)                                                                              \
    TRY2(x, "add" type, x(a), x(b)) TRY2(x, "sub" type, x(a), x(b))                                \
    TRY2(x, "mul.lo" type, x(a), x(b)) TRY2(x, "mul.hi" type, x(a), x(b))                          \
    TRY3(x, "mad.hi" type, x(a), x(b), x(c)) TRY3(x, "sad" type, x(a), x(b), x(c))                 \
    TRY2(x, "div" type, x(a), x(b | 2)) TRY2(x, "rem" type, x(a), x(b | 2))                        \
    TRY2(x, "min" type, x(a), x(b)) TRY2(x, "max" type, x(a), x(b))

// The carry passes from one function to another.
u32 add_low(u32 a, u32 b) {
    asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}
u32 add_high(u32 a, u32 b) {
    asm volatile("addc.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    int width = 16 << s.thread % 3;
    u64 a = s.any_integer(width), b = s.any_integer(width), c = s.any_integer(width);
    SIZE(h, ".s16") SIZE(h, ".u16") SIZE(r, ".s32") SIZE(r, ".u32") SIZE(l, ".s64") SIZE(l, ".u64")
    TRY2(r, "add.sat.s32", r(a), r(b)) TRY2(r, "sub.sat.s32", r(a), r(b))
    TRY2(r, "mul.wide.s16", h(a), h(b)) TRY2(r, "mul.wide.u16", h(a), h(b))
    TRY2(l, "mul.wide.s32", r(a), r(b)) TRY3(l, "mad.wide.u32", r(a), r(b), l(c))
    TRY3(r, "mad.lo.s32", r(a), r(b), r(c)) TRY3(r, "mad.hi.sat.s32", r(a), r(b), r(c))
    TRY2(r, "mul24.lo.s32", r(a), r(b)) TRY2(r, "mul24.hi.s32", r(a), r(b))
    TRY2(r, "mul24.hi.u32", r(a), r(b)) TRY3(r, "mad24.lo.u32", r(a), r(b), r(c))
    TRY3(r, "mad24.hi.sat.s32", r(a), r(b), r(c))
    TRY1(h, "abs.s16", h(a)) TRY1(r, "abs.s32", r(a)) TRY1(l, "neg.s64", l(a))
    TRY2(r, "max.relu.s32", r(a), r(b)) TRY2(r, "add.u16x2", r(a), r(b))
    TRY2(r, "min.relu.s16x2", r(a), r(b)) TRY2(r, "max.u16x2", r(a), r(b))
    TRY3(r, "dp4a.u32.s32", r(a), r(b), r(c)) TRY3(r, "dp4a.s32.s32", r(a), r(b), r(c))
    TRY3(r, "dp2a.lo.s32.u32", r(a), r(b), r(c)) TRY3(r, "dp2a.hi.u32.s32", r(a), r(b), r(c))

#define CHAIN(x, first, second) TRY(x, first "; " second ";", x(a), x(b), x(c))
    CHAIN(r, "add.cc.u32 %0, %1, %2", "addc.u32 %0, %0, %3")
    CHAIN(r, "sub.cc.u32 %0, %1, %2", "subc.cc.u32 %0, %3, %1; subc.u32 %0, %0, 0")
    CHAIN(r, "add.cc.s32 %0, %1, %2", "addc.cc.s32 %0, %3, %1; addc.s32 %0, %0, 0")
    CHAIN(r, "add.cc.u32 %0, %1, %2", "subc.u32 %0, 0, 0")
    CHAIN(r, "sub.cc.u32 %0, %1, %2", "addc.u32 %0, 0, 0")
    CHAIN(r, "mad.lo.cc.u32 %0, %1, %2, %3", "madc.hi.cc.u32 %0, %1, %2, %0; addc.u32 %0, %0, 0")
    CHAIN(r, "mad.hi.cc.s32 %0, %1, %2, %3", "madc.lo.s32 %0, %1, %2, %0")
    CHAIN(l, "sub.cc.u64 %0, %1, %2", "subc.u64 %0, %0, %3")
    CHAIN(l, "mad.lo.cc.u64 %0, %1, %2, %3", "madc.hi.u64 %0, %1, %2, 0")
    u32 low = add_low(a, b), high = add_high(a >> 32, b >> 32);
    s.put(low), s.put(high);
}
