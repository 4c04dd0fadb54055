/* CUDA's early names for some intrinsics. They are templates, so that a kernel's own function of
 * the same name is chosen first. */
#pragma once
#pragma clang system_header

template <class = void> int syncthreads_count(bool vote) { return __syncthreads_count(vote); }
template <class = void> bool syncthreads_and(bool vote) { return __syncthreads_and(vote); }
template <class = void> bool syncthreads_or(bool vote) { return __syncthreads_or(vote); }

#define __KILN_ROUNDED(name, ...)                                                                  \
    (mode == cudaRoundNearest  ? __##name##_rn(__VA_ARGS__)                                        \
     : mode == cudaRoundZero   ? __##name##_rz(__VA_ARGS__)                                        \
     : mode == cudaRoundPosInf ? __##name##_ru(__VA_ARGS__)                                        \
                               : __##name##_rd(__VA_ARGS__))
#define __KILN_ARITHMETIC(name)                                                                    \
    template <class = void>                                                                        \
    double name(double a, double b, cudaRoundMode mode = cudaRoundNearest) {                       \
        return __KILN_ROUNDED(name, a, b);                                                         \
    }
#define __KILN_CONVERSION(name, To, From, usual)                                                   \
    template <class = void> To name(From x, cudaRoundMode mode = usual) {                          \
        return __KILN_ROUNDED(name, x);                                                            \
    }
__KILN_ARITHMETIC(dadd)
__KILN_ARITHMETIC(dsub)
__KILN_ARITHMETIC(dmul)
__KILN_CONVERSION(double2int, int, double, cudaRoundZero)
__KILN_CONVERSION(double2uint, unsigned, double, cudaRoundZero)
__KILN_CONVERSION(double2ll, long long, double, cudaRoundZero)
__KILN_CONVERSION(double2ull, unsigned long long, double, cudaRoundZero)
__KILN_CONVERSION(ll2double, double, long long, cudaRoundNearest)
__KILN_CONVERSION(ull2double, double, unsigned long long, cudaRoundNearest)
#undef __KILN_ROUNDED
#undef __KILN_ARITHMETIC
#undef __KILN_CONVERSION

template <class = void> double int2double(int x, cudaRoundMode = cudaRoundNearest) { return x; }
template <class = void> double uint2double(unsigned x, cudaRoundMode = cudaRoundNearest) {
    return x;
}
template <class = void> double float2double(float x, cudaRoundMode = cudaRoundNearest) { return x; }
