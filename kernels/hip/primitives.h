/* The calls of kernels/cpu/primitives.h on an AMD GPU.
 *
 * A warp is __KILN_WARP_SIZE neighbouring lanes of a wavefront, so a wavefront of 64 may hold two.
 * Lanes run in lockstep: those that make a call together have already met, and a mask only selects
 * among them. */
#pragma once

#if defined(__GFX8__) || defined(__GFX9__)
#define __KILN_WAVE_SIZE 64
#else
#define __KILN_WAVE_SIZE 32
#endif

#if __KILN_WARP_SIZE > __KILN_WAVE_SIZE
#error "warp_size is 64, but this GPU's wavefronts have 32 lanes"
#endif

#define __KILN_INLINE inline __attribute__((always_inline))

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

__KILN_INLINE unsigned __kiln_wave_lane() {
    unsigned below = __builtin_amdgcn_mbcnt_lo(~0u, 0);
    return __KILN_WAVE_SIZE == 64 ? __builtin_amdgcn_mbcnt_hi(~0u, below) : below;
}
__KILN_INLINE unsigned __kiln_lane() { return __kiln_wave_lane() % __KILN_WARP_SIZE; }

/* Where this thread's warp starts in the wavefront. */
__KILN_INLINE unsigned __kiln_warp_start() {
    return __KILN_WARP_SIZE == __KILN_WAVE_SIZE ? 0 : __kiln_wave_lane() & -__KILN_WARP_SIZE;
}

__KILN_INLINE void __kiln_barrier() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__KILN_INLINE void __kiln_warp_sync(unsigned long long) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__KILN_INLINE unsigned long long __kiln_ballot(unsigned long long mask, bool vote) {
#if __KILN_WAVE_SIZE == 64
    unsigned long long votes = __builtin_amdgcn_ballot_w64(vote) >> __kiln_warp_start();
#else
    unsigned long long votes = __builtin_amdgcn_ballot_w32(vote);
#endif
    return votes & mask & (~0ull >> (64 - __KILN_WARP_SIZE));
}
__KILN_INLINE unsigned long long __kiln_active_mask() { return __kiln_ballot(~0ull, true); }

__KILN_INLINE unsigned __kiln_shuffle(unsigned long long, unsigned value, unsigned from_lane) {
    return __builtin_amdgcn_ds_bpermute((__kiln_warp_start() + from_lane) * 4, value);
}

/* Clang has no built-in for this. s_endpgm would take the whole wavefront along. */
extern "C" __attribute__((device, convergent)) void
__kiln_keep_lane(bool) __asm("llvm.amdgcn.kill");

/* The label tells jit/rtc/code_object.c which functions can raise. */
[[noreturn]] __KILN_INLINE void __kiln_exit() {
    asm volatile("__kiln_exit_%=:" ::: "memory");
    __kiln_keep_lane(false);
    __builtin_unreachable();
}

__KILN_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__KILN_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__KILN_INLINE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

#undef __KILN_INLINE
