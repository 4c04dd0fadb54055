// row: `cuda_fp16.h`
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>
__global__ void k(half *h, nv_bfloat16 *b, cuComplex *z) {
    *z = cuCmulf(*z, make_cuComplex(__half2float(*h), __bfloat162float(*b) + CUDART_PI_F));
}
