// Double arithmetic in each rounding mode.
// grid 32
// block 128
// args u32[68] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    double a = s.any_double(), b = s.any_double(), c = s.any_double();
    EACH_MODE(__dadd, a, b), EACH_MODE(__dsub, a, s.thread % 8 ? b : a), EACH_MODE(__dmul, a, b);
    EACH_MODE(__ddiv, a, b), EACH_MODE(__drcp, a), EACH_MODE(__dsqrt, a);
    EACH_MODE(__fma, a, b, c), EACH_MODE(__fma, a, b, -__dmul_rn(a, b));
    s.put(__dadd_rn(__dmul_rn(a, b), c)), s.put(__dmul_rn(a, c) + b);
}
