// Conversions in each rounding mode, NaNs and values out of range included.
// grid 32
// block 128
// args u32[90] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    float f = s.any_float();
    double d = s.any_double();
    unsigned i = s.any_integer(32);
    unsigned long long l = s.any_integer(64);
    EACH_MODE(__float2int, f), EACH_MODE(__float2uint, f), EACH_MODE(__float2ll, f),
        EACH_MODE(__float2ull, f);
    EACH_MODE(__double2int, d), EACH_MODE(__double2uint, d), EACH_MODE(__double2ll, d),
        EACH_MODE(__double2ull, d);
    EACH_MODE(__int2float, i), EACH_MODE(__uint2float, i), EACH_MODE(__ll2float, l),
        EACH_MODE(__ull2float, l);
    EACH_MODE(__ll2double, l), EACH_MODE(__ull2double, l), EACH_MODE(__double2float, d);
    s.put(__int2double_rn(i)), s.put(__uint2double_rn(i)),
        s.put(__hiloint2double(__double2hiint(d), i));
}
