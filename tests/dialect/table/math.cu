// row: The math library
__global__ void k(float *p, int *n) {
    *p = erff(p[1]) + __fadd_rd(p[2], p[3]) + __expf(p[4]);
    *n = __popc(n[1]) + __dp4a(n[2], n[3], 0) + __vadd4(n[4], n[5]);
}
