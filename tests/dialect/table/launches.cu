// row: Launches from
// refusal: launch
__global__ void child() {}
__global__ void k() { child<<<1, 1>>>(); }
