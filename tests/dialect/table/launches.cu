// row: Launches from
// refusal: __global__
__global__ void child() {}
__global__ void k() { child<<<1, 1>>>(); }
