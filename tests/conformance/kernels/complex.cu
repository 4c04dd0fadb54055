// cuComplex on small integers, where every result is exact.
// grid 1
// block 16
// args u32[64] u32[256]
#include <cuComplex.h>

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, *o = out + t * 4;
    cuDoubleComplex a = make_cuDoubleComplex(in[t] >> 24, -3.0),
                    b = make_cuDoubleComplex(t, in[t + 16] >> 25);
    cuDoubleComplex c = cuCsub(cuCmul(a, cuConj(b)), cuCadd(a, b));
    cuFloatComplex d =
        cuCdivf(make_cuFloatComplex(8.0f * t, 16.0f), make_cuFloatComplex(2.0f, 2.0f));
    o[0] = (int)cuCreal(c), o[1] = (int)cuCimag(c), o[2] = (int)cuCrealf(d),
    o[3] = (int)cuCimagf(d);
}
