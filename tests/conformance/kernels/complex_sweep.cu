// The rest of cuComplex, with operands whose squares overflow.
// grid 1
// block 64
// args u32[10] u32[256]
#include "sweep.h"
#include <cuComplex.h>

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    cuComplex a = make_cuComplex(s.next() % 99, -7.0f),
              b = make_cuFloatComplex(3, s.next() % 2 ? 1 : -5);
    cuDoubleComplex c = cuComplexFloatToDouble(cuCfmaf(a, b, cuConjf(a))),
                    d = cuComplexFloatToDouble(b);
    cuComplex e = cuComplexDoubleToFloat(cuCfma(c, d, c)),
              huge = make_cuComplex(0x1p100f, 0x1p100f);
    s.put(e.x + 0), s.put(e.y + 0), s.put(rint(cuCdiv(cuCmul(c, d), d).x) + 0),
        s.put(cuCdivf(huge, huge).x);
    s.put(rintf(cuCabsf(make_cuComplex(3 * a.x, 4 * a.x)))),
        s.put(rint(cuCabs(make_cuDoubleComplex(3e200, 4e200)) / 1e200));
    s.put(cuCsubf(cuCaddf(a, b), cuCmulf(a, b)).y + 0), s.put((unsigned)alignof(cuDoubleComplex));
}
