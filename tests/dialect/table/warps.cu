// row: Shuffles
__global__ void k(unsigned *p) {
    unsigned all = __activemask(), x = p[threadIdx.x];
    __syncwarp();
    p[threadIdx.x] = __shfl_sync(all, x, 1) + __any_sync(all, x) + __ballot_sync(all, x) +
                     __match_any_sync(all, x) + __reduce_add_sync(all, x);
}
