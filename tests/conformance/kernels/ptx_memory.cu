// PTX's loads, stores, atomics, copies and address spaces.
// grid 4
// block 64
// args u32[18] u32[1024]
// AMD lacks inline PTX
#include "ptx.h"

#define ATOM(name, place, x, value)                                                                \
    asm volatile("{ .reg .b" #x " old; " name " old, [%0], %1; }" ::"l"(place), value : "memory");

__device__ u32 spare[256];

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    u32 t = threadIdx.x, a = s.next(), w, x, y, z, own[2] = {a, t};
    const u32 *mine = in + 4 * s.thread;
    TRY(r, "ld.global.nc.L1::no_allocate.L2::128B.u32 %0, [%1+4];", l(mine))
    TRY(r, "ld.global.cg.s8 %0, [%1+3];", "l"(mine)) TRY(h, "ld.volatile.u16 %0, [%1 + -2];", "l"(mine + 1))
    TRY(l, "ld.acquire.gpu.u64 %0, [%1+%2];", "l"(mine), "n"(8))
    TRY(r, "{ .reg .u64 p, policy; createpolicy.fractional.L2::evict_last.b64 policy, 1.0;"
           " cvta.to.global.u64 p, %1; prefetch.global.L2 [p];"
           " ld.global.L2::cache_hint.b32 %0, [p+2*4], policy; }", "l"(mine))
    asm("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(w), "=r"(x), "=r"(y), "=r"(z) : "l"(mine));
    s.put(w + 2 * x + 3 * y + 4 * z);
    TRY(r, "{ .reg .s32 x, y; ld.relaxed.sys.v2.s16 {x, y}, [%1]; sub.s32 %0, x, y; }", "l"(mine))
    asm volatile("st.release.gpu.global.u32 [%0], %1; fence.sc.gpu; membar.cta;" ::"l"(spare + s.thread) r(a) : "memory"); // NVRTC needs no comma
    s.put(spare[s.thread]);

    __shared__ __align__(16) u32 tile[256];
    u32 base = __cvta_generic_to_shared(tile);
    asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, 7};" ::r(base + 16 * t), r(w), r(x), r(a) : "memory");
    __syncthreads();
    TRY(r, "ld.shared::cta.u32 %0, [%1];", r(base + a % 256 * 4))
    TRY(l, "{ .reg .u64 p; cvta.to.shared.u64 p, %1; ld.volatile.shared.b64 %0, [p]; }", "l"(tile + a % 128 * 2))
    s.put(*(u32 *)__cvta_shared_to_generic(base + 4 * t));
    const void *places[] = {tile + t, mine, own + t % 2};
    const void *place = places[a % 3];
    s.put(__isShared(place) + 2 * __isGlobal(place) + 4 * __isLocal(place));
    TEST("isspacep.shared p, %1; isspacep.global q, %1;", "l"(place))
    __syncthreads();

    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group; cp.async.wait_group 0;"
                 ::r(base + 16 * t), "l"(mine), r(a % 17) : "memory");
    __syncthreads();
    s.put(tile[255 - t] + tile[128 - t]);
    __syncthreads();

    u32 *p = tile;
    tile[t] = t == 8 || t == 10 || t == 11 ? 0 : a;
    __syncthreads();
    ATOM("atom.add.u32", p, 32, r(a)) ATOM("atom.relaxed.cta.min.s32", p + 1, 32, r(a))
    ATOM("atom.max.u64", p + 2, 64, l(s.next_wide())) ATOM("atom.acq_rel.gpu.xor.b32", p + 4, 32, r(a))
    ATOM("atom.or.b32", p + 5, 32, r(a & w & x & y & z)) ATOM("atom.inc.u32", p + 6, 32, r(40))
    ATOM("atom.dec.u32", p + 7, 32, r(50)) ATOM("atom.add.f32", p + 8, 32, f(t))
    ATOM("atom.add.noftz.f16x2", p + 10, 32, r(0x3c004000)) ATOM("atom.exch.b32", p + 12, 32, r(5))
    asm volatile("red.shared.add.u32 [%0+36], %1; red.release.cta.and.b32 [%2], %1;" ::r(base), r(a | w | x | y), "l"(p + 13) : "memory");
    TRY(r, "atom.cas.b32 %0, [%1], %2, 9;", "l"(spare + s.thread), r(a & ~(t & 1)))
    __syncthreads();
    s.put(tile[t % 16] + spare[s.thread]);
}
