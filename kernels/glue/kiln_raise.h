/* kiln_raise, and what assert calls. Every prelude includes this early: it needs only the device's
 * __kiln_stop, or on an AMD GPU its primitives. */
#pragma once

#include "kiln_gpu_abi.h"

#define kiln_raise(...) __kiln_raise(__VA_ARGS__)
#define __KILN_REFUSE_SYNC                                                                         \
    __kiln_raise("a grid-wide sync needs a cooperative launch; wrap the range in "                 \
                 "kiln_cooperative")

struct __kiln_value {
    unsigned kind;
    unsigned long bits;
};

inline __kiln_value __kiln_carry(int x) { return {__KILN_VALUE_INT, (unsigned long)x}; }
inline __kiln_value __kiln_carry(long x) { return {__KILN_VALUE_LONG, (unsigned long)x}; }
inline __kiln_value __kiln_carry(long long x) { return {__KILN_VALUE_LONG, (unsigned long)x}; }
inline __kiln_value __kiln_carry(unsigned x) { return {__KILN_VALUE_UNSIGNED, x}; }
inline __kiln_value __kiln_carry(unsigned long x) { return {__KILN_VALUE_UNSIGNED, x}; }
inline __kiln_value __kiln_carry(unsigned long long x) { return {__KILN_VALUE_UNSIGNED, x}; }
inline __kiln_value __kiln_carry(double x) {
    union {
        double number;
        unsigned long bits;
    } value = {x};
    return {__KILN_VALUE_DOUBLE, value.bits};
}
inline __kiln_value __kiln_carry(const volatile void *x) {
    return {__KILN_VALUE_POINTER, (unsigned long)x};
}
template <int is_number = 0> __kiln_value __kiln_carry(const char *) {
    static_assert(is_number, "kiln_raise carries numbers and pointers, not strings");
    return {};
}

#ifndef __KILN_CPU__

#ifndef __KILN_HIP__
[[noreturn]] __forceinline__ void __kiln_exit() {
    asm volatile("exit;");
    __builtin_unreachable();
}
#endif

/* A template, so that a module has the variable only if it mentions kiln_raise or assert. */
template <int> __attribute__((device)) __kiln_raise_link __kiln_link;

template <unsigned size> void __kiln_store(volatile char (&to)[size], const char *text) {
    unsigned length = 0;
#pragma unroll 1
    for (; length < size - 1 && text[length]; length++) to[length] = text[length];
    to[length] = 0;
}

template <int zero>
__attribute__((always_inline)) inline void __kiln_report(const char *text, unsigned kinds,
                                                         const __kiln_value *values, int count) {
    const __kiln_raise_link &link = __kiln_link<zero>;
    volatile __kiln_raise_report *report = link.report;
#ifdef __KILN_HIP__
    if (report->is_claimed || __atomic_exchange_n(&report->is_claimed, 1, __ATOMIC_RELAXED)) return;
#define __KILN_PLACE_ON(axis)                                                                      \
    (long)__kiln_block_##axis() * __kiln_block_dim_##axis() + __kiln_thread_##axis()
#else
    if (report->is_claimed || atomicExch((unsigned *)&report->is_claimed, 1U)) return;
#define __KILN_PLACE_ON(axis) (long)blockIdx.axis *blockDim.axis + threadIdx.axis
#endif
    __kiln_store(report->kernel, link.kernel);
    __kiln_store(report->message, text);
    report->facts.index[0] = link.start[0] + (__KILN_PLACE_ON(x));
    report->facts.index[1] = link.start[1] + (__KILN_PLACE_ON(y));
    report->facts.index[2] = link.start[2] + (__KILN_PLACE_ON(z));
#undef __KILN_PLACE_ON
    report->facts.kinds = kinds;
#pragma unroll
    for (int k = 0; k < count; k++) report->facts.values[k] = values[k].bits;
    __threadfence_system();
    report->is_written = 1;
}

#endif

template <class... _Vp>
[[noreturn]] __attribute__((always_inline)) inline void __kiln_raise(const char *__text,
                                                                     _Vp... __given) {
    static_assert(sizeof...(_Vp) <= __KILN_MAX_VALUES, "kiln_raise carries at most 8 values");
    const __kiln_value __v[__KILN_MAX_VALUES] = {__kiln_carry(__given)...};
    unsigned __kinds = __v[0].kind | __v[1].kind << 4 | __v[2].kind << 8 | __v[3].kind << 12 |
                       __v[4].kind << 16 | __v[5].kind << 20 | __v[6].kind << 24 |
                       __v[7].kind << 28;
#ifdef __KILN_CPU__
    __kiln_stop(__text, __kinds, __v[0].bits, __v[1].bits, __v[2].bits, __v[3].bits, __v[4].bits,
                __v[5].bits, __v[6].bits, __v[7].bits);
#else
    __kiln_report<0 * sizeof...(_Vp)>(__text, __kinds, __v, sizeof...(_Vp));
    __kiln_exit();
#endif
}
