// row: Warps of 64
// refusal: warp_size is 64
// options: --warp-size=64
__global__ void k(unsigned long long *p) { *p = __activemask(); }
