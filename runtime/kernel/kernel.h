/* Compiled binaries on a context's device, their kernels, and the arguments and ranges that a
 * kernel accepts. */
#pragma once

#include "runtime/context/context.h"

#include <string.h>

typedef struct kiln_module kiln_module;

typedef struct kiln_arguments {
    _Alignas(KILN_MAX_ARGUMENT_ALIGNMENT) unsigned char bytes[KILN_MAX_ARGUMENT_BYTES];
} kiln_arguments;

/* For a kernel whose launch is several passes on the device, as a reduction's is. */
typedef struct kiln_route {
    kiln_kernel *first_pass; /* it runs the user's body, and takes the user's arguments first */
    /* Queues the passes, which may be any number of launches and copies. The range may be empty. */
    kiln_status (*launch)(const kiln_kernel *kernel, kiln_queue *queue, const kiln_range *range,
                          const kiln_arguments *arguments);
    /* Changes a resolved range to that of the first pass. */
    void (*plan)(const kiln_kernel *kernel, kiln_range *range);
} kiln_route;

struct kiln_kernel {
    kiln_context *context;
    kiln_module *module;
    const kiln_jit_kernel *signature;
    const char *name;
    const kiln_definition_ *definition; /* of a single-source kernel; else NULL */
    int index_count;                    /* for an index kernel (KILN_FOR): its number of indices */
    bool is_algorithm;                  /* it is part of a reduction or a scan */
    double profiled_seconds; /* how much of its module's compile time watch/profile.c has counted */

    bool is_ready; /* the members below are set */
    kiln_function function;
    size_t argument_bytes;
    size_t *offsets;                     /* of the parameters, in a dispatch's arguments */
    kiln_element *elements;              /* of the parameters */
    const kiln_route *route;             /* usually NULL */
    struct kiln_variant_table *variants; /* for variant/ */
};

struct kiln_module {
    kiln_retired retired;
    kiln_context *context; /* the module holds no reference to it */
    kiln_recipe recipe;    /* what it was built from */
    kiln_jit_result built;
    _Atomic double compile_seconds; /* with its automatic variants; 0 from the cache */
    void *native;
    kiln_holding loaded;
    size_t kernel_count;
    kiln_kernel *kernels;
    kiln_attachment *attachments;
    struct { /* for replicas.c */
        kiln_lock lock;
        kiln_module *next;
        bool may_miss_writes;
    } replicas;
    kiln_module *next; /* the next module of the same program */
};

/* module.c. Builds and loads. */
kiln_status kiln_module_create(kiln_context *context, const kiln_jit_request *request,
                               kiln_module **out);
/* Builds and loads a variant for another shape, from the back end's function for the kernel or for
 * one of its variants. The module has only that kernel. */
kiln_status kiln_module_create_for_shape(const kiln_kernel *kernel, void *function,
                                         const kiln_shape *shape, kiln_module **out);
/* Destroys the module at once. To wait for queued work first, use kiln_retire. */
void kiln_module_destroy(kiln_module *module);

/* kiln_kernel_ready prepares a kernel for launches. kiln_module_attach makes the module destroy the
 * attachment before it is unloaded. The module's owner must keep two threads from calling these at
 * once. */
kiln_status kiln_kernel_ready(kiln_kernel *kernel);
void kiln_module_attach(kiln_module *module, kiln_attachment *attachment);

/* Returns the path of a header that was edited between the builds of two modules, or NULL. */
const char *kiln_module_changed_file(const kiln_module *earlier, const kiln_module *later);

/* Returns the name of one of the module's mutable device variables, or NULL. */
const char *kiln_module_mutable_variable(const kiln_module *module);

/* replicas.c. Whether the kernel may use a mutable device variable, and whether it may use one that
 * some kernel writes. */
bool kiln_kernel_uses_variables(const kiln_kernel *kernel);
bool kiln_kernel_uses_written_variables(const kiln_kernel *kernel);
/* Gives NULL if the module has no variable of exactly that name. */
kiln_status kiln_module_find_variable(const kiln_module *module, const char *name, void **address);
/* Gives the replica's variables the values of the original's. It must then live as long. */
kiln_status kiln_replica_add(kiln_module *original, kiln_module *replica);
/* Call it after writing one of the original's variables, and write the same to this module and to
 * each `replicas.next`. `is_done` says that the first write is complete. */
const kiln_module *kiln_replicas_for_write(kiln_module *original, bool is_done);

/* arguments.c. Check the user's arguments, and convert them into the kernel's layout. */
kiln_status kiln_arguments_pack(const kiln_kernel *kernel, const kiln_arg *args, size_t count,
                                kiln_arguments *out);
kiln_status kiln_argument_pack(const kiln_kernel *kernel, size_t index, const kiln_arg *arg,
                               unsigned char *to);
/* The parts of those checks. The first is false unless both are numbers and the value fits. */
bool kiln_number_convert(const kiln_arg *arg, const kiln_param *param, unsigned char *to);
bool kiln_argument_can_point_to(const kiln_kernel *kernel, size_t index, const kiln_arg *arg);
/* Their errors. `what` completes "argument 3 is". */
kiln_status kiln_arguments_refuse_count(const kiln_kernel *kernel, size_t count);
kiln_status kiln_argument_refuse(const kiln_kernel *kernel, size_t index, const char *what);
kiln_status kiln_argument_refuse_because(const kiln_kernel *kernel, size_t index,
                                         const char *reason);
void kiln_value_describe(kiln_bytes *text, kiln_kind kind, size_t size);
void kiln_element_describe(kiln_bytes *text, const kiln_element *element);

static inline const void *kiln_field_pointer(const kiln_kernel *kernel, const void *arguments,
                                             kiln_jit_field field) {
    const void *pointer;
    memcpy((void *)&pointer, (const char *)arguments + kernel->offsets[field.param] + field.offset,
           sizeof pointer);
    return pointer;
}

/* range.c */
bool kiln_range_is_empty(const kiln_range *range);
/* The number of threads, or of indices, in a resolved range. */
double kiln_range_threads(const kiln_kernel *kernel, const kiln_range *range);
/* Converts a non-empty range to what this kind of kernel runs over, indices or blocks, and checks
 * it against the limits. */
kiln_status kiln_range_resolve(const kiln_kernel *kernel, kiln_range *range);

/* Checks one block against the kernel's limits. */
kiln_status kiln_block_check(const kiln_kernel *kernel, int64_t threads, size_t shared_bytes);

/* occupancy.c. Whether the device can run all the blocks of a range at once. Each must be within
 * the kernel's limits. The second keeps the thread's last error. */
kiln_status kiln_range_check_resident(const kiln_kernel *kernel, const kiln_range *range);
bool kiln_range_is_resident(const kiln_kernel *kernel, const kiln_range *range);

/* geometry.c, for an index kernel on a device that runs it in blocks. */

/* How many indices each thread of a variant should run, if their loads can start together. */
int kiln_geometry_indices(const kiln_kernel *kernel, const int64_t extent[3]);
/* How many shapes of block are worth a try: fewer than KILN_MAX_ENTRANTS. Number 0 is the one to
 * use without timing. */
unsigned kiln_geometry_shapes(const int64_t extent[3]);
void kiln_geometry_block(const kiln_kernel *kernel, const int64_t extent[3], int indices_per_thread,
                         unsigned shape, int64_t block[3]);
/* Lets the context's geometry function change the geometry, and then checks it. */
kiln_status kiln_geometry_settle(const kiln_kernel *kernel, const int64_t extent[3],
                                 kiln_geometry *geometry);
/* The axis along which a thread runs several indices. */
int kiln_geometry_axis(const int64_t extent[3], int indices_per_thread);
