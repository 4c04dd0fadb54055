// row: 8-bit floats
#include <cuda_fp8.h>
__global__ void k(__nv_fp8_e4m3 *p, const __nv_fp8_e5m2 *q) { *p = __nv_fp8_e4m3(float(*q)); }
