// Every shuffle at every width, with lane numbers past the width.
// grid 2
// block 64
// args u32[31] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    unsigned v = s.next(), where = s.next() % 32;
    for (int width = 1; width <= 32; width *= 2) {
        s.put(__shfl_sync(~0u, v, (int)where - 9, width)),
            s.put(__shfl_xor_sync(~0u, v, where, width));
        s.put(__shfl_up_sync(~0u, v, where % 9, width)),
            s.put(__shfl_down_sync(~0u, v, where % 9, width));
    }
    s.put(__shfl_down_sync(~0u, v, 35)), s.put(__shfl_up_sync(~0u, v, 32));
    s.put(__shfl_xor_sync(~0u, (short)v, 3)), s.put(__shfl_up_sync(~0u, (long)v << 9, 1));
    s.put(__shfl_sync(~0u, (float)v, 7)), s.put(__shfl_sync(~0u, v > 1 << 30, 7));
}
