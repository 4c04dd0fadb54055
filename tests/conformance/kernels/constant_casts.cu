// Casts of constants, which the compiler folds, saturate like any other.
// grid 1
// block 1
// args u32[8] u32[256]
#include <math.h>

template <class To, class From> __device__ To convert(From x) { return (To)x; }

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    float huge = 1e20f, negative = -5.5f, nan = NAN;
    out[0] = (int)huge, out[1] = (int)-huge, out[2] = (unsigned)negative, out[3] = (int)nan;
    out[4] = convert<unsigned>(1e30), out[5] = convert<long long>(INFINITY) >> 32;
    out[6] = __float2int_rn(3e9f), out[7] = __float2uint_rd(-0.5f);
}
