/* The instructions on numbers and bits that are more than one expression. */
#pragma once

#include "operands.h"

/* jit/llvm/ptx_calls.c gives each thread its own copy of this variable. */
extern __device__ bool __kiln_ptx_register_carry;

namespace __kiln::ptx {

#define carry __kiln_ptx_register_carry

template <class T> constexpr T highest = bits<sizeof(T)>(-1) >> __is_signed(T);

template <class T, class From> T clamp(From x) {
    if (x < 0) return !__is_signed(T) ? 0 : x < ~s64(highest<T>) ? ~highest<T> : T(x);
    return u64(x) > u64(highest<T>) ? highest<T> : T(x);
}

template <class T> T high_product(T a, T b) {
    if constexpr (sizeof a < 8)
        return wide<T>(a) * b >> 8 * sizeof a;
    else
        return __is_signed(T) ? __mul64hi(a, b) : __umul64hi(a, b);
}

template <class M, class T> T product(T a, T b) {
    return HAS(hi) ? high_product(a, b) : wrapping<T>(a) * b;
}

template <class M, class T> T product24(T a, T b) {
    return wide<T>(T(u32(a) << 8) >> 8) * (T(u32(b) << 8) >> 8) >> 16 * HAS(hi);
}

/* As on a GPU, a subtraction adds the complement, so it sets the flag if it borrows nothing. */
template <class M, class U> U carry_sum(U a, U b, bool incoming) {
    U part = a + b, sum = part + incoming;
    if (HAS(cc)) carry = (part < a) | (sum < part);
    return sum;
}

/* Bit 4a + 2b + c of `table` is the result for those bits. */
inline u32 look_up(u32 a, u32 b, u32 c, u32 table) {
    auto row = [=](int k) {
        return -(table >> k & 1) & (k & 4 ? a : ~a) & (k & 2 ? b : ~b) & (k & 1 ? c : ~c);
    };
    return row(0) | row(1) | row(2) | row(3) | row(4) | row(5) | row(6) | row(7);
}

template <class U> u32 leading_zeros(U x) { return __builtin_clzg(x, int(8 * sizeof x)); }

template <class M, class U> u32 find_bit(U x) {
    return !x ? ~0u : HAS(shiftamt) ? leading_zeros(x) : 8 * sizeof x - 1 - leading_zeros(x);
}

template <class M> u32 count(u32 n) { return HAS(clamp) ? min(n, 32u) : n & 31; }

/* In the dialect, a shift by the width or more moves all bits out. A GPU reads only a byte of a
 * 32-bit field's start and length. */
template <class T> T extract_field(T x, u32 start, u32 length) {
    constexpr u32 width = 8 * sizeof x;
    if (width == 32) start &= 255, length &= 255;
    u32 spare = width - min(length, width);
    return length ? T(wrapping<T>(x >> start) << spare) >> spare : 0;
}

template <class U> U insert_field(U field, U into, u32 start, u32 length) {
    if (sizeof field == 4) start &= 255, length &= 255;
    U mask = ~(~U(0) << length) << start;
    return (into & ~mask) | (field << start & mask);
}

template <class M> u32 permute(u32 low, u32 high, u32 choice) {
    /* Each mode is a table of four selectors. */
    constexpr u64 table = HAS(f4e)    ? 0x6543'5432'4321'3210
                          : HAS(b4e)  ? 0x0123'7012'6701'5670
                          : HAS(rc8)  ? 0x3333'2222'1111'0000
                          : HAS(ecl)  ? 0x3333'3222'3211'3210
                          : HAS(ecr)  ? 0x3210'2210'1110'0000
                          : HAS(rc16) ? 0x3232'1010'3232'1010
                                      : 0;
    if (table) return __byte_perm(low, high, table >> 16 * (choice & 3));
    u32 bytes = __byte_perm(low, high, choice), signs = (bytes >> 7 & 0x01010101) * 255;
    u32 spread = ((choice >> 3 & 1) | (choice << 1 & 0x100) | (choice << 5 & 0x10000) |
                  (choice << 9 & 0x1000000)) *
                 255;
    return (bytes & ~spread) | (signs & spread);
}

/* The video instructions, on the whole word or on each of its `parts`. */
template <class T, class S, class R, class M, int parts, class Operation>
u32 video(u32 a, u32 b, u32 c, Operation operation) {
    constexpr int bytes = 4 / parts;
    typedef either<parts == 1, s64, s32> Exact;
    u32 result = HAS(add) ? c : 0;
#pragma unroll
    for (int shift = 0; shift < 32; shift += 8 * bytes) {
        Exact x = operation(Exact(piece<S, bytes>(a >> shift)), Exact(piece<R, bytes>(b >> shift)));
        if (HAS(sat)) x = clamp<piece<T, bytes>>(x);
        if (HAS(min)) x = min(x, Exact(T(c)));
        if (HAS(max)) x = max(x, Exact(T(c)));
        result += HAS(add) ? u32(x) : u32(bits<bytes>(x)) << shift;
    }
    return result;
}

/* -0 is less than +0. */
template <class M, class T> T least(T a, T b) {
    if (HAS(NaN) && (a != a || b != b)) return a + b;
    return a != a || b < a || (a == b && signbit(b)) ? b : a;
}

/* Zero counts as normal. */
template <class M, class T> bool classify(T x) {
    bool is_subnormal = x == x && flush(x) != x;
    return HAS(finite)       ? isfinite(x)
           : HAS(infinite)   ? isinf(x)
           : HAS(number)     ? x == x
           : HAS(notanumber) ? x != x
           : HAS(normal)     ? isfinite(x) && !is_subnormal
                             : is_subnormal;
}

template <class M, class T> bool compare(T a, T b) {
    bool is_unordered = (a != a) | (b != b);
    return HAS(eq)              ? a == b
           : HAS(ne)            ? (a < b) | (a > b)
           : HAS(lt) || HAS(lo) ? a < b
           : HAS(le) || HAS(ls) ? a <= b
           : HAS(gt) || HAS(hi) ? a > b
           : HAS(ge) || HAS(hs) ? a >= b
           : HAS(equ)           ? is_unordered | (a == b)
           : HAS(neu)           ? a != b
           : HAS(ltu)           ? !(a >= b)
           : HAS(leu)           ? !(a > b)
           : HAS(gtu)           ? !(a <= b)
           : HAS(geu)           ? !(a < b)
                                : is_unordered == HAS(nan);
}

template <class M> bool combine(bool a, bool b) {
    return HAS(and) ? a & b : HAS(or) ? a | b : a ^ b;
}

template <class T> real<T> truth(bool holds) { return is_real<T> ? holds : -holds; }

template <class M, class T> T whole_number(T x) {
    return M::mode == rn ? rint(x) : M::mode == ru ? ceil(x) : M::mode == rd ? floor(x) : trunc(x);
}

/* A 16-bit float is rounded later, by `put`. */
template <class T, class M, class From> auto convert(From x) {
    if constexpr (is_real<From> && (HAS(rni) || HAS(rzi) || HAS(rmi) || HAS(rpi)))
        x = whole_number<M>(x);
    if constexpr (is_short<T>)
        return +x;
    else if constexpr (is_real<T> && is_real<From>)
        return sizeof(T) < sizeof x ? narrow<M::mode>(x) : T(x);
    else if constexpr (is_real<T>)
        return to_float<decltype(+x), T, M::mode>(x);
    else if constexpr (!is_real<From>)
        return HAS(sat) ? clamp<T>(x) : T(x);
    else if constexpr (sizeof(T) >= 4)
        return T(x);
    else
        return x != x ? T((sizeof x == 8) << (8 * sizeof(T) - 1)) : clamp<T>(s32(x));
}

template <class M> u32 to_tf32(float x) {
    u32 all = __float_as_uint(x), half = HAS(rna) ? 0x1000 : HAS(rn) ? 0xfff + (all >> 13 & 1) : 0;
    return (x != x ? 0x7fffffff : all + half) & ~0x1fff;
}

} // namespace __kiln::ptx
