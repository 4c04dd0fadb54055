/* The names of gcc's own that nvcc and Clang know, and NVRTC does not. */
#pragma once

#define __asm__ asm
#define __alignof(...) alignof(__VA_ARGS__)
#define __alignof__(...) alignof(__VA_ARGS__)

#define __builtin_popcount __popc
#define __builtin_popcountl __popcll
#define __builtin_popcountll __popcll
#define __builtin_clz __clz
#define __builtin_clzl __clzll
#define __builtin_clzll __clzll
#define __builtin_ffs __ffs
#define __builtin_ffsl __ffsll
#define __builtin_ffsll __ffsll
#define __builtin_ctz(...) (__ffs(__VA_ARGS__) - 1)
#define __builtin_ctzl(...) (__ffsll(__VA_ARGS__) - 1)
#define __builtin_ctzll(...) (__ffsll(__VA_ARGS__) - 1)

#define __builtin_inf() ((double)__KILN_INFINITY)
#define __builtin_inff() __KILN_INFINITY
#define __builtin_huge_val() ((double)__KILN_INFINITY)
#define __builtin_huge_valf() __KILN_INFINITY
#define __builtin_nan(payload) ((double)__KILN_NAN)
#define __builtin_nanf(payload) __KILN_NAN
#define __builtin_offsetof offsetof
#define __builtin_memcpy memcpy
#define __builtin_memset memset
