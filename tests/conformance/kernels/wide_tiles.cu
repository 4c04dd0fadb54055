// Tiles of several warps. Only some of the tiles make the last calls.
// needs named barriers
// grid 2
// block 256
// args u32[32]
#include "sweep.h"
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

template <class Tile> __device__ void try_tile(Sweep &s, const Tile &tile, unsigned *room) {
    unsigned x = s.next();
    s.put(tile.thread_rank()), s.put(tile.meta_group_rank() * 100 + tile.meta_group_size()), s.put(tile.size());
    s.put(tile.shfl(s.next_wide(), 37)), s.put(tile.any(x % 97 == 0) + 2 * tile.all(x % 89 != 0));
    s.put(cg::reduce(tile, x, cg::plus<unsigned>())), s.put(cg::reduce(tile, float(x % 999), cg::greater<float>()));
    s.put(cg::inclusive_scan(tile, x)), s.put(cg::exclusive_scan(tile, x));
    s.put(cg::tiled_partition<16>(tile).meta_group_rank());
    if (tile.meta_group_rank() == 0) {
        room[threadIdx.x] = x;
        tile.sync();
        x = room[threadIdx.x ^ 63];
        cg::sync(tile);
    }
    s.put(x);
}

extern "C" __global__ void run(unsigned *out) {
    __shared__ cg::block_tile_memory<256> memory;
    __shared__ unsigned rooms[2][256];
    Sweep s{out};
    auto large = cg::tiled_partition<128>(cg::this_thread_block(memory));
    try_tile(s, large, rooms[0]);
    try_tile(s, cg::tiled_partition<64>(large), rooms[1]);
}
