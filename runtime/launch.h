/* The steps of a launch. A route, a recording or a new form may allocate, lock and compile. */
#pragma once

#include "runtime/module.h"

typedef struct kiln_arguments {
    _Alignas(KILN_MAX_ARGUMENT_ALIGNMENT) unsigned char bytes[KILN_MAX_ARGUMENT_BYTES];
} kiln_arguments;

/* Checks and converts the user's arguments into the kernel's layout. */
kiln_status kiln_arguments_pack(const kiln_kernel *kernel, const kiln_arg *args, size_t count,
                                kiln_arguments *out);
kiln_status kiln_argument_pack(const kiln_kernel *kernel, size_t index, const kiln_arg *arg,
                               unsigned char *to);

bool kiln_range_is_empty(const kiln_range *range);

/* Turns a range that is not empty into the form that this kind of kernel runs over, and checks it
 * against the limits. */
kiln_status kiln_range_resolve(const kiln_kernel *kernel, kiln_range *range);

struct kiln_command;

/* For a range that is not empty. The command borrows the packed arguments. */
kiln_status kiln_launch_prepare(const kiln_kernel *kernel, const kiln_range *range,
                                const void *arguments, struct kiln_command *out);

/* Queues exactly this kernel, whatever its route. */
kiln_status kiln_launch_direct(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments);

kiln_status kiln_launch_routed(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments);

/* A launch as the user sees it. */
kiln_status kiln_launch_packed(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments);
