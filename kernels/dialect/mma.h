/* wmma: products of small matrices whose items are spread over a warp. The fragments have the sizes
 * and the layouts of an H100's, and the products are made of shuffles and ordinary arithmetic. */
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>

#if __KILN_WARP_SIZE != 32
#error "wmma needs warps of 32 lanes"
#endif

namespace nvcuda::wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

/* Ties round away from zero. */
inline float __float_to_tf32(float x) {
    return __uint_as_float((__float_as_uint(x) + (isfinite(x) ? 0x1000 : 0)) & ~0x1fffu);
}

/* How a type is stored, and the depth `k` and the sums of the products that take it. A word is
 * what a lane holds of one row at a time. */
template <class T> struct __element;
#define __KILN_ELEMENT(T, Stored, Word, Sum, width, depth_, ...)                                   \
    template <> struct __element<T> {                                                              \
        typedef Stored stored;                                                                     \
        typedef Word word;                                                                         \
        typedef Sum sum;                                                                           \
        static constexpr int bits = width, per_word = 8 * sizeof(Word) / width, depth = depth_;    \
        static Sum item(Word w, int place) { return __VA_ARGS__; }                                 \
    }
__KILN_ELEMENT(__half, __half, unsigned, float, 16, 16,
               __half2float(__ushort_as_half(w >> 16 * place)));
__KILN_ELEMENT(__nv_bfloat16, __nv_bfloat16, unsigned, float, 16, 16,
               __uint_as_float(w >> 16 * place << 16));
__KILN_ELEMENT(precision::tf32, float, unsigned, float, 32, 8, __uint_as_float(w & ~0x1fffu));
__KILN_ELEMENT(double, double, double, double, 64, 4, w);
__KILN_ELEMENT(signed char, signed char, unsigned, int, 8, 16, (signed char)(w >> 8 * place));
__KILN_ELEMENT(unsigned char, unsigned char, unsigned, int, 8, 16, w >> 8 * place & 255);
__KILN_ELEMENT(experimental::precision::s4, int, unsigned, int, 4, 32,
               int(w << (28 - 4 * place)) >> 28);
__KILN_ELEMENT(experimental::precision::u4, unsigned, unsigned, int, 4, 32, w >> 4 * place & 15);
__KILN_ELEMENT(experimental::precision::b1, unsigned, unsigned, int, 1, 128, w >> place & 1);
#undef __KILN_ELEMENT

template <class T, class Stored, int count, int stored_count> struct alignas(8) __fragment {
    enum { num_elements = count, num_storage_elements = stored_count };
    typedef T element_type;
    typedef Stored storage_element_type;
    Stored x[stored_count];
};

/* The lanes form 8 groups of 4. In each band of 8 rows of A, or 8 columns of B, a group holds one
 * line, and its lanes take that line's words in turn. */
template <class Use, int m, int n, int k, class T> struct __operand : __element<T> {
    static constexpr bool is_a = __is_same(Use, matrix_a);
    static constexpr int bands = (is_a ? m : n) / 8, steps = k / (4 * __element<T>::per_word);
    static constexpr int words = bands * steps;
    /* A fragment of halves repeats its items until it has 16. */
    static constexpr int count = __is_same(T, __half) ? 16 : words * __element<T>::per_word;
    static constexpr int stored_count =
        count * __element<T>::bits / (8 * sizeof(typename __element<T>::stored));

    static_assert(is_a || __is_same(Use, matrix_b),
                  "a fragment is a matrix_a, a matrix_b or an accumulator");
    static_assert(k == __element<T>::depth && (k == 16 ? m * n == 256 && m % 8 == 0 && n % 8 == 0
                                                       : m == n && m == (k == 8 ? 16 : 8)),
                  "wmma has no fragment of this shape and type");

    static constexpr int word_at(int band, int step) {
        return is_a == (m >= n) && bands > 1 ? band % 2 + 2 * (step + steps * (band / 2))
                                             : step + steps * band;
    }
};

template <class Use, int m, int n, int k, class T, class Layout = void,
          class How = __operand<Use, m, n, k, T>>
using __operand_fragment = __fragment<T, typename How::stored, How::count, How::stored_count>;

template <class Use, int m, int n, int k, class T, class Layout = void>
class fragment : public __operand_fragment<Use, m, n, k, T> {};
template <int m, int n, int k, class T>
class fragment<accumulator, m, n, k, T> : public __fragment<T, T, m * n / 32, m * n / 32> {};

/* Where a lane's item of an accumulator lies. Along the longer side, or the rows of a square, the
 * lane has its group's line of each band. Along the other it has two neighbours in each band. */
template <int m, int n> struct __place {
    static constexpr int long_bands = (m >= n ? m : n) / 8, short_bands = (m >= n ? n : m) / 8;
    static constexpr int index(int long_band, int short_band, int which) {
        return which + 2 * (long_band + long_bands * short_band);
    }
    static unsigned offset(int index, unsigned stride, layout_t layout) {
        unsigned along = index / 2 % long_bands * 8 + __kiln_lane() / 4;
        unsigned across = index / 2 / long_bands * 8 + __kiln_lane() % 4 * 2 + index % 2;
        return (m >= n) == (layout == mem_row_major) ? along * stride + across
                                                     : across * stride + along;
    }
};

template <class T, class Stored, int count, int stored_count>
void fill_fragment(__fragment<T, Stored, count, stored_count> &f,
                   const __kiln::given<Stored> &value) {
    Stored all = value;
    if constexpr (count > stored_count) {
        constexpr unsigned ones = (1u << __element<T>::bits) - 1;
        all = (value & ones) * (~0u / ones);
    }
#pragma unroll
    for (Stored &each : f.x) each = all;
}

template <int m, int n, int k, class T>
void load_matrix_sync(fragment<accumulator, m, n, k, T> &f, const __kiln::given<T> *from,
                      unsigned stride, layout_t layout) {
    __syncwarp();
#pragma unroll
    for (int i = 0; i < f.num_elements; i++)
        f.x[i] = from[__place<m, n>::offset(i, stride, layout)];
    __syncwarp();
}

template <int m, int n, int k, class T>
void store_matrix_sync(__kiln::given<T> *to, const fragment<accumulator, m, n, k, T> &f,
                       unsigned stride, layout_t layout) {
    __syncwarp();
#pragma unroll
    for (int i = 0; i < f.num_elements; i++) to[__place<m, n>::offset(i, stride, layout)] = f.x[i];
    __syncwarp();
}

/* The word that starts `depth` items into a line. */
template <class How, bool is_contiguous>
typename How::word __load_word(const void *from, unsigned line, unsigned depth, unsigned stride) {
    typename How::word w;
    if constexpr (is_contiguous) {
        w = ((const typename How::word *)
                 from)[line * (stride / How::per_word) + depth / How::per_word];
    } else {
        static_assert(How::bits >= 8,
                      "items of less than a byte need a row_major A and a col_major B");
        typename How::stored items[How::per_word];
#pragma unroll
        for (int i = 0; i < How::per_word; i++)
            items[i] = ((const typename How::stored *)from)[(depth + i) * stride + line];
        __builtin_memcpy(&w, items, sizeof w);
    }
    return w;
}

template <class Use, int m, int n, int k, class T, class Layout, class Item>
void load_matrix_sync(fragment<Use, m, n, k, T, Layout> &f, const Item *from, unsigned stride) {
    typedef __operand<Use, m, n, k, T> How;
    static_assert(How::bits < 8 || __is_same(Item, typename How::stored),
                  "the pointer's type is not the fragment's");
    typename How::word words[sizeof f.x / sizeof(typename How::word)];
    __syncwarp();
#pragma unroll
    for (int i = 0; i < How::words; i++) {
        int band = i / How::steps, step = i % How::steps;
        words[How::word_at(band, step)] = __load_word < How,
                                 How::is_a == __is_same(Layout, row_major) >
                                                  (from, band * 8 + __kiln_lane() / 4,
                                                   (step * 4 + __kiln_lane() % 4) * How::per_word,
                                                   stride);
    }
#pragma unroll
    for (int i = How::words; i < sizeof words / sizeof *words; i++)
        words[i] = words[i - How::words];
    __builtin_memcpy(f.x, words, sizeof words);
    __syncwarp();
}

/* The word that lane `turn` of a group holds of a band. */
template <class How>
typename How::word __fetch(const void *items, int band, int step, unsigned group, int turn) {
    typename How::word w;
    __builtin_memcpy(&w, (const char *)items + sizeof w * How::word_at(band, step), sizeof w);
    return __kiln::shuffle(~0u, w, group * 4 + turn);
}

/* Calls add(sum, word, word) with all the words that meet in each of this lane's sums. */
template <int m, int n, class Long, class Short, class Sum, class Add>
void __multiply(Sum *sums, const void *longer, const void *shorter, Add add) {
#pragma unroll
    for (int step = 0; step < Long::steps; step++)
        for (int turn = 0; turn < 4; turn++) {
            typename Long::word lines[Long::bands];
#pragma unroll
            for (int i = 0; i < Long::bands; i++)
                lines[i] = __fetch<Long>(longer, i, step, __kiln_lane() / 4, turn);
#pragma unroll
            for (int j = 0; j < 2 * Short::bands; j++) {
                auto other =
                    __fetch<Short>(shorter, j / 2, step, __kiln_lane() % 4 * 2 + j % 2, turn);
#pragma unroll
                for (int i = 0; i < Long::bands; i++)
                    add(sums[__place<m, n>::index(i, j / 2, j % 2)], lines[i], other);
            }
        }
}

template <int m, int n, int k, class T, class Sum, class Add>
void __product(Sum *sums, const void *a, const void *b, Add add) {
    typedef __operand<matrix_a, m, n, k, T> A;
    typedef __operand<matrix_b, m, n, k, T> B;
    if constexpr (m >= n)
        __multiply<m, n, A, B>(sums, a, b, add);
    else
        __multiply<m, n, B, A>(sums, b, a, add);
}

template <class T> T __widened(T x) { return x; }
inline float __widened(__half x) { return __half2float(x); }

/* `saturates` is for integers. */
template <int m, int n, int k, class T, class LayoutA, class LayoutB, class C, class D>
void mma_sync(fragment<accumulator, m, n, k, D> &d,
              const fragment<matrix_a, m, n, k, T, LayoutA> &a,
              const fragment<matrix_b, m, n, k, T, LayoutB> &b,
              const fragment<accumulator, m, n, k, C> &c, bool saturates = false) {
    typedef __element<T> E;
    typedef typename E::sum Sum;
    static_assert(E::bits > 1, "bits are multiplied by bmma_sync");
    static_assert(__is_same(decltype(__widened(*c.x)), Sum) &&
                      __is_same(decltype(__widened(*d.x)), Sum),
                  "wmma cannot sum these products in this type");
    Sum sums[m * n / 32] = {};
    if constexpr (!__is_integral(Sum))
#pragma unroll
        for (int i = 0; i < m * n / 32; i++) sums[i] = __widened(c.x[i]);
    __product<m, n, k, T>(sums, a.x, b.x, [](Sum &sum, auto x, auto y) {
#pragma unroll
        for (int place = 0; place < E::per_word; place++)
            if constexpr (__is_same(Sum, double))
                sum = fma(x, y, sum);
            else
                sum += E::item(x, place) * E::item(y, place);
    });
#pragma unroll
    for (int i = 0; i < m * n / 32; i++)
        if constexpr (__is_integral(Sum))
            d.x[i] =
                saturates ? __builtin_elementwise_add_sat(sums[i], c.x[i]) : 0u + sums[i] + c.x[i];
        else if constexpr (__is_same(D, __half))
            d.x[i] = __float2half(sums[i]);
        else
            d.x[i] = sums[i];
}

template <class T = experimental::precision::b1>
void bmma_sync(fragment<accumulator, 8, 8, 128, int> &d,
               const fragment<matrix_a, 8, 8, 128, T, row_major> &a,
               const fragment<matrix_b, 8, 8, 128, T, col_major> &b,
               const fragment<accumulator, 8, 8, 128, int> &c,
               experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
               experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
    unsigned sums[] = {(unsigned)c.x[0], (unsigned)c.x[1]};
    __product<8, 8, 128, T>(sums, a.x, b.x, [=](unsigned &sum, unsigned x, unsigned y) {
        sum += __popc(operation == experimental::bmmaBitOpXOR ? x ^ y : x & y);
    });
    d.x[0] = sums[0], d.x[1] = sums[1];
}

} // namespace nvcuda::wmma
