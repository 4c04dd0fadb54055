/* The device's half of a launch: index kernels and kiln_raise. Every prelude includes this, on the
 * CPU after primitives.h. It needs nothing else from the dialect. */
#pragma once

#define kiln_raise(message) __kiln_raise(message)

/* KILN_FOR becomes
 *   __KILN_INDEX_KERNEL void name(parameters __KILN_INDEX_RANGE(,)) { __KILN_FOR_1(body); }
 * where `body` is a lambda of the indices that holds copies of the parameters. */
#ifdef __KILN_CPU__

/* The back end runs the loops. */
#define __KILN_INDEX_KERNEL extern "C" __global__ __attribute__((annotate("kiln_index")))
#define __KILN_INDEX_RANGE(...)
#define __KILN_FOR_1(body) body(__kiln_index_x())
#define __KILN_FOR_2(body) body(__kiln_index_x(), __kiln_index_y())
#define __KILN_FOR_3(body) body(__kiln_index_x(), __kiln_index_y(), __kiln_index_z())

#else

#include "kiln_gpu_abi.h"

/* One thread per index. The back end splits a range that no single grid covers. */
#define __KILN_INDEX_KERNEL extern "C" __global__
#define __KILN_INDEX_RANGE(...) __VA_ARGS__ __kiln_index_range __kiln_range
#define __KILN_OFFSET(axis) ((long)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define __KILN_INSIDE(n, axis) (__KILN_OFFSET(axis) < __kiln_range.extent[n])
#define __KILN_INDEX(n, axis) (__kiln_range.start[n] + __KILN_OFFSET(axis))
#define __KILN_FOR_1(body)                                                                         \
    if (__KILN_INSIDE(0, x)) body(__KILN_INDEX(0, x))
#define __KILN_FOR_2(body)                                                                         \
    if (__KILN_INSIDE(0, x) && __KILN_INSIDE(1, y)) body(__KILN_INDEX(0, x), __KILN_INDEX(1, y))
#define __KILN_FOR_3(body)                                                                         \
    if (__KILN_INSIDE(0, x) && __KILN_INSIDE(1, y) && __KILN_INSIDE(2, z))                         \
    body(__KILN_INDEX(0, x), __KILN_INDEX(1, y), __KILN_INDEX(2, z))

/* Templates, so that a module has the variable only if something in it can raise. */
template <int> __device__ __kiln_raise_link __kiln_raised;

template <int unused = 0> [[noreturn]] __device__ __noinline__ void __kiln_raise(const char *text) {
    __kiln_raise_link &link = __kiln_raised<unused>;
    volatile __kiln_raise_report *report = link.report;
    if (atomicExch(link.claim, 1U) == 0) {
        unsigned length = 0;
        for (; text[length] && length < sizeof report->message - 1; length++)
            report->message[length] = text[length];
        report->message[length] = 0;
        report->kernel = link.kernel;
        __threadfence_system();
        report->is_raised = 1;
    }
    asm volatile("exit;");
    __builtin_unreachable();
}

#endif
