/* The __nv_atomic functions. Each is a relaxed atomic, with the fences that its order asks for. */
#pragma once

#if 1 /* if named: __nv_atomic_* __NV_ATOMIC_* __NV_THREAD_SCOPE_* */

enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define __KILN_SCOPE int scope = __NV_THREAD_SCOPE_SYSTEM

inline void __nv_atomic_thread_fence(int order, __KILN_SCOPE) {
    if (order == __NV_ATOMIC_RELAXED) return;
    if (scope <= __NV_THREAD_SCOPE_CLUSTER)
        __threadfence_block();
    else if (order == __NV_ATOMIC_SEQ_CST)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    else
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

namespace __kiln {

/* The fences before and after an access, which lasts as long as this object. */
struct ordering {
    int order, scope;
    ordering(int order, int scope) : order(order), scope(scope) {
        if (order >= __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
    }
    ~ordering() {
        if (order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(order, scope);
    }
};

/* The unsigned integer of T's size, and the number that CUDA's atomics take in T's place. */
template <size_t bytes> auto word_of() {
    static_assert(bytes <= 8, __KILN_DEVICE_NAME " does not support 128-bit atomics");
    if constexpr (bytes == 1)
        return (unsigned char)0;
    else if constexpr (bytes == 2)
        return (unsigned short)0;
    else if constexpr (bytes == 4)
        return 0u;
    else
        return 0ull;
}
template <class T> using word = decltype(word_of<sizeof(T)>());
template <class T, bool keeps_sign> auto number_of() {
    if constexpr (__is_floating_point(T))
        return T();
    else if constexpr (keeps_sign && __is_signed(T))
        return (__make_signed(word<T>))0;
    else
        return word<T>();
}
template <class T> using unqualified = __remove_cv(T);

} // namespace __kiln

#define __KILN_SCOPED(name, ...)                                                                   \
    (scope <= __NV_THREAD_SCOPE_CLUSTER  ? name##_block(__VA_ARGS__)                               \
     : scope == __NV_THREAD_SCOPE_DEVICE ? name(__VA_ARGS__)                                       \
                                         : name##_system(__VA_ARGS__))
#define __KILN_BITS(x) __builtin_bit_cast(__kiln::word<T>, x)
#define __KILN_VALUE(bits) __builtin_bit_cast(__kiln::unqualified<T>, bits)

#define __KILN_UPDATE(name, atomic, keeps_sign, operand)                                           \
    template <class T>                                                                             \
    __kiln::unqualified<T> __nv_atomic_fetch_##name(T *address, __kiln::unqualified<T> x,          \
                                                    int order, __KILN_SCOPE) {                     \
        typedef decltype(__kiln::number_of<__kiln::unqualified<T>, keeps_sign>()) N;               \
        __kiln::ordering fences(order, scope);                                                     \
        return __KILN_SCOPED(atomic, (N *)address, operand);                                       \
    }                                                                                              \
    template <class T>                                                                             \
    void __nv_atomic_##name(T *address, __kiln::unqualified<T> x, int order, __KILN_SCOPE) {       \
        __nv_atomic_fetch_##name(address, x, order, scope);                                        \
    }
__KILN_UPDATE(add, atomicAdd, false, N(x))
__KILN_UPDATE(sub, atomicAdd, false, -N(x))
__KILN_UPDATE(and, atomicAnd, false, N(x))
__KILN_UPDATE(or, atomicOr, false, N(x))
__KILN_UPDATE(xor, atomicXor, false, N(x))
__KILN_UPDATE(min, atomicMin, true, N(x))
__KILN_UPDATE(max, atomicMax, true, N(x))

template <class T> __kiln::unqualified<T> __nv_atomic_load_n(T *address, int order, __KILN_SCOPE) {
    __kiln::ordering fences(order, scope);
    return __KILN_VALUE(__atomic_load_n((__kiln::word<T> *)address, __ATOMIC_RELAXED));
}
template <class T>
void __nv_atomic_store_n(T *address, __kiln::unqualified<T> x, int order, __KILN_SCOPE) {
    __kiln::ordering fences(order, scope);
    __atomic_store_n((__kiln::word<T> *)address, __KILN_BITS(x), __ATOMIC_RELAXED);
}
template <class T>
__kiln::unqualified<T> __nv_atomic_exchange_n(T *address, __kiln::unqualified<T> x, int order,
                                              __KILN_SCOPE) {
    __kiln::ordering fences(order, scope);
    return __KILN_VALUE(__KILN_SCOPED(atomicExch, (__kiln::word<T> *)address, __KILN_BITS(x)));
}
template <class T>
bool __nv_atomic_compare_exchange_n(T *address, __kiln::unqualified<T> *expected,
                                    __kiln::unqualified<T> x, bool, int order, int, __KILN_SCOPE) {
    __kiln::ordering fences(order, scope);
    auto wanted = __KILN_BITS(*expected);
    auto old = __KILN_SCOPED(atomicCAS, (__kiln::word<T> *)address, wanted, __KILN_BITS(x));
    if (old != wanted) *expected = __KILN_VALUE(old);
    return old == wanted;
}

/* The same, with values passed by address. */
template <class T>
void __nv_atomic_load(T *address, __kiln::unqualified<T> *result, int order, __KILN_SCOPE) {
    *result = __nv_atomic_load_n(address, order, scope);
}
template <class T>
void __nv_atomic_store(T *address, const __kiln::unqualified<T> *x, int order, __KILN_SCOPE) {
    __nv_atomic_store_n(address, *x, order, scope);
}
template <class T>
void __nv_atomic_exchange(T *address, const __kiln::unqualified<T> *x,
                          __kiln::unqualified<T> *result, int order, __KILN_SCOPE) {
    *result = __nv_atomic_exchange_n(address, *x, order, scope);
}
template <class T>
bool __nv_atomic_compare_exchange(T *address, __kiln::unqualified<T> *expected,
                                  const __kiln::unqualified<T> *x, bool is_weak, int order,
                                  int failure_order, __KILN_SCOPE) {
    return __nv_atomic_compare_exchange_n(address, expected, *x, is_weak, order, failure_order,
                                          scope);
}

#undef __KILN_SCOPE
#undef __KILN_SCOPED
#undef __KILN_BITS
#undef __KILN_VALUE
#undef __KILN_UPDATE

#endif
