/* The device's half of a launch of an index kernel. Every prelude includes this. */
#pragma once

/* KILN_FOR becomes
 *   __KILN_INDEX_KERNEL void name(parameters __KILN_INDEX_RANGE(,)) { __KILN_INDICES_1(i) body } */
#define __KILN_INDICES_1(i) __KILN_INDEX(i, 0, x)
#define __KILN_INDICES_2(i, j) __KILN_INDICES_1(i) __KILN_INDEX(j, 1, y)
#define __KILN_INDICES_3(i, j, k) __KILN_INDICES_2(i, j) __KILN_INDEX(k, 2, z)

/* For the static_asserts that compare a macro kernel's types with the host's. As in GNU C, the
 * size of void is 1. */
template <class T> constexpr unsigned long __kiln_base_size(T *) { return sizeof(T); }
constexpr unsigned long __kiln_base_size(const void *) { return 1; }
constexpr unsigned long __kiln_base_size(void *) { return 1; }

#ifdef __KILN_CPU__

/* The back end runs the loops. */
#define __KILN_INDEX_KERNEL extern "C" __global__ __attribute__((annotate("kiln_index")))
#define __KILN_INDEX_RANGE(...)
#define __KILN_INDEX(name, n, axis) [[maybe_unused]] int64_t name = __kiln_index_##axis();

#else

#include "kiln_gpu_abi.h"

/* One thread per index. The back end splits a range that no single grid covers. */
#define __KILN_INDEX_KERNEL extern "C" __global__
#define __KILN_INDEX_RANGE(...) __VA_ARGS__ __kiln_index_range __kiln_range
#define __KILN_INDEX(name, n, axis)                                                                \
    int64_t name = (int64_t)blockIdx.axis * blockDim.axis + threadIdx.axis;                        \
    if (name >= __kiln_range.extent[n]) return;                                                    \
    name += __kiln_range.start[n];

#endif
