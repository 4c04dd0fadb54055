// PTX's instructions on bits and bytes.
// grid 8
// block 128
// args u32[80] u32[1]
// AMD lacks inline PTX
#include "ptx.h"

#define VIDEO(name) TRY3(r, name, r(a), r(b), r(c))

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    int width = 32 << s.thread % 2;
    u64 a = s.any_integer(width), b = s.any_integer(width), c = s.any_integer(width);
    u32 n = s.next() % 70, m = s.next() % 70, any = s.next();
    u32 far = s.thread % 8 ? n : n + 256, long_way = s.thread % 7 ? m : m + 512;
    TRY2(h, "and.b16", h(a), h(b)) TRY2(r, "or.b32", r(a), r(b)) TRY2(l, "xor.b64", l(a), l(b))
    TRY1(h, "not.b16", h(a)) TRY1(r, "cnot.b32", r(a & 3))
    TRY(r, "lop3.b32 %0, %1, %2, %3, 0xca;", r(a), r(b), r(c))
    TRY(r, "lop3.b32 %0, %1, %2, %3, %4;", r(a), r(b), r(c), "n"((0xf0 & 0xcc) ^ 0xaa))
    TRY(r, "lop3.b32 %0, %1, %2, %3, (0xf0 | ~0xcc & 255) & 0xaa;", r(a), r(b), r(c))
    TRY2(h, "shl.b16", h(a), r(far)) TRY2(r, "shl.b32", r(a), r(far)) TRY2(l, "shl.b64", l(a), r(far))
    TRY2(h, "shr.s16", h(a), r(far)) TRY2(h, "shr.u16", h(a), r(far)) TRY2(r, "shr.s32", r(a), r(far))
    TRY2(r, "shr.b32", r(a), r(far)) TRY2(l, "shr.s64", l(a), r(far)) TRY2(l, "shr.u64", l(a), r(far))
    TRY3(r, "shf.l.wrap.b32", r(a), r(b), r(far)) TRY3(r, "shf.r.wrap.b32", r(a), r(b), r(far))
    TRY3(r, "shf.l.clamp.b32", r(a), r(b), r(far)) TRY3(r, "shf.r.clamp.b32", r(a), r(b), r(far))
    TRY1(r, "popc.b32", r(a)) TRY1(r, "popc.b64", l(a)) TRY1(r, "clz.b32", r(a))
    TRY1(r, "clz.b64", l(a)) TRY1(r, "brev.b32", r(a)) TRY1(l, "brev.b64", l(a))
    TRY1(r, "bfind.u32", r(a)) TRY1(r, "bfind.s32", r(a)) TRY1(r, "bfind.shiftamt.s32", r(a))
    TRY1(r, "bfind.s64", l(a)) TRY1(r, "bfind.shiftamt.u64", l(a))
    TRY3(r, "fns.b32", r(a), r(n % 32), r(m % 9 - 4))
    TRY3(r, "bfe.u32", r(a), r(far), r(long_way)) TRY3(r, "bfe.s32", r(a), r(far), r(long_way))
    TRY3(l, "bfe.u64", l(a), r(far), r(long_way)) TRY3(l, "bfe.s64", l(a), r(far), r(long_way))
    TRY(r, "bfi.b32 %0, %1, %2, %3, %4;", r(a), r(b), r(far), r(long_way))
    TRY(l, "bfi.b64 %0, %1, %2, %3, %4;", l(a), l(b), r(far), r(long_way))
    TRY2(r, "szext.clamp.s32", r(a), r(far)) TRY2(r, "szext.wrap.s32", r(a), r(far))
    TRY2(r, "szext.clamp.u32", r(a), r(far)) TRY2(r, "bmsk.clamp.b32", r(far), r(long_way))
    TRY2(r, "bmsk.wrap.b32", r(far), r(long_way))
#define PERMUTE(mode) TRY3(r, "prmt.b32" mode, r(s.next()), r(a), r(any))
    PERMUTE("") PERMUTE(".f4e") PERMUTE(".b4e") PERMUTE(".rc8") PERMUTE(".ecl") PERMUTE(".ecr")
    PERMUTE(".rc16")
    TRY(l, "mov.b64 %0, {%1, %2};", r(a), r(b))
    TRY(l, "{ .reg .b16 x<4>; mov.b64 {x0, x1, x2, _}, %1; mov.b64 %0, {x2, x0, x1, x1}; }", l(a))

    VIDEO("vadd4.u32.u32.u32.sat") VIDEO("vsub4.s32.u32.s32.sat") VIDEO("vabsdiff4.u32.u32.u32.add")
    VIDEO("vavrg4.s32.s32.s32") VIDEO("vmin4.s32.s32.u32.add") VIDEO("vmax2.s32.s32.s32")
    VIDEO("vadd2.s32.s32.s32.sat") VIDEO("vsub2.u32.u32.u32.add") VIDEO("vadd.s32.u32.s32.sat.add")
    VIDEO("vabsdiff.u32.u32.u32.add") VIDEO("vmin.s32.s32.s32.min") VIDEO("vmax.u32.u32.u32.max")
    TRY2(r, "vsub.s32.s32.u32.sat", r(a), r(b)) TRY2(r, "vabsdiff.s32.s32.s32", r(a), r(b))
    TRY3(r, "vshl.u32.u32.u32.clamp.add", r(a), r(n), r(c))
    TRY3(r, "vshr.u32.u32.u32.clamp.add", r(a), r(n), r(c))
    TRY2(r, "vshr.s32.s32.u32.wrap", r(a), r(n))
}
