// Two teams of two warps each pass values round at a barrier of their own, a different number of
// times. Then one warp of each team meets the other's.
// needs named barriers
// grid 2
// block 128
// args u32[256] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ unsigned ring[128], swapped[128];
    unsigned t = threadIdx.x, team = t / 64, x = in[blockIdx.x * 128 + t];
    for (unsigned round = 0; round < 2 + 3 * team; round++) {
        ring[t] = x;
        __barrier_sync_count(1 + team, 64);
        x = x * 3 + ring[team * 64 + (t + 37) % 64];
        __barrier_sync_count(1 + team, 64);
    }
    if (t & 32) {
        swapped[t] = x;
        __barrier_sync_count(15, 64);
        x += swapped[t ^ 64];
    }
    __barrier_sync(3);
    ring[t] = x;
    __barrier_sync(3);
    out[blockIdx.x * 128 + t] = x ^ ring[127 - t];
}
