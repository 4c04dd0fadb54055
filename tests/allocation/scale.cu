#include "twice.h"

__constant__ int offset;

template <class T> __global__ void scale(T *y, int factor) {
    __shared__ T all[32];
    all[threadIdx.x] = twice(threadIdx.x) * factor + offset;
    __syncthreads();
    if (factor < 0) kiln_raise("the factor is %d", factor);
    y[threadIdx.x] = all[31 - threadIdx.x];
}
