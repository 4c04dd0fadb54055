// wmma of bytes, of 4-bit integers and of bits, and sums that saturate.
// grid 1
// block 32
// args u32[24] u32[256]
#include "wmma_shapes.h"

template <int k, class T, class Multiply> __device__ void try_packed(Sweep &s, const unsigned *in, Multiply multiply) {
    fragment<matrix_a, 8, 8, k, T, row_major> a;
    fragment<matrix_b, 8, 8, k, T, col_major> b;
    fragment<accumulator, 8, 8, k, int> c;
    load_matrix_sync(a, in, 2 * k);
    load_matrix_sync(b, in + 64, k);
    fill_fragment(c, 2147483600);
    multiply(c, a, b);
    fill_fragment(a, 5);
    put_items(s, a), put_items(s, b), put_items(s, c);
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    using namespace experimental;
    namespace bits = experimental::precision;
    Sweep s{out};
    try_shape<16, 16, 16, signed char, row_major, col_major, int>(s, mem_row_major);
    try_shape<32, 8, 16, unsigned char, col_major, row_major, int>(s, mem_col_major);
    try_shape<8, 32, 16, signed char, row_major, row_major, int>(s, mem_row_major);
    try_packed<32, bits::s4>(s, in, [](auto &c, auto &a, auto &b) { mma_sync(c, a, b, c, true); });
    try_packed<32, bits::u4>(s, in, [](auto &c, auto &a, auto &b) { mma_sync(c, a, b, c); });
    try_packed<128, bits::b1>(s, in, [](auto &c, auto &a, auto &b) { bmma_sync(c, a, b, c); });
    try_packed<128, bits::b1>(s, in, [](auto &c, auto &a, auto &b) { bmma_sync(c, a, b, c, bmmaBitOpAND); });
}
