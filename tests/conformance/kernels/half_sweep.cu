// Half arithmetic, comparisons and conversions.
// grid 32
// block 128
// args u32[106] u32[256]
#include <cuda_fp16.h>
#define NAME(before, after) before##half##after
#include "short_floats.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    sweep_short_floats<half, half2>(out, 10, 31);
}
