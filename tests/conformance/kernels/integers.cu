// Integer intrinsics.
// grid 32
// block 128
// args u32[48] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    unsigned a = s.any_integer(32), b = s.any_integer(32), c = s.next();
    unsigned long long l = s.any_integer(64), m = s.any_integer(64);
    s.put(__popc(a)), s.put(__clz(a)), s.put(__ffs(a)), s.put(__brev(a));
    s.put(__popcll(l)), s.put(__clzll(l)), s.put(__ffsll(l)), s.put(__brevll(l));
    s.put(__mulhi(a, b)), s.put(__umulhi(a, b)), s.put(__mul24(a, b)), s.put(__umul24(a, b));
    s.put(__mul64hi(l, m)), s.put(__umul64hi(l, m));
    s.put(__hadd((int)a, (int)b)), s.put(__rhadd(a, b)), s.put(__uhadd(a, b)),
        s.put(__urhadd(a, b));
    s.put(__sad(a, b, c)), s.put(__usad(a, b, c)), s.put(__byte_perm(a, b, c));
    s.put(__funnelshift_l(a, b, c % 70)), s.put(__funnelshift_lc(a, b, c % 70));
    s.put(__funnelshift_r(a, b, c % 70)), s.put(__funnelshift_rc(a, b, c % 70));
    s.put(__fns(a, c % 32, (int)(b % 13) - 6));
    s.put(min((int)a, b)), s.put(max((int)a, (int)b)), s.put(umin(a, b)), s.put(llmax(l, m));
    s.put(ullmin(l, m)), s.put(max((long)l, (unsigned long)m)), s.put(abs((int)a / 2));
    s.put(__dp4a((int)a, (int)c, (int)b)), s.put(__dp4a(a, c, b)),
        s.put(__dp2a_lo((int)a, (int)c, (int)b));
    s.put(__dp2a_hi(a, c, b)), s.put(__dp4a(make_char4(a, b, c, -3), make_char4(c, a, 7, b), 5));
    s.put(__nv_bswap32(a)), s.put(__nv_bswap64(l)), s.put((unsigned)__nv_bswap16(a));
}
