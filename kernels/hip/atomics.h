/* Atomics in their three scopes, and the barrier. */
#pragma once

#define __KILN_ATOMIC(name, operation, scope, T)                                                   \
    inline T name(T *address, T value) {                                                           \
        return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, scope);                  \
    }
#define __KILN_ATOMIC_32(...) __KILN_ATOMIC(__VA_ARGS__, int) __KILN_ATOMIC(__VA_ARGS__, unsigned)
#define __KILN_ATOMIC_WORDS(...)                                                                   \
    __KILN_ATOMIC_32(__VA_ARGS__) __KILN_ATOMIC(__VA_ARGS__, unsigned long long)
#define __KILN_ATOMIC_ALL(...)                                                                     \
    __KILN_ATOMIC_WORDS(__VA_ARGS__) __KILN_ATOMIC(__VA_ARGS__, long long)
#define __KILN_CAS(name, scope, T)                                                                 \
    inline T name(T *address, T expected, T value) {                                               \
        __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED,          \
                                             __ATOMIC_RELAXED, scope);                             \
        return expected;                                                                           \
    }
#define __KILN_WRAPPING(name, operation, scope_name)                                               \
    inline unsigned name(unsigned *address, unsigned limit) {                                      \
        return __builtin_amdgcn_atomic_##operation(address, limit, __ATOMIC_RELAXED, scope_name);  \
    }

/* The sums of vectors are templates so that a kernel's own definition is chosen first. */
#define __KILN_SCOPE(suffix, scope, scope_name)                                                    \
    __KILN_ATOMIC_WORDS(atomicAdd##suffix, fetch_add, scope)                                       \
    __KILN_ATOMIC(atomicAdd##suffix, fetch_add, scope, float)                                      \
    __KILN_ATOMIC(atomicAdd##suffix, fetch_add, scope, double)                                     \
    __KILN_ATOMIC_32(atomicSub##suffix, fetch_sub, scope)                                          \
    __KILN_ATOMIC_WORDS(atomicExch##suffix, exchange, scope)                                       \
    __KILN_ATOMIC(atomicExch##suffix, exchange, scope, float)                                      \
    __KILN_ATOMIC_ALL(atomicMin##suffix, fetch_min, scope)                                         \
    __KILN_ATOMIC_ALL(atomicMax##suffix, fetch_max, scope)                                         \
    __KILN_ATOMIC_ALL(atomicAnd##suffix, fetch_and, scope)                                         \
    __KILN_ATOMIC_ALL(atomicOr##suffix, fetch_or, scope)                                           \
    __KILN_ATOMIC_ALL(atomicXor##suffix, fetch_xor, scope)                                         \
    __KILN_WRAPPING(atomicInc##suffix, inc32, scope_name)                                          \
    __KILN_WRAPPING(atomicDec##suffix, dec32, scope_name)                                          \
    __KILN_CAS(atomicCAS##suffix, scope, int)                                                      \
    __KILN_CAS(atomicCAS##suffix, scope, unsigned)                                                 \
    __KILN_CAS(atomicCAS##suffix, scope, unsigned short)                                           \
    __KILN_CAS(atomicCAS##suffix, scope, unsigned long long)                                       \
    template <class = void> float2 atomicAdd##suffix(float2 *to, float2 v) {                       \
        return {atomicAdd##suffix(&to->x, v.x), atomicAdd##suffix(&to->y, v.y)};                   \
    }                                                                                              \
    template <class = void> float4 atomicAdd##suffix(float4 *to, float4 v) {                       \
        return {atomicAdd##suffix(&to->x, v.x), atomicAdd##suffix(&to->y, v.y),                    \
                atomicAdd##suffix(&to->z, v.z), atomicAdd##suffix(&to->w, v.w)};                   \
    }

__KILN_SCOPE(_block, __HIP_MEMORY_SCOPE_WORKGROUP, "workgroup")
__KILN_SCOPE(, __HIP_MEMORY_SCOPE_AGENT, "agent")
__KILN_SCOPE(_system, __HIP_MEMORY_SCOPE_SYSTEM, "")

#undef __KILN_ATOMIC
#undef __KILN_ATOMIC_32
#undef __KILN_ATOMIC_WORDS
#undef __KILN_ATOMIC_ALL
#undef __KILN_CAS
#undef __KILN_WRAPPING
#undef __KILN_SCOPE

inline void __syncthreads() { __kiln_barrier(); }

/* This empties the nearest cache. */
inline void __kiln_see_other_blocks() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); }

inline void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }
