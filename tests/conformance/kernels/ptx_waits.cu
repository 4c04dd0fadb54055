// Warps pass data through an mbarrier and through a flag, in PTX.
// grid 2
// block 96
// args u32[5] u32[1]
// AMD lacks inline PTX
#include "ptx.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    __shared__ u64 barrier;
    __shared__ u32 values[2][96], flag;
    u32 t = threadIdx.x, handle = __cvta_generic_to_shared(&barrier);
    if (!t) asm volatile("mbarrier.init.shared.b64 [%0], 96;" ::r(handle) : "memory");
    flag = 0;
    __syncthreads();
    for (u32 phase = 0; phase < 4; phase++) {
        values[phase % 2][t] = s.next();
        asm volatile("{ .reg .pred p; mbarrier.arrive.shared.b64 _, [%0];"
                     "wait: mbarrier.test_wait.parity.shared.b64 p, [%0], %1; @!p bra wait; }"
                     ::r(handle), r(phase % 2) : "memory");
        s.put(values[phase % 2][95 - t]);
    }
    if (t == 95) {
        values[0][0] = 77;
        asm volatile("st.release.cta.u32 [%0], 1;" ::"l"(&flag) : "memory");
    }
    for (u32 seen = 0; !seen;) asm volatile("ld.acquire.cta.u32 %0, [%1];" : "=r"(seen) : "l"(&flag) : "memory");
    s.put(values[0][0]);
}
