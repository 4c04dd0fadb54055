// row: CUB's
// refusal: CUB
#include <cub/block/block_reduce.cuh>
__global__ void k(int *p) {
    __shared__ cub::BlockReduce<int, 64>::TempStorage room;
    *p = cub::BlockReduce<int, 64>(room).Sum(p[threadIdx.x]);
}
