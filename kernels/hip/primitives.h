/* The calls of kernels/cpu/primitives.h on an AMD GPU. */
#pragma once

#include "wavefront.h"

extern "C" __attribute__((device, const)) unsigned long __ockl_get_num_groups(unsigned axis);

#define __KILN_AXIS(axis, number)                                                                  \
    __KILN_INLINE unsigned __kiln_thread_##axis() {                                                \
        return __builtin_amdgcn_workitem_id_##axis();                                              \
    }                                                                                              \
    __KILN_INLINE unsigned __kiln_block_##axis() {                                                 \
        return __builtin_amdgcn_workgroup_id_##axis();                                             \
    }                                                                                              \
    __KILN_INLINE unsigned __kiln_block_dim_##axis() {                                             \
        return __builtin_amdgcn_workgroup_size_##axis();                                           \
    }                                                                                              \
    __KILN_INLINE unsigned __kiln_grid_dim_##axis() { return __ockl_get_num_groups(number); }
__KILN_AXIS(x, 0)
__KILN_AXIS(y, 1)
__KILN_AXIS(z, 2)
#undef __KILN_AXIS

__KILN_INLINE void __kiln_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" __attribute__((device, const)) int __ockl_grid_is_valid();
extern "C" __attribute__((device, convergent)) void __ockl_grid_sync();
__KILN_INLINE bool __kiln_is_cooperative() { return __ockl_grid_is_valid(); }
__KILN_INLINE void __kiln_grid_barrier() { __ockl_grid_sync(); }

/* Stops one lane. Clang has no built-in for this, and s_endpgm would end the whole wavefront. */
extern "C" __attribute__((device, convergent)) void
__kiln_keep_lane(bool) __asm("llvm.amdgcn.kill");

/* The label tells jit/rtc/hip/code_object.c which functions can raise. */
[[noreturn]] __KILN_INLINE void __kiln_exit() {
    asm volatile("__kiln_exit_%=:" ::: "memory");
    __kiln_keep_lane(false);
    __builtin_unreachable();
}

__KILN_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__KILN_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__KILN_INLINE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

#undef __KILN_INLINE
