/* What the CPU compiler itself implements. The rest of the CPU dialect is ordinary code on top of
 * these calls, Clang's math and __atomic builtins, and libm. jit/llvm/primitive.h lists the same
 * names for the passes. */
#pragma once

#define __KILN_QUERY extern "C" __attribute__((device, const, nothrow))
#define __KILN_ACTION extern "C" __attribute__((device, nothrow))

__KILN_QUERY unsigned __kiln_thread_x(), __kiln_thread_y(), __kiln_thread_z();
__KILN_QUERY unsigned __kiln_block_x(), __kiln_block_y(), __kiln_block_z();
__KILN_QUERY unsigned __kiln_block_dim_x(), __kiln_block_dim_y(), __kiln_block_dim_z();
__KILN_QUERY unsigned __kiln_grid_dim_x(), __kiln_grid_dim_y(), __kiln_grid_dim_z();

/* The thread's place in its warp, which has __KILN_WARP_SIZE lanes. */
__KILN_QUERY unsigned __kiln_lane();

/* An index kernel's indices, with the start of the range added. */
__KILN_QUERY long __kiln_index_x(), __kiln_index_y(), __kiln_index_z();

/* A constant: whether the code is for the checker. */
__KILN_QUERY bool __kiln_is_checked();

/* 1 / sqrt(x), within 2 ulp. */
__KILN_QUERY float __kiln_rsqrtf(float x);

/* Waits for every thread of the block that has not returned. */
__KILN_ACTION void __kiln_barrier();

/* One lane of a warp calls this for all of them; see named_barriers.h. */
__KILN_ACTION unsigned kiln_cpu_named_barrier(unsigned id, unsigned threads, unsigned waits,
                                              unsigned votes);

/* Nanoseconds, from an arbitrary start. */
__KILN_ACTION unsigned long kiln_cpu_clock();

/* These are the runtime's own; see jit/wire/cpu_abi.h. */
__KILN_QUERY unsigned kiln_cpu_is_cooperative();
__KILN_ACTION void kiln_cpu_join_grid();
__KILN_ACTION void *kiln_cpu_heap_take(unsigned long bytes);
__KILN_ACTION unsigned kiln_cpu_heap_give_back(void *pointer);

inline bool __kiln_is_cooperative() { return kiln_cpu_is_cooperative(); }
/* In a cooperative launch, waits for every thread of the grid. */
inline void __kiln_grid_barrier() { kiln_cpu_join_grid(), __kiln_barrier(); }

/* Each of these waits for the lanes of `mask` that exist and have not returned. Disjoint groups of
 * lanes may call one together, each with its own mask. */
__KILN_ACTION void __kiln_warp_sync(unsigned long long mask);
__KILN_ACTION unsigned long long __kiln_ballot(unsigned long long mask, bool vote);
__KILN_ACTION unsigned __kiln_shuffle(unsigned long long mask, unsigned value, unsigned from_lane);

/* The lanes that make this call together. */
__KILN_ACTION unsigned long long __kiln_active_mask();

/* CUDA's atomicInc and atomicDec. */
__KILN_ACTION unsigned __kiln_atomic_inc(unsigned *address, unsigned limit);
__KILN_ACTION unsigned __kiln_atomic_dec(unsigned *address, unsigned limit);

/* Stops this thread and fails the queue's next wait. `message` is a string literal, and the rest is
 * as in __kiln_raise_facts. */
__KILN_ACTION __attribute__((noreturn)) void
__kiln_stop(const char *message, unsigned kinds, unsigned long, unsigned long, unsigned long,
            unsigned long, unsigned long, unsigned long, unsigned long, unsigned long);

#undef __KILN_QUERY
#undef __KILN_ACTION
