// row: CUB's
// refusal: does not support CUB
// needs: NVIDIA's headers
#include <cub/cub.cuh>
#include <thrust/complex.h>
__global__ void k(int *p, thrust::complex<float> *z) {
    __shared__ cub::BlockReduce<int, 64>::TempStorage room;
    *p = cub::BlockReduce<int, 64>(room).Sum(p[threadIdx.x]);
    z[0] *= z[1];
}
