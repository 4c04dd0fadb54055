// row: `malloc`
// refusal: heap
__global__ void k(void **p) { *p = malloc(4); }
