/* Address spaces. The CPU has only one, so an address in another space is the pointer itself. */
#pragma once

#if 1 /* if named: __isGlobal __isShared __isLocal __isConstant __isGridConstant __cvta_*          \
         __nvvm_get_smem_pointer */

/* The prefix makes these plain calls of the runtime; see jit/wire/cpu_abi.h. */
extern "C" __attribute__((device, const, nothrow)) unsigned
__kiln_libm_kiln_cpu_space(size_t address, size_t shared),
    __kiln_libm_kiln_cpu_dynamic_shared_bytes();
#define __kiln_dynamic_shared_bytes __kiln_libm_kiln_cpu_dynamic_shared_bytes

inline size_t __kiln_shared_origin() {
    extern __shared__ char __kiln_dynamic_shared[];
    return (size_t)__kiln_dynamic_shared;
}

inline unsigned __kiln_space(const void *pointer) {
    return __kiln_libm_kiln_cpu_space((size_t)pointer, __kiln_shared_origin());
}
inline unsigned __isGlobal(const void *pointer) { return __kiln_space(pointer) == 0; }
inline unsigned __isShared(const void *pointer) { return __kiln_space(pointer) == 1; }
inline unsigned __isLocal(const void *pointer) { return __kiln_space(pointer) == 2; }

/* libcu++ mentions these, so they are refused only where a kernel reaches them. */
inline unsigned __isConstant(const void *pointer) {
    unsigned answer;
    asm("isspacep.const %0, %1;" : "=r"(answer) : "l"(pointer));
    return answer;
}
inline unsigned __isGridConstant(const void *pointer) {
    unsigned answer;
    asm("isspacep.param %0, %1;" : "=r"(answer) : "l"(pointer));
    return answer;
}

#define __KILN_SPACE(name)                                                                         \
    inline size_t __cvta_generic_to_##name(const void *pointer) { return (size_t)pointer; }        \
    inline void *__cvta_##name##_to_generic(size_t address) { return (void *)address; }
__KILN_SPACE(global)
__KILN_SPACE(local)
__KILN_SPACE(constant)
#undef __KILN_SPACE

/* Kernels keep only 32 bits of a shared address. The block's own memory supplies the rest. */
inline size_t __cvta_generic_to_shared(const void *pointer) { return (unsigned)(size_t)pointer; }
inline void *__cvta_shared_to_generic(size_t address) {
    return (void *)(__kiln_shared_origin() + int(address - __kiln_shared_origin()));
}
extern "C" inline unsigned __nvvm_get_smem_pointer(void *pointer) { return (size_t)pointer; }

#endif
