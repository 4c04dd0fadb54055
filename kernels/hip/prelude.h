/* What every kernel for an AMD GPU sees before its first line: all that NVRTC offers with no
 * include. hipRTC's own header is left out, since its vector types, half precision and warp masks
 * are not CUDA's and change between releases. Instead the CPU's dialect, which is plain Clang code,
 * is put on top of AMD's primitives, atomics and math library. */
#pragma once
#pragma clang system_header

#pragma clang force_cuda_host_device begin

#define __KILN_HIP__ 1
#define __KILN_DEVICE_NAME "the HIP back end"
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ 800

#include "primitives.h"

#include "kiln_raise.h"

#include "kiln_base.h"
#include "kiln_builtin/language.h"

#undef __launch_bounds__
#define __KILN_FIRST(first, ...) first
#define __launch_bounds__(...)                                                                     \
    __attribute__((amdgpu_flat_work_group_size(1, __KILN_FIRST(__VA_ARGS__, 0))))

#include "kiln_builtin/vectors.h"

#include "kiln_builtin/indices.h"

#include "atomics.h"
#include "kiln_builtin/barrier_votes.h"
#include "kiln_builtin/cache_hints.h"
#include "kiln_builtin/integers.h"
#include "kiln_builtin/ordered_atomics.h"
#include "kiln_builtin/packed.h"
#include "kiln_builtin/refusals.h"
#include "kiln_builtin/refused_textures.h"
#include "kiln_builtin/runtime_types.h"
#include "kiln_builtin/warp.h"
#include "ocml.h"

__KILN_REFUSED("named barriers") void __barrier_sync(unsigned);
__KILN_REFUSED("named barriers") void __barrier_sync_count(unsigned, unsigned);
__KILN_REFUSED("named barriers") void __kiln_barrier_arrive(unsigned, unsigned);
__KILN_REFUSED("the global timer") unsigned long long __kiln_nanoseconds();
__KILN_REFUSED("the device heap (malloc, free, new and delete)") void *malloc(size_t);
__KILN_REFUSED("the device heap (malloc, free, new and delete)") void free(void *);
__KILN_REFUSED("GPU address spaces") unsigned __isGlobal(const void *);
__KILN_REFUSED("GPU address spaces") unsigned __isShared(const void *);
__KILN_REFUSED("GPU address spaces") size_t __cvta_generic_to_shared(const void *);

/* These replace Clang's implicit declarations, which would fail only in the linker. */
#pragma clang force_cuda_host_device end
__KILN_REFUSED("the device heap (new and delete)") __device__ void *operator new(size_t);
__KILN_REFUSED("the device heap (new and delete)") __device__ void *operator new[](size_t);
/* Every virtual destructor refers to this, though without `new` there is nothing to delete. */
__device__ inline void operator delete(void *object) noexcept {
    if (object)
        __kiln_raise(__KILN_DEVICE_NAME " does not support the device heap (new and delete)");
}
__device__ inline void operator delete(void *object, size_t) noexcept { operator delete(object); }
#pragma clang force_cuda_host_device begin

#include "kiln_builtin/dpx.h"

#include "kiln_launch.h"

#include "kiln_builtin/strict.h"
