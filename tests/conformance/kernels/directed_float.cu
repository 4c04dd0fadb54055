// Float arithmetic in each rounding mode.
// grid 32
// block 128
// args u32[35] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    float a = s.any_float(), b = s.any_float(), c = s.any_float();
    EACH_MODE(__fadd, a, b), EACH_MODE(__fsub, a, s.thread % 8 ? b : a), EACH_MODE(__fmul, a, b);
    EACH_MODE(__fdiv, a, b), EACH_MODE(__frcp, a), EACH_MODE(__fsqrt, a);
    EACH_MODE(__fmaf, a, b, c), EACH_MODE(__fmaf, a, b, -__fmul_rn(a, b));
    s.put(__frsqrt_rn(a)), s.put(__fmul_rn(a, c) + b), s.put(__saturatef(a));
}
