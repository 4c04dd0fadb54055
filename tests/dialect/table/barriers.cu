// row: Barriers and their
__global__ void k(int *p) {
    __shared__ int fixed[32];
    extern __shared__ int dynamic[];
    int large[4096];
    for (int i = 0; i < 4096; i++) large[i] = p[i];
    fixed[threadIdx.x] = dynamic[threadIdx.x] = large[p[0]];
    __syncthreads();
    p[threadIdx.x] = __syncthreads_count(fixed[0]) + __syncthreads_and(dynamic[1]) + __syncthreads_or(*p);
}
