// The DPX intrinsics.
// grid 2
// block 128
// args u32[48]
#include "sweep.h"

#define EACH(end)                                                                                  \
    s.put(__vi##end##_s32_relu(a, b)), s.put(__vi##end##_s16x2_relu(a, b));                        \
    THREE(__vi##end##3), THREE(__viadd##end);                                                      \
    s.put(__vib##end##_s32(a, b, &low)), s.put(__vib##end##_u32(a, b, &high)), s.put(low + 2 * high); \
    s.put(__vib##end##_s16x2(a, b, &high, &low)), s.put(low + 2 * high);                           \
    s.put(__vib##end##_u16x2(a, b, &high, &low)), s.put(low + 2 * high)
#define THREE(name)                                                                                \
    s.put(name##_s32(a, b, c)), s.put(name##_u32(a, b, c)), s.put(name##_s32_relu(a, b, c)),       \
        s.put(name##_s16x2(a, b, c)), s.put(name##_u16x2(a, b, c)), s.put(name##_s16x2_relu(a, b, c))

extern "C" __global__ void run(unsigned *out) {
    Sweep s{out};
    unsigned a = s.any_integer(32), b = s.any_integer(32), c = s.any_integer(32);
    if (s.thread % 8 == 0) b = a;
    if (s.thread % 8 == 1) b = (a & 0xffff) | b << 16;
    bool high, low;
    EACH(min);
    EACH(max);
}
