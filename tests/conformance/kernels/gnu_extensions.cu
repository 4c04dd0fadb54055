// The extensions of GNU C that nvcc takes in C++17.
// grid 1
// block 32
// args u32[384] u32[64]
#include "gnu_extensions.h"

struct Span { int from, to, step; };
struct Twice {
    unsigned by;
    __device__ Twice(unsigned x) : by(x) {}
    __device__ unsigned operator()(unsigned x) const { return x * by; }
    __device__ void operator+=(unsigned) {}
};
#define ORIGIN (int2){3, 4}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    register unsigned x = in[threadIdx.x], y = in[32 + threadIdx.x];
    unsigned calls = 0;
    out += 12 * threadIdx.x;
    *out++ = LARGER(x + calls++, LARGER(y, 7u)) + calls;
    *out++ = ({
        unsigned sum = 0;
        for (int k = 0; k < 9; k++) {
            if (k == x % 8) break;
            sum += k;
        }
        if (y & 1) sum *= 3; else { sum += 100; }
        sum + 1;
    });
    __extension__({ if (x & 1) { calls += 5; } });
    ({ do { calls *= 2; } while (calls < 9); });
    *out++ = calls;
    typeof(x + 1.0f) half_of = x % 16;
    *out++ = half_of / 2 * 10;

    int2 corner = ORIGIN, moved = SHIFTED(corner, (int)(x % 9));
    *out++ = moved.x * 100 + moved.y;
    if (x & 2) corner = (int2){(int)(y % 5), 1};
    *out++ = corner.x + (const int[]){10, 20, 30}[y % 3];
    *out++ = pair_of(x, y).y;
    *out++ = (unsigned)(struct Span){1, 2, 3}.step + Twice(2)(x) + [](unsigned n) { return n / 2; }(y);

    Span span = {.from = (int)(x % 7), .step = 2};
    *out++ = span.from * 100 + span.to * 10 + span.step;
    span = (Span){.to = 5, .step = (int)(y % 4)};
    *out++ = span.from * 100 + span.to * 10 + span.step;
}
