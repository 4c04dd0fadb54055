// The headers that kernel files carry, and plain C habits.
// grid 1
// block 1
// args u32[24] u32[256]
#include <assert.h>
#include <cuda.h>
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <math_constants.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint8_t tag;
    double value;
} entry;
__constant__ float bounds[] = {-INFINITY, FLT_MAX, FLT_MIN, FLT_EPSILON};

static bool copy(uint32_t *restrict to, const void *restrict from, size_t bytes) {
    return from != NULL && memcpy(to, from, bytes) == to;
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    assert(in);
    double wide[] = {DBL_MAX, DBL_EPSILON, M_PI, CUDART_SQRT_TWO};
    uint n = in[0] % 2 + 4;
    out[0] = copy(out + 1, bounds, sizeof bounds) + copy(out + 5, wide, sizeof wide);
    memset(out + 13, 0x5a, 3);
    out[14] = offsetof(entry, value), out[15] = (unsigned)INT_MIN, out[16] = UINT64_MAX >> 40,
    out[17] = INT64_C(1) << 40 >> 38;
    out[18] = sqrt(n * n), out[19] = pow(2, n) + 0.5, out[20] = fmax(0.5f * n, 1.0) * 2;
    out[21] =
        fpclassify(FLT_MIN / n) == FP_SUBNORMAL && isnan(NAN) && isinf(HUGE_VAL) && !isnormal(0.0);
    out[22] = __float_as_uint(CUDART_PI_F), out[23] = CHAR_MIN + SHRT_MAX;
}
