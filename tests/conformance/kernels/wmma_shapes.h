// For the kernels that try wmma. The items are small integers, so every sum is exact. Which lane
// holds which item is part of the answer.
#pragma once

#include "sweep.h"

#include <mma.h>
using namespace nvcuda::wmma;

__shared__ __align__(32) double room[3][1024];

template <class Fragment> __device__ void put_items(Sweep &s, const Fragment &f) {
    unsigned hash = f.num_elements;
    for (int i = 0; i < f.num_storage_elements; i++) hash = hash * 31 + (int)f.x[i];
    s.put(hash);
}

template <int m, int n, int k, class T, class LayoutA, class LayoutB, class C, class D = C>
__device__ void try_shape(Sweep &s, layout_t layout) {
    enum { STRIDE = 32 };
    fragment<matrix_a, m, n, k, T, LayoutA> a;
    fragment<matrix_b, m, n, k, T, LayoutB> b;
    fragment<accumulator, m, n, k, C> c;
    fragment<accumulator, m, n, k, D> d;
    auto *items = (typename decltype(a)::storage_element_type *)room[0];
    C *start = (C *)room[1];
    D *result = (D *)room[2];
    __syncthreads();
    for (int i = threadIdx.x; i < 32 * STRIDE; i += 32)
        items[i] = int(s.next() % 15) - 7, start[i] = s.next() % 64, result[i] = 0;
    __syncthreads();
    load_matrix_sync(a, items, STRIDE);
    load_matrix_sync(b, items, STRIDE);
    load_matrix_sync(c, start, STRIDE, layout);
    mma_sync(d, a, b, c);
    store_matrix_sync(result, d, STRIDE, layout);
    __syncthreads();
    unsigned hash = 0;
    for (int i = threadIdx.x; i < 32 * STRIDE; i += 32) hash = hash * 31 + (int)result[i];
    put_items(s, a), put_items(s, b), put_items(s, d), s.put(hash);
}
