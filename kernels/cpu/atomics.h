/* Atomics, fences, the barrier and the clock. */
#pragma once

#define __KILN_ATOMIC(name, operation, T)                                                          \
    inline T name(T *address, T value) { return operation(address, value, __ATOMIC_RELAXED); }
#define __KILN_ATOMIC_32(name, operation)                                                          \
    __KILN_ATOMIC(name, operation, int)                                                            \
    __KILN_ATOMIC(name, operation, unsigned)
#define __KILN_ATOMIC_ALL(name, operation)                                                         \
    __KILN_ATOMIC_32(name, operation)                                                              \
    __KILN_ATOMIC(name, operation, long long)                                                      \
    __KILN_ATOMIC(name, operation, unsigned long long)

__KILN_ATOMIC_32(atomicAdd, __atomic_fetch_add)
__KILN_ATOMIC(atomicAdd, __atomic_fetch_add, unsigned long long)
__KILN_ATOMIC(atomicAdd, __atomic_fetch_add, float)
__KILN_ATOMIC(atomicAdd, __atomic_fetch_add, double)
__KILN_ATOMIC_32(atomicSub, __atomic_fetch_sub)
__KILN_ATOMIC_32(atomicExch, __atomic_exchange_n)
__KILN_ATOMIC(atomicExch, __atomic_exchange_n, unsigned long long)
__KILN_ATOMIC_ALL(atomicMin, __atomic_fetch_min)
__KILN_ATOMIC_ALL(atomicMax, __atomic_fetch_max)
__KILN_ATOMIC_ALL(atomicAnd, __atomic_fetch_and)
__KILN_ATOMIC_ALL(atomicOr, __atomic_fetch_or)
__KILN_ATOMIC_ALL(atomicXor, __atomic_fetch_xor)

inline float atomicExch(float *address, float value) {
    return __builtin_bit_cast(float, atomicExch((int *)address, __builtin_bit_cast(int, value)));
}
inline unsigned atomicInc(unsigned *address, unsigned limit) {
    return __kiln_atomic_inc(address, limit);
}
inline unsigned atomicDec(unsigned *address, unsigned limit) {
    return __kiln_atomic_dec(address, limit);
}

#define __KILN_CAS(T)                                                                              \
    inline T atomicCAS(T *address, T expected, T value) {                                          \
        __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,            \
                                    __ATOMIC_RELAXED);                                             \
        return expected;                                                                           \
    }
__KILN_CAS(int)
__KILN_CAS(unsigned)
__KILN_CAS(unsigned short)
__KILN_CAS(unsigned long long)

/* Each member is added on its own, as on the GPU. These two are templates so that a kernel's own
 * definition, meant for GPUs that lack them, is chosen first. */
template <class = void> float2 atomicAdd(float2 *to, float2 v) {
    return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y)};
}
template <class = void> float4 atomicAdd(float4 *to, float4 v) {
    return {atomicAdd(&to->x, v.x), atomicAdd(&to->y, v.y), atomicAdd(&to->z, v.z),
            atomicAdd(&to->w, v.w)};
}

/* Every CPU atomic has system scope. */
#define __KILN_SCOPES(name)                                                                        \
    template <class T, class... V> T name##_block(T *address, V... values) {                       \
        return name(address, values...);                                                           \
    }                                                                                              \
    template <class T, class... V> T name##_system(T *address, V... values) {                      \
        return name(address, values...);                                                           \
    }
__KILN_SCOPES(atomicAdd)
__KILN_SCOPES(atomicSub)
__KILN_SCOPES(atomicExch)
__KILN_SCOPES(atomicMin)
__KILN_SCOPES(atomicMax)
__KILN_SCOPES(atomicAnd)
__KILN_SCOPES(atomicOr)
__KILN_SCOPES(atomicXor)
__KILN_SCOPES(atomicInc)
__KILN_SCOPES(atomicDec)
__KILN_SCOPES(atomicCAS)

#undef __KILN_ATOMIC
#undef __KILN_ATOMIC_32
#undef __KILN_ATOMIC_ALL
#undef __KILN_CAS
#undef __KILN_SCOPES

/* One CPU thread runs a whole block, so only the compiler could reorder within it. */
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
#define __threadfence_system __threadfence
#define __kiln_see_other_blocks __threadfence_block

/* Clang has a built-in function of this name, which cannot be redefined. */
#define __syncthreads __kiln_barrier

/* A sleep of no time is within what CUDA promises. */
inline void __nanosleep(unsigned) { __threadfence_block(); }

/* The clock ticks once a nanosecond, as if the device ran at 1 GHz. */
inline unsigned long long __kiln_nanoseconds() { return kiln_cpu_clock(); }
inline long long clock64() { return kiln_cpu_clock(); }
inline clock_t clock() { return kiln_cpu_clock(); }
