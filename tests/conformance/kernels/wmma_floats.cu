// wmma of each floating type, in each shape.
// grid 1
// block 32
// args u32[34]
#include "wmma_shapes.h"

extern "C" __global__ void run(unsigned *out) {
    Sweep s{out};
    try_shape<16, 16, 16, half, row_major, col_major, float>(s, mem_row_major);
    try_shape<32, 8, 16, half, col_major, row_major, half>(s, mem_col_major);
    try_shape<8, 32, 16, half, row_major, row_major, half, float>(s, mem_row_major);
    try_shape<16, 16, 16, __nv_bfloat16, col_major, row_major, float>(s, mem_col_major);
    try_shape<32, 8, 16, __nv_bfloat16, row_major, col_major, float>(s, mem_row_major);
    try_shape<8, 32, 16, __nv_bfloat16, col_major, col_major, float>(s, mem_col_major);
    try_shape<16, 16, 8, precision::tf32, row_major, row_major, float>(s, mem_row_major);
    try_shape<8, 8, 4, double, col_major, col_major, double>(s, mem_col_major);

    // A tf32 product ignores the low bits of a float that was not rounded first.
    fragment<matrix_a, 16, 16, 8, precision::tf32, row_major> a;
    fragment<matrix_b, 16, 16, 8, precision::tf32, col_major> b;
    fragment<accumulator, 16, 16, 8, float> c;
    fill_fragment(a, 1.2349f), fill_fragment(b, 2), fill_fragment(c, 0);
    mma_sync(c, a, b, c);
    s.put(c.x[0]), s.put(__float_to_tf32(s.next() % 100000));
}
