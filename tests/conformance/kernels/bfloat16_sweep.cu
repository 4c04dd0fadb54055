// Bfloat16 arithmetic, comparisons and conversions.
// grid 32
// block 128
// args u32[106] u32[256]
#include <cuda_bf16.h>
#define NAME(before, after) before##bfloat16##after
#include "short_floats.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    sweep_short_floats<nv_bfloat16, nv_bfloat162>(out, 7, 255);
}
