// CUB's warp and block classes.
// grid 2
// block 96
// args u32[11] u32[768]
// AMD lacks inline PTX
#include <cub/cub.cuh>

#include "sweep.h"

enum { THREADS = 96, ITEMS = 4 };

// Gives each class its own shared memory.
template <class Class> Class make() {
    __shared__ typename Class::TempStorage room;
    __syncthreads();
    return Class(room);
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    unsigned t = threadIdx.x, items[ITEMS];
    make<cub::BlockLoad<unsigned, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>>().Load(
        in + blockIdx.x * THREADS * ITEMS, items, 301, 5u);
    auto larger = [](auto a, auto b) { return a < b ? b : a; };

    float sum = make<cub::BlockReduce<float, THREADS>>().Sum(items[0] * 0x1p-30f);
    s.put(t ? 0 : sum);
    double most = make<cub::BlockReduce<double, THREADS>>().Reduce(items[1], larger, 70);
    s.put(t ? 0 : most);
    long long wide = make<cub::BlockReduce<long long, THREADS, cub::BLOCK_REDUCE_RAKING>>().Sum(items[2]);
    s.put(t ? 0 : wide);

    unsigned before, total;
    make<cub::BlockScan<unsigned, THREADS>>().ExclusiveSum(items[3], before, total);
    s.put(before), s.put(total);
    make<cub::BlockScan<float, THREADS, cub::BLOCK_SCAN_WARP_SCANS>>().InclusiveSum(items[0] * 0x1p-20f, sum);
    s.put(sum);

    cub::WarpReduce<int, 8>::TempStorage none;
    int eighth = cub::WarpReduce<int, 8>(none).Sum(items[1] >> 8);
    s.put(t % 8 ? 0 : eighth);

    make<cub::BlockRadixSort<unsigned, THREADS, ITEMS>>().Sort(items, 20, 32);
    s.put(items[0]), s.put(items[3]);
}
