/* The types f16 and bf16. Only a source that uses them pays for these headers. */
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "operands.h"

namespace __kiln::ptx {

template <class Number, class Raw, u16 infinity> struct short_float {
    static u16 flush(u16 x) { return x & infinity ? x : x & 0x8000; }

    template <bool flushes> static float widen(u16 x) {
        return __kiln_widen(Raw{flushes ? flush(x) : x});
    }

    template <class M, class Value> static u16 narrow(Value value) {
        u16 x = shorten<Raw, M::mode>(value).x;
        if (HAS(satfinite)) x -= (x & 0x7fff) == infinity;
        return HAS(ftz) && !HAS(cvt) ? flush(x) : x;
    }

    static float fused(float a, float b, float c) {
        return __hfma(Number(a), Number(b), Number(c));
    }
    static float add_atomically(char *to, float x) { return atomicAdd((Number *)to, Number(x)); }
};

typedef short_float<__half, __half_raw, 0x7c00> f16;
typedef short_float<__nv_bfloat16, __nv_bfloat16_raw, 0x7f80> bf16;

} // namespace __kiln::ptx
