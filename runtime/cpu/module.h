/* Loaded programs, and the vector code that a launch gets. */
#pragma once

#include "jit/wire/cpu_abi.h"
#include "runtime/backend/backend.h"
#include "runtime/cpu/heap.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/loader.h"
#include "runtime/cpu/pace.h"

#include <stdatomic.h>

enum { KILN_CPU_MAX_GANGS = KILN_CPU_MAX_BLOCK_THREADS }; /* in a block */

typedef struct kiln_cpu_context {
    kiln_debugging debugging;
    enum { KILN_EXECUTOR_BY_SIZE, KILN_EXECUTOR_VECTOR, KILN_EXECUTOR_REFERENCE } executor;
    const struct kiln_cpu_way *way; /* the one that KILN_CPU_EXECUTOR names, or NULL */
    kiln_cpu_heap heap;
    const kiln_memory_table *memory; /* its back end's */
} kiln_cpu_context;

/* Vector code for one mapping of threads to lanes. */
typedef struct kiln_cpu_gangs {
    kiln_cpu_gang_kind kind;
    unsigned columns, rows, options;
    bool is_tiled;             /* it walks an index kernel's range in tiles, and not row by row */
    kiln_cpu_vector_code code; /* if it has no entry point, it gives the reason */
} kiln_cpu_gangs;

typedef struct kiln_cpu_function {
    struct kiln_cpu_program *program;
    const kiln_cpu_kernel *kernel;
    kiln_cpu_gangs gangs;
    _Atomic uint64_t launches, work;      /* that count towards other ways */
    _Atomic(struct kiln_cpu_ways *) ways; /* set once */
    kiln_pace pace;
} kiln_cpu_function;

/* A variant for a block shape is a program too, with one function. It shares its parent's
 * `module`. */
typedef struct kiln_cpu_program {
    kiln_cpu_context *context;
    kiln_image image;
    const kiln_cpu_module *module;
    const struct kiln_cpu_program *general; /* NULL, unless it is such a variant */
    kiln_cpu_function functions[];
} kiln_cpu_program;

extern const kiln_module_table kiln_cpu_modules;
extern const kiln_shape_table kiln_cpu_shapes;
extern const kiln_raster_table kiln_cpu_rasters;

const kiln_image *kiln_cpu_image(const void *module);
unsigned kiln_cpu_warp_size(const kiln_cpu_function *function);

/* shapes.c. Why the reference executor must run the range; NULL if the function's gangs can. */
const char *kiln_cpu_refusal(const kiln_cpu_function *function, const kiln_range *range);

/* ways.c. The first finds a way by its name, and the second lists the names for a message. */
const struct kiln_cpu_way *kiln_cpu_way_named(const char *name);
const char *kiln_cpu_way_names(void);
unsigned kiln_cpu_want_ways(void *native, const kiln_demand *demand, kiln_shape *shapes);
void kiln_cpu_add_ways(void *native, const kiln_demand *demand, void *const *built);
/* trial.c. The way that has been fastest for ranges of this size. */
kiln_executor kiln_cpu_describe_way(const kiln_cpu_function *function, const kiln_range *range);
