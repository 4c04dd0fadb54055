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

template <class T, part_operation operation, part_result kind = wrapped>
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

template <class T, part_operation operation, part_result kind> unsigned parts_from_0(unsigned x) {
    return parts<T, operation, kind>(0, x);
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

/* Macros, since a function for each would slow every compile. */
#define __vabs2 __kiln::parts_from_0<__kiln::s16, __kiln::distance, __kiln::wrapped>
#define __vabs4 __kiln::parts_from_0<__kiln::s8, __kiln::distance, __kiln::wrapped>
#define __vabsss2 __kiln::parts_from_0<__kiln::s16, __kiln::distance, __kiln::saturated>
#define __vabsss4 __kiln::parts_from_0<__kiln::s8, __kiln::distance, __kiln::saturated>
#define __vneg2 __kiln::parts_from_0<__kiln::s16, __kiln::minus, __kiln::wrapped>
#define __vneg4 __kiln::parts_from_0<__kiln::s8, __kiln::minus, __kiln::wrapped>
#define __vnegss2 __kiln::parts_from_0<__kiln::s16, __kiln::minus, __kiln::saturated>
#define __vnegss4 __kiln::parts_from_0<__kiln::s8, __kiln::minus, __kiln::saturated>
#define __vadd2 __kiln::parts<__kiln::u16, __kiln::plus>
#define __vadd4 __kiln::parts<__kiln::u8, __kiln::plus>
#define __vaddss2 __kiln::parts<__kiln::s16, __kiln::plus, __kiln::saturated>
#define __vaddss4 __kiln::parts<__kiln::s8, __kiln::plus, __kiln::saturated>
#define __vaddus2 __kiln::parts<__kiln::u16, __kiln::plus, __kiln::saturated>
#define __vaddus4 __kiln::parts<__kiln::u8, __kiln::plus, __kiln::saturated>
#define __vsub2 __kiln::parts<__kiln::u16, __kiln::minus>
#define __vsub4 __kiln::parts<__kiln::u8, __kiln::minus>
#define __vsubss2 __kiln::parts<__kiln::s16, __kiln::minus, __kiln::saturated>
#define __vsubss4 __kiln::parts<__kiln::s8, __kiln::minus, __kiln::saturated>
#define __vsubus2 __kiln::parts<__kiln::u16, __kiln::minus, __kiln::saturated>
#define __vsubus4 __kiln::parts<__kiln::u8, __kiln::minus, __kiln::saturated>
#define __vhaddu2 __kiln::parts<__kiln::u16, __kiln::floor_mean>
#define __vhaddu4 __kiln::parts<__kiln::u8, __kiln::floor_mean>
#define __vabsdiffs2 __kiln::parts<__kiln::s16, __kiln::distance>
#define __vabsdiffs4 __kiln::parts<__kiln::s8, __kiln::distance>
#define __vsads2 __kiln::parts<__kiln::s16, __kiln::distance, __kiln::summed>
#define __vsads4 __kiln::parts<__kiln::s8, __kiln::distance, __kiln::summed>
#define __vavgs2 __kiln::parts<__kiln::s16, __kiln::mean>
#define __vavgs4 __kiln::parts<__kiln::s8, __kiln::mean>
#define __vmins2 __kiln::parts<__kiln::s16, __kiln::lesser>
#define __vmins4 __kiln::parts<__kiln::s8, __kiln::lesser>
#define __vmaxs2 __kiln::parts<__kiln::s16, __kiln::greater>
#define __vmaxs4 __kiln::parts<__kiln::s8, __kiln::greater>
#define __vcmplts2 __kiln::parts<__kiln::s16, __kiln::lt, __kiln::masked>
#define __vcmplts4 __kiln::parts<__kiln::s8, __kiln::lt, __kiln::masked>
#define __vsetlts2 __kiln::parts<__kiln::s16, __kiln::lt>
#define __vsetlts4 __kiln::parts<__kiln::s8, __kiln::lt>
#define __vcmples2 __kiln::parts<__kiln::s16, __kiln::le, __kiln::masked>
#define __vcmples4 __kiln::parts<__kiln::s8, __kiln::le, __kiln::masked>
#define __vsetles2 __kiln::parts<__kiln::s16, __kiln::le>
#define __vsetles4 __kiln::parts<__kiln::s8, __kiln::le>
#define __vcmpgts2 __kiln::parts<__kiln::s16, __kiln::gt, __kiln::masked>
#define __vcmpgts4 __kiln::parts<__kiln::s8, __kiln::gt, __kiln::masked>
#define __vsetgts2 __kiln::parts<__kiln::s16, __kiln::gt>
#define __vsetgts4 __kiln::parts<__kiln::s8, __kiln::gt>
#define __vcmpges2 __kiln::parts<__kiln::s16, __kiln::ge, __kiln::masked>
#define __vcmpges4 __kiln::parts<__kiln::s8, __kiln::ge, __kiln::masked>
#define __vsetges2 __kiln::parts<__kiln::s16, __kiln::ge>
#define __vsetges4 __kiln::parts<__kiln::s8, __kiln::ge>
#define __vabsdiffu2 __kiln::parts<__kiln::u16, __kiln::distance>
#define __vabsdiffu4 __kiln::parts<__kiln::u8, __kiln::distance>
#define __vsadu2 __kiln::parts<__kiln::u16, __kiln::distance, __kiln::summed>
#define __vsadu4 __kiln::parts<__kiln::u8, __kiln::distance, __kiln::summed>
#define __vavgu2 __kiln::parts<__kiln::u16, __kiln::mean>
#define __vavgu4 __kiln::parts<__kiln::u8, __kiln::mean>
#define __vminu2 __kiln::parts<__kiln::u16, __kiln::lesser>
#define __vminu4 __kiln::parts<__kiln::u8, __kiln::lesser>
#define __vmaxu2 __kiln::parts<__kiln::u16, __kiln::greater>
#define __vmaxu4 __kiln::parts<__kiln::u8, __kiln::greater>
#define __vcmpltu2 __kiln::parts<__kiln::u16, __kiln::lt, __kiln::masked>
#define __vcmpltu4 __kiln::parts<__kiln::u8, __kiln::lt, __kiln::masked>
#define __vsetltu2 __kiln::parts<__kiln::u16, __kiln::lt>
#define __vsetltu4 __kiln::parts<__kiln::u8, __kiln::lt>
#define __vcmpleu2 __kiln::parts<__kiln::u16, __kiln::le, __kiln::masked>
#define __vcmpleu4 __kiln::parts<__kiln::u8, __kiln::le, __kiln::masked>
#define __vsetleu2 __kiln::parts<__kiln::u16, __kiln::le>
#define __vsetleu4 __kiln::parts<__kiln::u8, __kiln::le>
#define __vcmpgtu2 __kiln::parts<__kiln::u16, __kiln::gt, __kiln::masked>
#define __vcmpgtu4 __kiln::parts<__kiln::u8, __kiln::gt, __kiln::masked>
#define __vsetgtu2 __kiln::parts<__kiln::u16, __kiln::gt>
#define __vsetgtu4 __kiln::parts<__kiln::u8, __kiln::gt>
#define __vcmpgeu2 __kiln::parts<__kiln::u16, __kiln::ge, __kiln::masked>
#define __vcmpgeu4 __kiln::parts<__kiln::u8, __kiln::ge, __kiln::masked>
#define __vsetgeu2 __kiln::parts<__kiln::u16, __kiln::ge>
#define __vsetgeu4 __kiln::parts<__kiln::u8, __kiln::ge>
#define __vcmpeq2 __kiln::parts<__kiln::u16, __kiln::eq, __kiln::masked>
#define __vcmpeq4 __kiln::parts<__kiln::u8, __kiln::eq, __kiln::masked>
#define __vseteq2 __kiln::parts<__kiln::u16, __kiln::eq>
#define __vseteq4 __kiln::parts<__kiln::u8, __kiln::eq>
#define __vcmpne2 __kiln::parts<__kiln::u16, __kiln::ne, __kiln::masked>
#define __vcmpne4 __kiln::parts<__kiln::u8, __kiln::ne, __kiln::masked>
#define __vsetne2 __kiln::parts<__kiln::u16, __kiln::ne>
#define __vsetne4 __kiln::parts<__kiln::u8, __kiln::ne>
