// The active mask in a partial warp, in a branch, and after other lanes returned.
// grid 1
// block 40
// args u32[120] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x;
    out[t] = __activemask();
    if (in[t] & 1) out[40 + t] = __activemask();
    if (in[t] & 2) return;
    out[80 + t] = __ballot_sync(~0u, true);
}
