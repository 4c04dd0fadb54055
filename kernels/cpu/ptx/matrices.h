/* The instructions on matrices that a warp holds between its lanes. A tile has 8 rows, and each row
 * is spread over four neighbouring lanes, with one register in each. */
#pragma once

#include "arithmetic.h"

namespace __kiln::ptx {

/* The address of the half that this lane holds in the low or `high` bits. Each row's address comes
 * from one lane. */
template <class M> u16 *place_in_tile(char *own_row, int tile, int high) {
    u32 row = __kiln_lane() / 4, column = __kiln_lane() % 4 * 2 + high;
    u32 start = __kiln_shuffle(~0u, __cvta_generic_to_shared(own_row),
                               8 * tile + (HAS(trans) ? column : row));
    return (u16 *)__cvta_shared_to_generic(start) + (HAS(trans) ? row : column);
}

template <class M, int count> vector<u32, count> load_tiles(char *row) {
    vector<u32, count> tiles;
#pragma unroll
    for (int k = 0; k < count; k++) {
        u16 *low = place_in_tile<M>(row, k, 0);
        tiles.elements[k] = HAS(trans) ? *low | *place_in_tile<M>(row, k, 1) << 16 : *(u32 *)low;
    }
    return tiles;
}

template <class M, int count> void store_tiles(char *row, vector<u32, count> tiles) {
#pragma unroll
    for (int k = 0; k < 2 * count; k++)
        *place_in_tile<M>(row, k / 2, k % 2) = tiles.elements[k / 2] >> k % 2 * 16;
}

/* The `k`th number in a register. The type u32 stands for tf32 here. */
template <class T, class Word> auto factor(Word word, int k) {
    if constexpr (is_short<T>)
        return get<T, with<>>(word >> 16 * k);
    else if constexpr (__is_same(T, u32))
        return as<float>(word & ~0x1fff);
    else
        return as<T>(word >> 8 * k);
}

template <class S, class R, class Sum, class Word> void add_products(Sum &sum, Word a, Word b) {
#pragma unroll
    for (int k = 0; k < (is_short<S> ? 2 : sizeof a / sizeof(S)); k++) {
        if constexpr (is_real<Sum>)
            sum = fma(factor<S>(a, k), factor<R>(b, k), sum);
        else
            sum += factor<S>(a, k) * factor<R>(b, k);
    }
}

/* a * b + c. `a` has one or two tiles for each tile of `b`, whose tiles hold columns. A lane gets
 * two neighbouring sums in each tile of the result. */
template <class T, class S, class R, class M, class Word, int in_a, int in_b, int in_c>
vector<Word, in_c> multiply_tiles(vector<Word, in_a> a, vector<Word, in_b> b,
                                  vector<Word, in_c> c) {
    constexpr int height = in_a / in_b, packed = 2 * height / in_c;
    u32 row = __kiln_lane() & ~3, column = __kiln_lane() % 4 * 8;
    either<is_real<T>, real<T>, s64> sums[2 * height];
#pragma unroll
    for (int n = 0; n < 2 * height; n++)
        sums[n] = get<T, with<>>(c.elements[n / packed] >> n % packed * 16);
#pragma unroll
    for (int k = 0; k < 4 * in_b; k++) {
        Word left = shuffle(~0u, b.elements[k / 4], column + k % 4),
             right = shuffle(~0u, b.elements[k / 4], column + 4 + k % 4);
#pragma unroll
        for (int n = 0; n < height; n++) {
            Word part = shuffle(~0u, a.elements[k / 4 * height + n], row + k % 4);
            add_products<S, R>(sums[2 * n], part, left);
            add_products<S, R>(sums[2 * n + 1], part, right);
        }
    }
    vector<Word, in_c> result = {};
#pragma unroll
    for (int n = 0; n < 2 * height; n++) {
        if constexpr (!is_real<T> && HAS(satfinite)) sums[n] = clamp<T>(sums[n]);
        result.elements[n / packed] |= as<Word>(put<T, with<>>(sums[n])) << n % packed * 16;
    }
    return result;
}

} // namespace __kiln::ptx
