// The extensions also work in a header, and in its macros.
#pragma once

#define LARGER(a, b)                                                                               \
    ({                                                                                             \
        __typeof__(a) first = (a);                                                                 \
        __typeof__(b) second = (b);                                                                \
        first > second ? first : second;                                                           \
    })
#define SHIFTED(v, by) ((int2){(v).x + (by), (v).y - (by)})

__device__ inline uint2 pair_of(unsigned x, unsigned y) { return (uint2){x ^ y, x + y}; }
