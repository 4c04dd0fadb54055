/* Loaded programs, and the choice of a kernel's form for a launch. */
#pragma once

#include "jit/llvm/abi.h"
#include "runtime/backend.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/loader.h"

#include <pthread.h>
#include <stdatomic.h>

enum { KILN_CPU_MAX_GANGS = KILN_CPU_MAX_BLOCK_THREADS }; /* in a block */

typedef struct kiln_cpu_context {
    kiln_context *owner;
    kiln_debugging debugging;
    enum { KILN_EXECUTOR_BY_SIZE, KILN_EXECUTOR_VECTOR, KILN_EXECUTOR_REFERENCE } executor;
} kiln_cpu_context;

/* Vector code for one mapping of threads to lanes. */
typedef struct kiln_cpu_variant {
    kiln_cpu_form form;
    unsigned columns, rows;
    kiln_cpu_vector_form code;
    kiln_image image;
    char *failure; /* the refusal, where the build failed */
    struct kiln_cpu_variant *next;
} kiln_cpu_variant;

typedef struct kiln_cpu_function {
    struct kiln_cpu_program *program;
    const kiln_cpu_kernel *kernel;
    const char *name;
    kiln_cpu_variant usual;
    kiln_cpu_variant *_Atomic variants;
    _Atomic uint64_t threads_without_variant;
    _Atomic float seconds_per_thread, last_measured; /* 0 before the first launch */
} kiln_cpu_function;

kiln_status kiln_cpu_module_load(void *context, const kiln_jit_result *built, void **module);
void kiln_cpu_module_unload(void *module);
kiln_status kiln_cpu_function_find(void *module, const kiln_jit_kernel *kernel, kiln_function *out);
kiln_status kiln_cpu_variable_find(void *module, const kiln_jit_variable *variable, void **address);
kiln_status kiln_cpu_executor(const kiln_dispatch *dispatch, kiln_executor *out);

const kiln_image *kiln_cpu_image(const void *module);
unsigned kiln_cpu_warp_size(const kiln_cpu_function *function);

/* The vector code for a launch, which may be built now; NULL for the reference executor. The range
 * may change to an equivalent one. */
const kiln_cpu_variant *kiln_cpu_choose(kiln_cpu_function *function, kiln_range *range);
