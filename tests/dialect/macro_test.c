/* Macro kernels that use CUDA's names. Built as C and as C++, and with CUDA's own headers before
 * and after <kiln/dialect.h>. */
#ifdef CUDA_HEADERS_FIRST
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#endif

#include <kiln/dialect.h>

#ifdef CUDA_HEADERS_LAST
#include <cuda_runtime.h>
#include <device_launch_parameters.h>
#endif

#include "tests/support/support.h"

#include <string.h>

#define THREADS 64

/* clang-format off */
KILN_COMMON(
    static const __constant__ int weights[2] = {10, 1};

    static __device__ int warp_sum(int v) {
        for (int by = warpSize / 2; by > 0; by /= 2) v += __shfl_xor_sync(0xffffffffU, v, by);
        return v;
    }
    static __host__ __device__ __forceinline__ float clamped(float x) { return max(0, min(x, 2.5F)); }
)

/* NOLINTBEGIN(clang-analyzer-core.*): other threads fill shared memory. */
KILN_KERNEL(mirror, (int *restrict out), {
    __shared__ int fixed[64];
    __shared__ int last;
    extern __shared__ int sized[];
    int t = (int)threadIdx.x;
    fixed[t] = t;
    sized[t] = 2 * t;
    if (t == 0) last = (int)blockDim.x - 1;
    __syncthreads();
    out[t] = fixed[last - t] * weights[0] + sized[last - t] * weights[1];
})
/* NOLINTEND(clang-analyzer-core.*) */

KILN_KERNEL(cooperate, (unsigned *counts, double *total, int *slots), {
    int t = (int)threadIdx.x, sum = warp_sum(t);
    slots[atomicAdd(&counts[0], 1)] = __shfl_sync(0xffffffffU, sum, 3, 8) > 0;
    __syncwarp();
    atomicMax_block(&counts[1], __reduce_add_sync(0xffffffffU, t));
    __syncwarp(0xffffffffU);
    atomicAdd(total, __shfl_down_sync(0xffffffffU, 0.5, 1));
    atomicCAS(&counts[2], 0, __popc(__ballot_sync(0xffffffffU, t % 4 == 0)));
    counts[3] = __syncthreads_count(t < 5);
})

KILN_FOR(blend, (i), (const float4 *in, float2 *out, int n), {
    float4 v = __ldg(&in[min(i + 1, n - 1)]);
    out[i] = make_float2(clamped(v.x) + __fmul_rn(v.y, rsqrtf(4)), (float)(pow(v.z, 2.0) + sqrt(n * n)));
})

KILN_FOR(turn, (i), (kiln_complex *z, kiln_complexf *w, kiln_complex by), {
    z[i] = kiln_cdiv(kiln_cmul(z[i], by), kiln_cmplx(0, 1e200));
    w[i] = kiln_csubf(kiln_cexpf(kiln_conjf(w[i])), kiln_cmplxf(kiln_cabsf(w[i]), kiln_cargf(w[i])));
})
/* clang-format on */

static void shared_memory_is_shared(void **state) {
    (void)state;
    int *out = (int *)test_zeros(THREADS * sizeof *out);
    kiln_range range = kiln_blocks(1, THREADS);
    range.shared_bytes = THREADS * sizeof(int);
    assert_ok(KILN_LAUNCH(test_queue, mirror, range, out));
    assert_ok(kiln_queue_wait(test_queue));
    for (int t = 0; t < THREADS; t++) assert_int_equal(out[t], 12 * (THREADS - 1 - t));
}

static void atomics_and_warp_functions_keep_their_types(void **state) {
    (void)state;
    unsigned *counts = (unsigned *)test_zeros(4 * sizeof *counts);
    double *total = (double *)test_zeros(sizeof *total);
    int *slots = (int *)test_zeros(THREADS * sizeof *slots);
    assert_ok(KILN_LAUNCH(test_queue, cooperate, kiln_blocks(1, THREADS), counts, total, slots));
    assert_ok(kiln_queue_wait(test_queue));
    const unsigned want[] = {THREADS, (32 + 63) * 16, 8, 5};
    assert_memory_equal(counts, want, sizeof want);
    assert_true(*total == THREADS * 0.5);
    for (int t = 0; t < THREADS; t++) assert_int_equal(slots[t], 1);
}

static void vectors_and_mixed_arithmetic_work_as_on_the_host(void **state) {
    (void)state;
    float4 *in = (float4 *)test_zeros(3 * sizeof *in);
    float2 *out = (float2 *)test_zeros(3 * sizeof *out);
    in[1] = make_float4(-1, 6, 4, 0);
    in[2] = make_float4(9, 2, 5, 0);
    assert_ok(KILN_LAUNCH(test_queue, blend, kiln_over(3), in, out, 3));
    assert_ok(kiln_queue_wait(test_queue));
    const float want[] = {3, 19, 3.5F, 28, 3.5F, 28};
    for (size_t i = 0; i < 3; i++) {
        assert_float_equal(out[i].x, want[2 * i], 1e-5F);
        assert_float_equal(out[i].y, want[2 * i + 1], 1e-5F);
    }
    assert_true(clamped(9) == 2.5F && clamped(NAN) == 2.5F && rsqrt(0.25) == 2);
}

static void complex_types_are_laid_out_as_in_c(void **state) {
    (void)state;
    __extension__ typedef double _Complex c_double;
    __extension__ typedef float _Complex c_float;
    assert_true(sizeof(kiln_complex) == sizeof(c_double) &&
                __alignof__(kiln_complex) == __alignof__(c_double));
    assert_true(sizeof(kiln_complexf) == sizeof(c_float) &&
                __alignof__(kiln_complexf) == __alignof__(c_float));

    c_double given = 1;
    __imag__ given = 2;
    kiln_complex *z = (kiln_complex *)test_zeros(sizeof *z);
    kiln_complexf *w = (kiln_complexf *)test_zeros(sizeof *w);
    memcpy(z, &given, sizeof given);
    *w = kiln_cmplxf(0, 2);
    assert_ok(KILN_LAUNCH(test_queue, turn, kiln_over(1), z, w, kiln_cmplx(3e200, 4e200)));
    assert_ok(kiln_queue_wait(test_queue));
    assert_true(kiln_cabs(kiln_csub(*z, kiln_cmplx(10, 5))) < 1e-14);
    assert_float_equal(w->re, cosf(2) - 2, 1e-5F);
    assert_float_equal(w->im, -sinf(2) - acosf(0), 1e-5F);
}

TEST_MAIN(cmocka_unit_test(shared_memory_is_shared),
          cmocka_unit_test(atomics_and_warp_functions_keep_their_types),
          cmocka_unit_test(vectors_and_mixed_arithmetic_work_as_on_the_host),
          cmocka_unit_test(complex_types_are_laid_out_as_in_c))
