/* Atomics in their three scopes, the barrier and the clock. */
#pragma once

namespace __kiln {

/* Any pointer may lead to pinned or managed memory, or to another GPU's, and PCIe carries only
 * integer addition, exchange and compare-and-swap. Other atomic instructions lose updates there,
 * except on the GPUs with LLVM's feature "agent-scope-fine-grained-remote-memory-atomics". */
inline bool has_all_atomics(const void *address, int scope) {
#if defined(__gfx942__) || defined(__gfx950__) || defined(__GFX12__)
    if (scope != __HIP_MEMORY_SCOPE_SYSTEM) return true;
#endif
    return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void *)address);
}

template <int scope, class T> bool swap_if(T *address, T &expected, T value) {
    return __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED, scope);
}

template <class T> bool is_change(T old, T wanted) { return wanted != old; }
inline bool is_change(float, float) { return true; }
inline bool is_change(double, double) { return true; }

/* An update that changes nothing is only a load, so a contended minimum or flag rarely swaps. */
template <int scope, class T, class Update> T update_by_swapping(T *address, Update update) {
    T old = __hip_atomic_load(address, __ATOMIC_RELAXED, scope);
    while (is_change(old, update(old)) && !swap_if<scope>(address, old, update(old))) {
    }
    return old;
}

} // namespace __kiln

#define __KILN_FETCH(operation, scope, value)                                                      \
    __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, scope)

/* An atomic that PCIe carries. */
#define __KILN_ATOMIC(T, name, operation, scope, operand)                                          \
    inline T name(T *address, T value) { return __KILN_FETCH(operation, scope, operand); }

/* An atomic that PCIe does not carry. `result` is the new value, in terms of `old`. */
#define __KILN_UPDATE(T, name, scope, instruction, result)                                         \
    inline T name(T *address, T value) {                                                           \
        if (__kiln::has_all_atomics(address, scope)) return instruction;                           \
        return __kiln::update_by_swapping<scope>(address, [=](T old) -> T { return result; });     \
    }
#define __KILN_FETCHING(T, name, operation, scope, result)                                         \
    __KILN_UPDATE(T, name, scope, __KILN_FETCH(operation, scope, value), result)
#define __KILN_WRAPPING(name, operation, scope, scope_name, result)                                \
    __KILN_UPDATE(                                                                                 \
        unsigned, name, scope,                                                                     \
        __builtin_amdgcn_atomic_##operation(address, value, __ATOMIC_RELAXED, scope_name), result)

#define __KILN_CAS(T, name, scope)                                                                 \
    inline T name(T *address, T expected, T value) {                                               \
        __kiln::swap_if<scope>(address, expected, value);                                          \
        return expected;                                                                           \
    }

#define __KILN_FOR_32(X, ...) X(int, __VA_ARGS__) X(unsigned, __VA_ARGS__)
#define __KILN_FOR_WORDS(X, ...) __KILN_FOR_32(X, __VA_ARGS__) X(unsigned long long, __VA_ARGS__)
#define __KILN_FOR_ALL(X, ...) __KILN_FOR_WORDS(X, __VA_ARGS__) X(long long, __VA_ARGS__)

/* The sums of vectors are templates so that a kernel's own definition is chosen first. */
#define __KILN_SCOPE(suffix, scope, scope_name)                                                    \
    __KILN_FOR_WORDS(__KILN_ATOMIC, atomicAdd##suffix, fetch_add, scope, value)                    \
    __KILN_FOR_32(__KILN_ATOMIC, atomicSub##suffix, fetch_add, scope, 0u - value)                  \
    __KILN_FOR_WORDS(__KILN_ATOMIC, atomicExch##suffix, exchange, scope, value)                    \
    __KILN_ATOMIC(float, atomicExch##suffix, exchange, scope, value)                               \
    __KILN_FOR_WORDS(__KILN_CAS, atomicCAS##suffix, scope)                                         \
    __KILN_CAS(unsigned short, atomicCAS##suffix, scope)                                           \
    __KILN_FETCHING(float, atomicAdd##suffix, fetch_add, scope, old + value)                       \
    __KILN_FETCHING(double, atomicAdd##suffix, fetch_add, scope, old + value)                      \
    __KILN_FOR_ALL(__KILN_FETCHING, atomicMin##suffix, fetch_min, scope,                           \
                   value < old ? value : old)                                                      \
    __KILN_FOR_ALL(__KILN_FETCHING, atomicMax##suffix, fetch_max, scope,                           \
                   value > old ? value : old)                                                      \
    __KILN_FOR_ALL(__KILN_FETCHING, atomicAnd##suffix, fetch_and, scope, (old & value))            \
    __KILN_FOR_ALL(__KILN_FETCHING, atomicOr##suffix, fetch_or, scope, old | value)                \
    __KILN_FOR_ALL(__KILN_FETCHING, atomicXor##suffix, fetch_xor, scope, old ^ value)              \
    __KILN_WRAPPING(atomicInc##suffix, inc32, scope, scope_name, old >= value ? 0 : old + 1)       \
    __KILN_WRAPPING(atomicDec##suffix, dec32, scope, scope_name,                                   \
                    !old || old > value ? value : old - 1)                                         \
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

#undef __KILN_FETCH
#undef __KILN_ATOMIC
#undef __KILN_UPDATE
#undef __KILN_FETCHING
#undef __KILN_WRAPPING
#undef __KILN_CAS
#undef __KILN_FOR_32
#undef __KILN_FOR_WORDS
#undef __KILN_FOR_ALL
#undef __KILN_SCOPE

inline void __syncthreads() { __kiln_barrier(); }

/* This fence invalidates the nearest cache. */
inline void __kiln_see_other_blocks() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); }

inline void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }

inline long long clock64() { return __builtin_readcyclecounter(); }
inline clock_t clock() { return __builtin_readcyclecounter(); }
