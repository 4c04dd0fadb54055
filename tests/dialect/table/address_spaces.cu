// row: `__isGlobal`
// refusal: address spaces
__global__ void k(int *p) { *p = __isGlobal(p); }
