/* The DPX intrinsics, for dynamic programming: minima and maxima of two or three integers, or of
 * pairs of 16-bit ones. A name that ends in _relu gives no less than 0. */
#pragma once

#if 1 /* if named: __vimax* __vimin* __viaddm* __vibm* */

/* They are templates, so that only the ones in use are compiled. */
#define __KILN_DPX_OF_THREE(end, suffix, T, best, add, finish)                                     \
    template <class = void> T __vi##end##3_##suffix(T a, T b, T c) {                               \
        return finish(best(best(a, b), c));                                                        \
    }                                                                                              \
    template <class = void> T __viadd##end##_##suffix(T a, T b, T c) {                             \
        return finish(best(add(a, b), c));                                                         \
    }
#define __KILN_SUM(a, b) decltype(a)(0u + a + b)
#define __KILN_RELU(x) max(x, 0)
#define __KILN_RELU2(x) __vmaxs2(x, 0)

/* __vibmax and __vibmin also say whether `a` is the result. */
#define __KILN_DPX_WITH_CHOICE(end, sign, T)                                                       \
    template <class = void> T __vib##end##_##sign##32(T a, T b, bool *is_a) {                      \
        return *is_a = end(a, b) == a, end(a, b);                                                  \
    }                                                                                              \
    template <class = void>                                                                        \
    unsigned __vib##end##_##sign##16x2(unsigned a, unsigned b, bool *high_is_a, bool *low_is_a) {  \
        unsigned best = __v##end##sign##2(a, b);                                                   \
        return *high_is_a = !((best ^ a) >> 16), *low_is_a = !((best ^ a) << 16), best;            \
    }

#define __KILN_DPX(end)                                                                            \
    __KILN_DPX_OF_THREE(end, s32, int, end, __KILN_SUM, )                                          \
    __KILN_DPX_OF_THREE(end, u32, unsigned, end, __KILN_SUM, )                                     \
    __KILN_DPX_OF_THREE(end, s32_relu, int, end, __KILN_SUM, __KILN_RELU)                          \
    __KILN_DPX_OF_THREE(end, s16x2, unsigned, __v##end##s2, __vadd2, )                             \
    __KILN_DPX_OF_THREE(end, u16x2, unsigned, __v##end##u2, __vadd2, )                             \
    __KILN_DPX_OF_THREE(end, s16x2_relu, unsigned, __v##end##s2, __vadd2, __KILN_RELU2)            \
    __KILN_DPX_WITH_CHOICE(end, s, int)                                                            \
    __KILN_DPX_WITH_CHOICE(end, u, unsigned)                                                       \
    template <class = void> int __vi##end##_s32_relu(int a, int b) {                               \
        return __KILN_RELU(end(a, b));                                                             \
    }                                                                                              \
    template <class = void> unsigned __vi##end##_s16x2_relu(unsigned a, unsigned b) {              \
        return __KILN_RELU2(__v##end##s2(a, b));                                                   \
    }
__KILN_DPX(min)
__KILN_DPX(max)

#undef __KILN_DPX_OF_THREE
#undef __KILN_SUM
#undef __KILN_RELU
#undef __KILN_RELU2
#undef __KILN_DPX_WITH_CHOICE
#undef __KILN_DPX

#endif
