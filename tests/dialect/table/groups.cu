// row: Cooperative groups
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
__global__ void k(int *p) {
    __shared__ int copy[32];
    auto block = cg::this_thread_block();
    auto tile = cg::tiled_partition<16>(block);
    cg::memcpy_async(block, copy, p, sizeof copy);
    cg::wait(block);
    p[cg::this_grid().thread_rank()] = cg::reduce(tile, copy[0], cg::plus<int>()) +
                                       cg::inclusive_scan(cg::coalesced_threads(), copy[1]) +
                                       cg::binary_partition(tile, *p > 0).size();
}
