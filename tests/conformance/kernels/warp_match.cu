// Matches, reductions and votes, for whole, partial and split warps.
// grid 4
// block 80
// args u32[45] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    unsigned present = threadIdx.x < 64 ? ~0u : 0xffffu, v = s.next();
    auto sweep = [&](unsigned mask) {
        int all;
        s.put(__match_any_sync(mask, v % 5)), s.put(__match_any_sync(mask, (double)(v % 3)));
        s.put(__match_all_sync(mask, blockIdx.x % 2 * v, &all)), s.put(all);
        s.put(__reduce_add_sync(mask, v)), s.put(__reduce_min_sync(mask, v)),
            s.put(__reduce_max_sync(mask, v));
        s.put(__reduce_min_sync(mask, (int)v)), s.put(__reduce_max_sync(mask, (int)v));
        s.put(__reduce_and_sync(mask, v | v >> 1 | v >> 2 | v >> 3)),
            s.put(__reduce_or_sync(mask, 1u << v % 32));
        s.put(__reduce_xor_sync(mask, v)), s.put(__uni_sync(mask, v % 16) != 0);
        s.put(__ballot_sync(mask, v & 8) & mask), s.put(__all_sync(mask, v % 9) != 0);
    };
    sweep(present);
    sweep(__match_any_sync(present, v >> 30));
    unsigned odd = __ballot_sync(present, v & 1);
    if (v & 1) sweep(odd);
}
