/* The steps from Clang's IR to objects. main.c has their order. */
#pragma once

#include "ir.h"
#include "jit/wire/cpu_abi.h"
#include "jit/wire/request.h"
#include "jit/wire/result.h"

/* Kernel number N becomes the function THREAD_PREFIX "N", which takes the packed arguments and runs
 * one thread. */
#define THREAD_PREFIX "kiln.thread."
#define INDEXED_ATTRIBUTE "kiln-indexed"
#define SYMBOL_ATTRIBUTE "kiln-symbol"
#define MOST_THREADS_ATTRIBUTE "kiln-most-threads"
ir_value thread_function(ir_unit *u, unsigned kernel); /* NULL past the last */

/* target.c. target_named returns NULL for an unknown name, and ignores a suffix. LLVM knows only
 * the targets that were registered, and target_register must be called while only one thread
 * runs. */
const ir_isa *target_named(const char *name);
void target_register(const ir_isa *isa);
/* Gives the module the target's layout, but with 32 bits as the widest native integer. Otherwise
 * LLVM would widen sums of ints to 64 bits, and forget that they cannot overflow. */
void target_favour_ints(ir_unit *u);

/* unit.c. Fails, with a message, for an unknown target. */
bool unit_open(ir_unit *u, const kiln_jit_request *request, FILE *log);
void unit_close(ir_unit *u);
/* A constant struct, whose fields must all be 8 bytes long. */
ir_value unit_record(ir_unit *u, ir_value *fields, unsigned count);
ir_value unit_constant(ir_unit *u, const char *name, ir_value value);
/* With KILN_DUMP_PASSES set in the environment, checks the IR and adds it to that file. */
void unit_dump(ir_unit *u, const char *after);
/* With `listings`, adds the final IR and assembly there as EXECUTOR.ll and EXECUTOR.s. */
LLVMMemoryBufferRef unit_emit(ir_unit *u, const char *executor, kiln_jit_reply *listings);

/* ptx_calls.c. lower_inline_ptx comes first of all. A statement that it cannot translate stays, and
 * ptx_fault then says why. */
void lower_inline_ptx(ir_unit *u);
const char *ptx_fault(ir_unit *u, ir_value call);
/* The carry flag, and the registers that several statements use, are global variables at first.
 * After inlining, localize_ptx_registers gives each function its own. */
bool has_ptx_registers(ir_unit *u);
void localize_ptx_registers(ir_unit *u);

/* retarget.c. Turns the module into host IR with one address space. Only what the thread functions
 * and the `variables` use is kept. */
enum { NVPTX_SHARED_SPACE = 3, NVPTX_CONSTANT_SPACE = 4 };
void add_thread_function(ir_unit *u, ir_value kernel, const kiln_param *params, unsigned number,
                         bool indexed);
void retarget(ir_unit *u, ir_list *variables); /* which it updates */

/* semantics.c. Gives operations the meaning they have on a GPU, and tells LLVM what it may assume.
 */
void apply_gpu_semantics(ir_unit *u, bool no_contraction);

/* rounding.c. Decides which multiplies and adds are fused, and leaves LLVM no further freedom with
 * floating-point results. */
void settle_rounding(ir_unit *u);

/* undefined.c. define_operations must run before any of LLVM's passes. It gives a value to wide
 * shifts, divisions by zero, bools that are neither 0 nor 1, and casts of arrays to vectors. */
void define_operations(ir_unit *u);
/* Run it after each pass that promotes variables to SSA values. */
void zero_unset_values(ir_unit *u);
/* Like LLVM, NVRTC simplifies sums and products on the assumption that they do not overflow. But on
 * a GPU, a loop that ends when its counter wraps does end. So this drops that assumption for loop
 * counters, and keeps it for array indices. */
void wrap_loop_counters(ir_unit *u);
/* Keeps INT_MIN / -1 from trapping. It comes after optimising, which the guards would hinder. */
void wrap_signed_divisions(ir_unit *u);
/* Puts a return in place of each `unreachable`, where the processor would run on into other
 * code. */
void return_at_unreachable(ir_unit *u, ir_value function);

/* arguments.c */
void read_arguments_in_place(ir_unit *u);
/* Where a kernel starts by assuming an argument's value, puts that value in its place. LLVM would
 * do so too late to unroll a loop. */
void apply_assumed_arguments(ir_unit *u);

/* returns.c. It must run before any of LLVM's passes. */
void return_large_structs_in_memory(ir_unit *u);

/* leaves.c. propose_leaves runs before inlining, and returns whether it made any. Once they are
 * optimised, settle_leaves marks the calls to inline after all. Inline and simplify after it. */
bool propose_leaves(ir_unit *u);
void settle_leaves(ir_unit *u);

/* optimize.c. Inlines all that it can, and optimises the code of one thread. */
void optimize_threads(ir_unit *u);
void simplify_threads(ir_unit *u);
bool has_address_taken(ir_value function);
/* Inlines, and leaves every access to memory as it is. */
void inline_as_written(ir_unit *u);

/* instrument.c. For the checker, instrument_threads runs in place of optimize_threads, and
 * drop_helpers_returns runs before it. */
void instrument_threads(ir_unit *u);
void drop_helpers_returns(ir_unit *u, const ir_list *kernels);
/* instrument_origins.c. Makes the checker watch the accesses through this restrict parameter. */
void note_restrict(ir_unit *u, ir_value parameter);
/* instrument.c. If `value` is the address that the checker returned for an access, gives the
 * original address. Otherwise it gives NULL. */
ir_value checked_address(ir_value value);

/* reach.c. Fills in the kernel's reach and outline. */
void find_reach(ir_unit *u, ir_value function, const ir_list *variables, kiln_jit_kernel *kernel);

/* debug.c. Returns where to insert a function's set-up code, so that a debugger still stops with
 * the arguments in place. */
ir_value after_prologue(ir_value function);
/* Both build at the builder's position, if the function has debug information. */
void describe_indices(ir_unit *u, ir_value function, ir_value self);
void describe_shared(ir_unit *u, ir_value function, ir_value variable, ir_value address);

/* Whether to skip some loop optimisations. Each barrier becomes a loop, and LLVM's analysis of a
 * function's loops takes quadratic time. */
bool has_many_loops(ir_unit *u);
/* Sets LLVM's options for the whole process, to suit the unit's module. `u` may be NULL. They hold
 * until the next link. */
void configure_llvm(ir_unit *u);

/* lockstep.c. mark_lockstep runs after the optimiser. needs_lockstep says whether the lanes of a
 * warp must make this access together. */
void mark_lockstep(ir_unit *u);
bool needs_lockstep(ir_unit *u, ir_value i);

/* survey.c. The KILN_CPU_* flags of a thread function. */
uint64_t survey_thread(ir_unit *u, ir_value function);
/* Notes, for survey_thread, which kernels use the x axis only as a global index. It must run before
 * instcombine, which takes that sum apart. */
void mark_reshapeable(ir_unit *u);
/* Whether it is blockIdx.x * blockDim.x + threadIdx.x. */
bool is_global_index(ir_value v);
/* It may be wrong to say yes, unless the basic blocks are sorted. */
bool may_loop(ir_unit *u, ir_value function);
/* Whether it calls a function of the program that was not inlined. */
bool calls_own_code(ir_value i);
/* Whether a thread may be polling at this instruction for another thread's write. */
bool is_yield_point(ir_value i);
/* Reports what the CPU cannot run. */
void refuse_unsupported(ir_unit *u);
uint64_t private_bytes(ir_unit *u, ir_value function);

/* reference.c. Lowers the module for the reference executor, and adds its kiln_cpu_module. */
void build_reference(ir_unit *u, LLVMMemoryBufferRef bitcode); /* which may be NULL */

/* These build that executor's calls, for a warp function with these operands and before an access
 * to this address. `site` must rise along the code. */
ir_value build_warp_call(ir_unit *u, ir_value call, const ir_value *operands, unsigned site);
void build_yield(ir_unit *u, ir_value access, ir_value address, unsigned site);

/* vector/vet.c. Says why the function must run on the reference executor, or returns NULL. */
const char *vet_instructions(ir_unit *u, ir_value function);

/* vector/vectorize.c. Replaces the thread functions with vector code. If `variant` is "", each
 * kernel gets the code for the usual block shapes. Otherwise only the variant that it names is
 * built. */
void build_vector_code(ir_unit *u, const char *variant);

/* shared.c. A constant that holds the addresses of shared variables, such as the initialiser `{a,
 * b}`, differs from block to block. This gives each function that uses such a constant its own
 * copy. It must run before any of LLVM's passes. */
void localize_shared_tables(ir_unit *u);
/* place_shared lays out the shared variables that `function` uses, below `base(function)` and after
 * the `taken` bytes. It records their places in `offsets`, and returns the new total. */
typedef ir_value shared_base(ir_unit *u, ir_value function);
void expose_shared_uses(ir_unit *u);
uint64_t place_shared(ir_unit *u, ir_value function, shared_base *base, ir_map *offsets,
                      uint64_t taken);
/* What those variables need without padding. */
uint64_t declared_shared_bytes(ir_unit *u, const ir_map *offsets);
/* One CPU thread runs a whole block, so atomics on memory that only the block can see become plain
 * accesses. */
void relax_local_atomics(ir_unit *u, ir_value function);

/* arm_order.c. These do nothing for other processors. needs_acquire tells whether later accesses
 * must stay behind this one, because it may be reading another block's flag. */
bool needs_acquire(ir_unit *u, ir_value i);
void build_acquire(ir_unit *u);
/* These add the fences for a whole module. They are two steps, so that the passes between them see
 * no new fence. */
ir_list find_acquiring_reads(ir_unit *u);
void acquire_after(ir_unit *u, const ir_list *reads);
/* If `i` is an atomic exchange, gives it release order. */
void release_at_swap(ir_value i);

/* arm.c. The last step before code is generated; for other processors it does nothing. */
void adapt_to_arm(ir_unit *u);

/* link.c. Appends a shared object, made of those objects that are not NULL. */
bool link_objects(const ir_isa *isa, const LLVMMemoryBufferRef *objects, unsigned count,
                  kiln_bytes *out, FILE *log);
