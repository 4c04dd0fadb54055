// Integer intrinsics, zero included.
// grid 1
// block 16
// args u32[192] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, a = t ? in[t] >> t : 0, b = in[t + 16], *o = out + t * 12;
    unsigned long long wide = (unsigned long long)a << 13;
    o[0] = __popc(a), o[1] = __clz(a), o[2] = __ffs(a), o[3] = __brev(a);
    o[4] = __popcll(wide) + 100 * __clzll(wide) + 10000 * __ffsll(wide);
    o[5] = __umulhi(a, b), o[6] = __mulhi((int)b, -77777), o[7] = __umul24(a, b);
    o[8] = __byte_perm(a, b, 0x7250), o[9] = __funnelshift_l(a, b, t * 3);
    o[10] = (unsigned)__umul64hi(wide, 0x9e3779b97f4a7c15ull),
    o[11] = min(a, b) + max((int)a, (int)b) + abs((int)b / 2);
}
