/* The parts of Clang, LLD and LLVM that have no C API. */
#pragma once

#include <llvm-c/Types.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "jit/serve/serve.h"
#include "jit/wire/nvrtc_options.h"

/* Receives a source's kernels and variables, without their symbols. The arguments last only for the
 * call. One that is all NULL hears nothing. */
typedef struct {
    void *state;
    /* `most_threads` is from __launch_bounds__, or 0. */
    void (*kernel)(void *state, LLVMValueRef function, const kiln_jit_kernel *kernel,
                   uint64_t most_threads);
    void (*variable)(void *state, LLVMValueRef global, const kiln_jit_variable *variable);
} bridge_listener;

/* bridge_clang.cpp. Gives unoptimised device IR with line tables, or NULL. Messages go to `log`,
 * and the headers that were tried to `reply`. */
LLVMModuleRef bridge_compile(LLVMContextRef context, const kiln_jit_request *request,
                             bool for_checking, const kiln_clang_options *options,
                             const bridge_listener *listener, kiln_jit_reply *reply, FILE *log);

/* The folder of NVIDIA's headers that has cub/, or "". */
extern const char *bridge_toolkit;

/* Returns a line of the last source that was compiled for the checker, or "". */
const char *bridge_source_line(const char *file, unsigned line);

/* Writes the prelude as a precompiled header. */
bool bridge_precompile(const char *path);
/* That precompiled header. It is empty in the build's program that makes it. */
extern const char precompiled_prelude[], precompiled_prelude_end[];

/* bridge_llvm.cpp. Runs ld.lld in this process. */
bool bridge_link(const char *const *arguments, size_t count, FILE *log);
/* Moves `instruction` and what follows it into a new block, which the old one branches to. */
LLVMBasicBlockRef bridge_split_block(LLVMValueRef instruction);
void bridge_remove_dead_blocks(LLVMValueRef function);
/* Sorts the basic blocks topologically, ignoring back edges, and keeps each loop's blocks
 * together. */
void bridge_sort_blocks(LLVMValueRef function);
/* As mem2reg, but its time depends only on how far each variable lives. */
void bridge_promote_variables(LLVMValueRef function);
/* Turns the constant expressions that use `global` in functions into instructions. */
void bridge_expand_constant_users(LLVMValueRef global);
/* Moves a function's body and name to a new function, which returns nothing and takes one more
 * pointer. The caller must mend its returns. */
LLVMValueRef bridge_add_result_parameter(LLVMValueRef function);
/* Puts a call of such a function before a call of the old one, with the same arguments. */
void bridge_call_with_result(LLVMValueRef call, LLVMValueRef function, LLVMValueRef result);
LLVMMetadataRef bridge_copy_subprogram(LLVMMetadataRef subprogram);
/* Drops the debug records of globals that have no definition, since in a debugger they would hide
 * locals of the same name. */
void bridge_forget_placeless_variables(LLVMModuleRef module);
/* The text lasts until the next call. */
const char *bridge_demangle(const char *symbol);
/* `branch` is a loop's latch. */
void bridge_request_unrolling(LLVMValueRef branch, unsigned count);
/* Whether LLVM can prove that an integer fits a signed one of 32 bits. */
bool bridge_fits_int(LLVMValueRef instruction);
void bridge_clear_fast_math(LLVMValueRef instruction);
/* Replaces an atomic with plain loads and stores. */
void bridge_make_plain(LLVMValueRef atomic);

#ifdef __cplusplus
}
#endif
