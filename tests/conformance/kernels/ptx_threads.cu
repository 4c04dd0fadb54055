// PTX's special registers, warp instructions, barriers, labels and branches.
// grid 2 2
// block 24 4
// shared 48
// args u32[42] u32[1]
// AMD lacks inline PTX
#include "ptx.h"

#define SPECIAL(name) TRY(r, "mov.u32 %0, " name ";", )
#define SHUFFLE(mode, where, limits)                                                               \
    TRY(r, "{ .reg .pred p; shfl.sync." mode ".b32 %0|p, %1, %2, %3, -1; @!p not.b32 %0, %0; }",   \
        r(a), r(where), r(limits))
#define VOTE(mode) TEST("setp.ne.u32 q, %1, 0; vote.sync." mode ".pred p, !q, 0xffffffff;", r(rare))

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    u32 rank = threadIdx.y * 24 + threadIdx.x;
    Sweep s{out, (blockIdx.y * 2 + blockIdx.x) * 96 + rank};
    u32 a = s.next(), rare = s.next() % 40 == 0;
    SPECIAL("%%tid.x") SPECIAL("%tid.y") SPECIAL("%%ntid.x") SPECIAL("%%ctaid.y") SPECIAL("%%nctaid.x")
    SPECIAL("%" "laneid") SPECIAL("%%lanemask_eq") SPECIAL("%lanemask_lt") SPECIAL("%%lanemask_le")
    SPECIAL("%%lanemask_gt") SPECIAL("%%lanemask_ge") SPECIAL("WARP_SZ") SPECIAL("%%dynamic_smem_size")
    TEST("mov.u32 %0, %%smid; { .reg .u32 n; mov.u32 n, %%nsmid; setp.lt.u32 p, %0, n; }", )
    TEST("{ .reg .u64 t<2>; mov.u64 t0, %%clock64; mov.u64 t1, %%clock64; setp.le.u64 p, t0, t1; }", )

    SHUFFLE("up", 3, 0) SHUFFLE("up", a % 32, 0x1802) SHUFFLE("down", 1, 31) SHUFFLE("down", a, 0x1013)
    SHUFFLE("bfly", 16, 0x101f) SHUFFLE("bfly", a, 20) SHUFFLE("idx", a, 31) SHUFFLE("idx", a >> 5, 0x1805)
    VOTE("all") VOTE("any") VOTE("uni")
    TRY(r, "{ .reg .pred p; setp.lt.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }", r(a))
    TRY(r, "match.any.sync.b32 %0, %1, -1;", r(a % 5))
    TRY(r, "{ .reg .pred p; match.all.sync.b64 %0|p, %1, -1; @p add.u32 %0, %0, 7; }", l(rare))
    TRY(r, "redux.sync.add.s32 %0, %1, -1;", r(a)) TRY(r, "redux.sync.min.s32 %0, %1, -1;", r(a))
    TRY(r, "redux.sync.max.u32 %0, %1, -1;", r(a)) TRY(r, "redux.sync.xor.b32 %0, %1, -1;", r(a))
    TRY(r, "bar.warp.sync -1; activemask.b32 %0;", )
    TEST("elect.sync _|p, -1;", )

    __shared__ u32 values[96];
    values[rank] = a;
    asm volatile("bar.sync 0;" ::: "memory");
    s.put(values[95 - rank]);
    TRY(r, "{ .reg .pred p; setp.lt.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }", r(a))
    TEST("setp.ne.u32 q, %1, 0; barrier.red.or.aligned.pred p, 0, q;", r(rare))
    TEST("setp.ne.u32 q, %1, 0; bar.red.and.pred p, 0, !q;", r(rare))

    // Counts the steps of Collatz's sequence.
    TRY(r, "{\n .reg .pred %%p; .reg .u32 n, odd; // the number\n"
           " mov.u32 %0, 0; mov.u32 n, %1;\n"
           "again%=: setp.le.u32 %%p, n, 1; @%%p bra DONE; /* else go on */"
           " add.u32 %0, %0, 1; and.b32 odd, n, 1; setp.eq.u32 %%p, odd, 1;"
           " @%%p mad.lo.u32 n, n, 3, 1; @!%%p shr.u32 n, n, 1; bra again%=;\n"
           "DONE:\n}", r(a % 1000))

    // These statements share their registers.
    asm volatile("{ .reg .pred negative; .reg .b32 kept;");
    asm volatile("setp.lt.s32 negative, %0, 0; mov.b32 kept, %0;" ::r(a));
    TRY(r, "@negative neg.s32 kept, kept; mov.b32 %0, kept;", )
    asm volatile("}");
    asm volatile("" : "+r"(a)::"memory");
    s.put(a);
}
