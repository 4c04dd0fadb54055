/* What a kernel needs of the device, and how many of its blocks the device runs at once. */
#include "base/error.h"
#include "runtime/kernel/kernel.h"

#include <inttypes.h>

static kiln_status ask(const kiln_kernel *kernel, int64_t threads, size_t shared_bytes,
                       kiln_occupancy *out) {
    return kernel->context->backend->modules->occupancy(kernel->function.native, (int)threads,
                                                        shared_bytes, out);
}

kiln_status kiln_range_check_resident(const kiln_kernel *kernel, const kiln_range *range) {
    int64_t threads = range->block[0] * range->block[1] * range->block[2];
    double blocks = (double)range->grid[0] * (double)range->grid[1] * (double)range->grid[2];
    kiln_occupancy room;
    kiln_status status = ask(kernel, threads, range->shared_bytes, &room);
    if (status || blocks <= (double)room.max_cooperative_blocks) return status;
    return kiln_fail(KILN_ERROR_ARGUMENT,
                     "kernel \"%s\": the cooperative launch has %.0f blocks of %" PRId64
                     " threads, but %s runs only %" PRId64
                     " of them at once; size the grid with kiln_kernel_occupancy",
                     kernel->name, blocks, threads, kernel->context->device->selector,
                     room.max_cooperative_blocks);
}

bool kiln_range_is_resident(const kiln_kernel *kernel, const kiln_range *range) {
    kiln_saved_error earlier = kiln_set_error_aside();
    bool is_resident = !kiln_range_check_resident(kernel, range);
    kiln_put_error_back(earlier);
    return is_resident;
}

kiln_status kiln_kernel_occupancy(const kiln_kernel *kernel, int64_t block_threads,
                                  size_t shared_bytes, kiln_occupancy *out) {
    if (!kernel) return kiln_null(kernel);
    if (!out) return kiln_null(out);
    if (kernel->signature->is_index || kernel->route)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "kernel \"%s\" runs over indices, so it has no blocks to count",
                         kernel->name);
    if (block_threads <= 0)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: a block cannot have %" PRId64 " threads",
                         __func__, block_threads);
    kiln_status status = kiln_context_check(kernel->context);
    if (!status) status = kiln_block_check(kernel, block_threads, shared_bytes);
    return status ? status : ask(kernel, block_threads, shared_bytes, out);
}

kiln_status kiln_kernel_resources(const kiln_kernel *kernel, kiln_resources *out) {
    if (!kernel) return kiln_null(kernel);
    if (!out) return kiln_null(out);
    const kiln_function *function = &(kernel->route ? kernel->route->first_pass : kernel)->function;
    *out = (kiln_resources){function->registers, function->private_bytes,
                            function->static_shared_bytes, function->max_block_threads};
    return KILN_OK;
}
