// What groups do with atomics and with one of their threads, and CUDA's early names for intrinsics.
// AMD lacks inline PTX
// grid 1
// block 64
// args u32[264] u32[64]
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
namespace cg = cooperative_groups;

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    typedef cuda::atomic_ref<unsigned, cuda::thread_scope_device> Shared;
    auto block = cg::this_thread_block();
    auto tile = cg::tiled_partition<32>(block);
    unsigned t = threadIdx.x, x = in[t] % 1000, *own = out + 8 + 4 * t, warp = tile.meta_group_rank();
    cg::reduce_update_async(tile, Shared(out[0]), x, cg::plus<unsigned>());
    cg::reduce_update_async(tile, Shared(out[1]), x, cg::greater<unsigned>());
    cg::reduce_store_async(tile, &out[2 + warp], x, cg::bit_xor<unsigned>());
    own[0] = cg::inclusive_scan_update(tile, Shared(out[4 + warp]), x);
    block.barrier_wait(block.barrier_arrive());
    own[1] = cg::exclusive_scan_update(tile, Shared(out[5 - warp]), x + 1, cg::plus<unsigned>());
    own[2] = cg::invoke_one_broadcast(tile, [&](unsigned n) { return n + warp; }, 40u);
    own[3] = double2int(dadd(x / 8.0, 1e-30, cudaRoundPosInf), cudaRoundPosInf) * 100 + syncthreads_count(x & 1);
}
