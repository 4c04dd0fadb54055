// The math functions whose results are exact, on every class of value.
// grid 32
// block 128
// args u32[76] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    auto sweep = [&](auto a, auto b) {
        decltype(a) whole;
        int exponent, quotient, by = (int)s.any_integer(12);
        s.put(floor(a)), s.put(ceil(a)), s.put(trunc(a)), s.put(round(a)), s.put(rint(a)),
            s.put(nearbyint(a));
        s.put(fmin(a, b) + 0), s.put(fmax(a, b) + 0), s.put(fdim(a, b)), s.put(copysign(a, b)),
            s.put(abs(a));
        s.put(fmod(a, b)), s.put(remainder(a, b)), s.put(nextafter(a, b)), s.put(logb(a)),
            s.put(ilogb(a));
        s.put(modf(a, &whole)), s.put(whole), s.put(frexp(a, &exponent)), s.put(exponent);
        s.put(ldexp(a, by)), s.put(remquo(a, b, &quotient)), s.put(isfinite(a) ? quotient % 8 : 0);
        s.put(llrint(a)), s.put(a == a ? lround(a) : 0);
        s.put(!isnan(a) + 2 * !isinf(a) + 4 * !isfinite(a) + 8 * !signbit(a));
    };
    float f = s.any_float(), g = s.any_float();
    double d = s.any_double(), e = s.any_double();
    sweep(f, g), sweep(d, e);
}
