// PTX's matrix instructions, on small whole numbers, so that no sum is rounded.
// grid 1
// block 64
// args u32[33] u32[512]
// AMD lacks inline PTX
#include "ptx.h"

#define FOUR(x, text, ...)                                                                         \
    {                                                                                              \
        type_##x c[4] = {type_##x(start), 1, 2, 3};                                                          \
        asm volatile(text : "+" #x(c[0]), "+" #x(c[1]), "+" #x(c[2]), "+" #x(c[3]) : __VA_ARGS__); \
        for (auto each : c) s.put(each);                                                           \
    }
#define SUMS "{%0, %1, %2, %3}"
#define LONG(x, name, v) FOUR(x, "mma.sync.aligned." name " " SUMS ", {%4, %5, %6, %7}, {%8, %9}, " SUMS ";", \
                              r(v[0]), r(v[1]), r(v[2]), r(v[3]), r(v[4]), r(v[5]))

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    const u32 whole_halves[] = {0, 0x3c00, 0xc000, 0x4200};
    u32 halves[6], brains[6], floats[6], bytes[6], start = s.next() % 9;
    for (int k = 0; k < 6; k++) {
        bytes[k] = s.next();
        floats[k] = __float_as_uint(bytes[k] % 7 - 3.0f);
        brains[k] = __float_as_uint(bytes[k] % 5) | floats[k] >> 16;
        halves[k] = whole_halves[bytes[k] % 4] << 16 | whole_halves[bytes[k] / 4 % 4];
    }
    LONG(f, "m16n8k16.row.col.f32.f16.f16.f32", halves)
    LONG(f, "m16n8k8.row.col.f32.tf32.tf32.f32", floats)
    LONG(r, "m16n8k32.row.col.satfinite.s32.s8.u8.s32", bytes)
    FOUR(f, "mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 " SUMS ", {%4, %5}, {%6}, " SUMS ";",
         r(brains[0]), r(brains[1]), r(brains[2]))
    FOUR(r, "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%4, %5}, {%6}, {%5, %4};"
            "mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32 {%2, %3}, {%7}, {%8}, {%2, %3};",
         r(halves[0]), r(halves[1]), r(halves[2]), r(bytes[0]), r(bytes[1]))
    double x = start, y = 2;
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(x), "+d"(y) : d(bytes[0] % 100), d(bytes[1] % 100));
    s.put(x), s.put(y);

    __shared__ uint4 rows[64];
    u32 t = threadIdx.x, row = __cvta_generic_to_shared(rows + (t ^ 5));
    rows[t] = ((const uint4 *)in)[t];
    __syncthreads();
    FOUR(r, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 " SUMS ", [%4];", r(row))
    FOUR(r, "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%4];"
            "ldmatrix.sync.aligned.m8n8.x1.b16 {%2}, [%5];", r(row), "l"(rows + t))
    __syncthreads();
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::r(row), r(bytes[0]), r(bytes[1]) : "memory");
    __syncthreads();
    s.put(rows[t].x + 3 * rows[t].w);
}
