/* Intrinsics on the bytes and halfwords of a word: dot products and the SIMD video instructions. */
#pragma once

namespace __kiln {

typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
typedef unsigned short u16;

/* Part k of a word or of a small vector. */
template <class T, class Word> int part(Word word, int k) {
    return T(__builtin_bit_cast(unsigned, word) >> 8 * sizeof(T) * k);
}

template <class A, class B, class X, class Y> unsigned dot(X a, Y b, int first, unsigned sum) {
#pragma unroll
    for (int k = 0; k < 4 / sizeof(A); k++) sum += part<A>(a, k) * part<B>(b, first + k);
    return sum;
}

} // namespace __kiln

#define __KILN_DOT(name, Sum, X, Y, A, B, first)                                                   \
    template <class = void> Sum name(X a, Y b, Sum sum) {                                          \
        return __kiln::dot<__kiln::A, __kiln::B>(a, b, first, sum);                                \
    }
#define __KILN_DOTS(name, vector, bits, first)                                                     \
    __KILN_DOT(name, int, int, int, s##bits, s8, first)                                            \
    __KILN_DOT(name, int, vector, char4, s##bits, s8, first)                                       \
    __KILN_DOT(name, unsigned, unsigned, unsigned, u##bits, u8, first)                             \
    __KILN_DOT(name, unsigned, u##vector, uchar4, u##bits, u8, first)
__KILN_DOTS(__dp4a, char4, 8, 0)
__KILN_DOTS(__dp2a_lo, short2, 16, 0)
__KILN_DOTS(__dp2a_hi, short2, 16, 2)
#undef __KILN_DOT
#undef __KILN_DOTS

#if 1 /* if named: __vabs* __vadd* __vavg* __vcmp* __vhadd* __vmax* __vmin* __vneg* __vsad*        \
         __vset* __vsub* __vi* */
namespace __kiln {

enum part_operation {
    plus,
    minus,
    distance,
    lesser,
    greater,
    mean,
    floor_mean,
    eq,
    ne,
    lt,
    le,
    gt,
    ge
};
enum part_result { wrapped, saturated, masked, summed };

template <class T, part_operation operation, part_result kind>
unsigned parts(unsigned x, unsigned y) {
    constexpr int bits = 8 * sizeof(T), low = T(-1) < 0 ? -(1 << (bits - 1)) : 0,
                  ones = (1 << bits) - 1;
    unsigned result = 0;
#pragma unroll
    for (int k = 0; k < 32 / bits; k++) {
        int a = part<T>(x, k), b = part<T>(y, k);
        int choices[] = {a + b,        a - b,
                         abs(a - b),   min(a, b),
                         max(a, b),    (a + b + (a + b >= 0)) >> 1,
                         (a + b) >> 1, a == b,
                         a != b,       a<b, a <= b, a> b,
                         a >= b};
        int value = choices[operation];
        if (kind == saturated) value = max(low, min(value, low + ones));
        if (kind == masked) value = -value;
        result += kind == summed ? value : unsigned(value & ones) << bits * k;
    }
    return result;
}

} // namespace __kiln

/* These are templates, so that only the ones in use are compiled. */
#define __KILN_PARTS(name, Part, operation, kind, first, ...)                                      \
    template <class = void> unsigned __v##name(__VA_ARGS__) {                                      \
        return __kiln::parts<__kiln::Part, __kiln::operation, __kiln::kind>(first, b);             \
    }
#define __KILN_UNARY(name, operation, kind)                                                        \
    __KILN_PARTS(name##2, s16, operation, kind, 0, unsigned b)                                     \
    __KILN_PARTS(name##4, s8, operation, kind, 0, unsigned b)
#define __KILN_BINARY(name, sign, operation, kind)                                                 \
    __KILN_PARTS(name##2, sign##16, operation, kind, a, unsigned a, unsigned b)                    \
    __KILN_PARTS(name##4, sign##8, operation, kind, a, unsigned a, unsigned b)
#define __KILN_SIGNS(name, operation, kind)                                                        \
    __KILN_BINARY(name##s, s, operation, kind) __KILN_BINARY(name##u, u, operation, kind)
#define __KILN_ORDER(test)                                                                         \
    __KILN_SIGNS(cmp##test, test, masked) __KILN_SIGNS(set##test, test, wrapped)

__KILN_UNARY(abs, distance, wrapped)
__KILN_UNARY(absss, distance, saturated)
__KILN_UNARY(neg, minus, wrapped)
__KILN_UNARY(negss, minus, saturated)
__KILN_BINARY(add, u, plus, wrapped)
__KILN_BINARY(addss, s, plus, saturated)
__KILN_BINARY(addus, u, plus, saturated)
__KILN_BINARY(sub, u, minus, wrapped)
__KILN_BINARY(subss, s, minus, saturated)
__KILN_BINARY(subus, u, minus, saturated)
__KILN_BINARY(haddu, u, floor_mean, wrapped)
__KILN_BINARY(cmpeq, u, eq, masked)
__KILN_BINARY(cmpne, u, ne, masked)
__KILN_BINARY(seteq, u, eq, wrapped)
__KILN_BINARY(setne, u, ne, wrapped)
__KILN_SIGNS(absdiff, distance, wrapped)
__KILN_SIGNS(sad, distance, summed)
__KILN_SIGNS(avg, mean, wrapped)
__KILN_SIGNS(min, lesser, wrapped)
__KILN_SIGNS(max, greater, wrapped)
__KILN_ORDER(lt)
__KILN_ORDER(le)
__KILN_ORDER(gt)
__KILN_ORDER(ge)

#undef __KILN_PARTS
#undef __KILN_UNARY
#undef __KILN_BINARY
#undef __KILN_SIGNS
#undef __KILN_ORDER
#endif
