// row: `clock`
__global__ void k(long long *p) { *p = clock() + clock64(); }
