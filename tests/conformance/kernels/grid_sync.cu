// A scan over the whole grid, with a total that is added by atomics, between grid-wide syncs.
// grid 6
// block 64
// cooperative
// args u32[769] u32[384]
#include <cooperative_groups.h>
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    auto grid = cooperative_groups::this_grid();
    unsigned i = grid.thread_rank(), n = grid.size(), *now = out, *next = out + n;
    now[i] = in[i] % 1000;
    atomicAdd(&out[2 * n], now[i]);
    for (unsigned step = 1; step < n; step *= 2) {
        grid.sync();
        next[i] = now[i] + (i >= step ? now[i - step] : 0);
        unsigned *old = now;
        now = next, next = old;
    }
    grid.barrier_wait(grid.barrier_arrive());
    next[i] = out[2 * n] - now[n - 1 - i];
}
