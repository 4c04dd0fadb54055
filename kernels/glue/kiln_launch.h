/* The device's half of a launch of an index kernel. Every prelude includes this, so it comes before
 * the user's macros. Its own macros are expanded after them, and so use only reserved names. */
#pragma once

#define __KILN_UNUSED __attribute__((__unused__))

/* threadIdx and the like by axis number, for code that follows the user's macros, since `x` may be
 * one of those. */
#define __KILN_BY_AXIS(function, triple)                                                           \
    template <int __axis> __attribute__((always_inline)) inline unsigned function() {              \
        return __axis == 0 ? triple.x : __axis == 1 ? triple.y : triple.z;                         \
    }
__KILN_BY_AXIS(__kiln_own_thread, threadIdx)
__KILN_BY_AXIS(__kiln_own_block, blockIdx)
__KILN_BY_AXIS(__kiln_block_size, blockDim)
__KILN_BY_AXIS(__kiln_grid_size, gridDim)
#undef __KILN_BY_AXIS

/* KILN_FOR becomes
 *   __KILN_INDEX_KERNEL void name(parameters __KILN_INDEX_RANGE(,)) { __KILN_INDICES_1(i) body } */
#define __KILN_INDICES_1(i) __KILN_AWAIT_EARLIER __KILN_INDEX(i, 0, _x)
#define __KILN_INDICES_2(i, j) __KILN_INDICES_1(i) __KILN_INDEX(j, 1, _y)
#define __KILN_INDICES_3(i, j, k) __KILN_INDICES_2(i, j) __KILN_INDEX(k, 2, _z)

#ifdef __KILN_CPU__

template <class T> T __kiln_from_lane(T value, unsigned lane) {
    return __kiln::shuffle(-1, value, lane);
}

/* The back end runs the loops. */
#define __KILN_INDEX_KERNEL extern "C" __global__ __attribute__((__annotate__("kiln_index")))
#define __KILN_INDEX_RANGE(...)
#define __KILN_AWAIT_EARLIER
#define __KILN_INDEX(name, n, axis) __KILN_UNUSED int64_t name = __kiln_index##axis();

#else

#include "kiln_gpu_abi.h"

__forceinline__ long __kiln_start(const __kiln_index_range &range, int n) { return range.start[n]; }
__forceinline__ long __kiln_extent(const __kiln_index_range &range, int n) {
    return range.extent[n];
}

/* A kernel that starts early lets the next one do so too, and waits for the one before it. */
__forceinline__ void __kiln_await_earlier(const __kiln_index_range &range) {
#if __CUDA_ARCH__ >= 900 && !defined(__KILN_HIP__)
    if (range.starts_early)
        asm volatile("griddepcontrol.launch_dependents; griddepcontrol.wait;" ::: "memory");
#endif
}
#define __KILN_AWAIT_EARLIER __kiln_await_earlier(__kiln_range);

/* One thread per index. The back end splits a range that no single grid covers. */
#define __KILN_INDEX_KERNEL extern "C" __global__
#define __KILN_INDEX_RANGE(...) __VA_ARGS__ __kiln_index_range __kiln_range
#define __KILN_INDEX(name, n, axis)                                                                \
    int64_t name =                                                                                 \
        (int64_t)__kiln_own_block<n>() * __kiln_block_size<n>() + __kiln_own_thread<n>();          \
    if (name >= __kiln_extent(__kiln_range, n)) return;                                            \
    name += __kiln_start(__kiln_range, n);

#endif
