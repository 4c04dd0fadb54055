// Tiles, coalesced groups, partitions, scans and the grid, in two-dimensional blocks.
// grid 2 2
// block 16 4
// args u32[68] u32[256]
#include "sweep.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

template <class Group> void sweep_group(Sweep &s, const Group &g) {
    unsigned v = s.next();
    s.put((unsigned)g.thread_rank()), s.put((unsigned)g.size());
    s.put(g.shfl(v, 1 % g.size())), s.put(g.shfl_up(v, 2)),
        s.put(g.shfl_down(make_uint3(1, 2, v), 1).z);
    s.put(g.ballot(v & 1)), s.put(g.any(v % 7 == 0) + 2 * g.all(v % 7)), s.put(g.match_any(v % 3));
    s.put(cg::reduce(g, v, cg::less<unsigned>())),
        s.put(cg::reduce(g, (float)(v % 99), cg::plus<float>()));
    s.put(cg::inclusive_scan(g, v)), s.put(cg::exclusive_scan(g, v, cg::bit_xor<unsigned>()));
    g.sync();
}

unsigned sum_through_memory(cg::thread_group g, unsigned *room, unsigned v) {
    for (unsigned by = g.size() / 2; by; by /= 2) {
        room[g.thread_rank()] = v;
        g.sync();
        v += room[g.thread_rank() ^ by];
        cg::sync(g);
    }
    return v;
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ unsigned room[64];
    cg::thread_block block = cg::this_thread_block();
    unsigned t = block.thread_rank();
    Sweep s{out, (unsigned)cg::this_grid().thread_rank()};
    auto warp = cg::tiled_partition<32>(block);
    auto quad = cg::tiled_partition<4>(warp);
    sweep_group(s, warp), sweep_group(s, quad);
    sweep_group(s, cg::labeled_partition(warp, s.next() % 3));
    auto half = cg::binary_partition(warp, s.next() & 1);
    sweep_group(s, half), sweep_group(s, cg::tiled_partition(half, 4));
    s.put(quad.meta_group_rank() + 100 * quad.meta_group_size() + 10000 * warp.meta_group_size());
    s.put(quad.shfl_xor(t, 3)), s.put((unsigned)cg::this_grid().size() + block.group_index().y);
    s.put(sum_through_memory(block, room, t * t));
    s.put(sum_through_memory(cg::tiled_partition(block, 8), room + t / 8 * 8, t * t));
    block.sync();
    cg::memcpy_async(block, room, in, sizeof room);
    cg::wait(block);
    s.put(room[63 - t]);
    if (t % 3) {
        cg::coalesced_group active = cg::coalesced_threads();
        unsigned base = 0;
        if (active.thread_rank() == 0) base = atomicAdd(&out[67], active.size());
        atomicAdd(&out[66], active.shfl(base, 0) + active.thread_rank());
    }
}
