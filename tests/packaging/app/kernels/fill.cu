#include "detail/put.h"
#include <app/base.h>
#include <cuda_fp16.h>
#if __has_include("later.h")
#include "later.h"
#endif

__global__ void run(int *y) { put(y); }
