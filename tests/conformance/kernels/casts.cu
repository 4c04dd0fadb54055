// A cast to an integer saturates, and a NaN gives what it gives on the GPU.
// grid 32
// block 128
// args u32[16] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    float f = s.any_float();
    double d = s.any_double();
    s.put((int)f), s.put((unsigned)f), s.put((long long)f), s.put((unsigned long long)f);
    s.put((int)d), s.put((unsigned)d), s.put((long long)d), s.put((unsigned long long)d);
    s.put((int)(short)f), s.put((int)(unsigned short)d);
    s.put((int)(signed char)d), s.put((int)(unsigned char)f);
}
