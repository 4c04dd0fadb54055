// row: 4-bit and
// refusal: 4-bit floats
#include <cuda_fp4.h>
__global__ void k(__nv_fp4_e2m1 *p, float x) { *p = __nv_fp4_e2m1(x); }
