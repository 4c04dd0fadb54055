// row: `__constant__`
__constant__ int step;
__device__ int total;
__global__ void k() { total += step; }
