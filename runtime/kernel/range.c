#include "base/error.h"
#include "runtime/kernel/kernel.h"

#include <inttypes.h>
#include <sys/param.h>

enum { AXES = 3, PREFERRED_THREADS = 256, WARP = 32 };

#define refuse(kernel, format, ...)                                                                \
    kiln_fail(KILN_ERROR_ARGUMENT, "kernel \"%s\": " format, (kernel)->name, __VA_ARGS__)

static char axis_name(int axis) { return "xyz"[axis]; }

bool kiln_range_is_empty(const kiln_range *range) {
    for (int axis = 0; axis < AXES; axis++)
        if (range->is_blocks ? range->grid[axis] <= 0 || range->block[axis] <= 0
                             : range->extent[axis] <= 0)
            return true;
    return false;
}

/* A GPU gives out registers in eights, and divides them among four groups of warps. */
static kiln_status refuse_threads(const kiln_kernel *kernel, int64_t threads) {
    const kiln_device_info *device = &kernel->context->device->info;
    int64_t limit = kernel->function.max_block_threads, registers = kernel->function.registers;
    if (threads > device->max_block_threads)
        return refuse(kernel, "the block has %" PRId64 " threads; its limit on %s is %" PRId64,
                      threads, device->selector, limit);
    if (!device->block_registers ||
        roundup(registers, 8) * roundup(limit + 1, 4L * WARP) <= device->block_registers)
        return refuse(kernel,
                      "the block has %" PRId64 " threads; its limit on %s is %" PRId64
                      ", by its __launch_bounds__",
                      threads, device->selector, limit);
    return refuse(kernel,
                  "the block has %" PRId64 " threads; its limit on %s is %" PRId64
                  ", because each thread needs %" PRId64 " registers and a block has %d. Use a "
                  "smaller block, or give the kernel __launch_bounds__(%" PRId64 ")",
                  threads, device->selector, limit, registers, device->block_registers, threads);
}

kiln_status kiln_block_check(const kiln_kernel *kernel, int64_t threads, size_t shared_bytes) {
    const kiln_device_info *device = &kernel->context->device->info;
    if (threads > kernel->function.max_block_threads) return refuse_threads(kernel, threads);
    size_t fixed = kernel->function.static_shared_bytes, limit = device->max_shared_bytes;
    if (fixed > limit || shared_bytes > limit - fixed)
        return refuse(kernel,
                      "it asks for %zu bytes of dynamic and %zu of static shared memory; the limit "
                      "on %s is %zu together",
                      shared_bytes, fixed, device->selector, limit);
    return KILN_OK;
}

static kiln_status check_blocks(const kiln_kernel *kernel, const kiln_range *range) {
    const kiln_device_info *device = &kernel->context->device->info;
    int64_t threads = 1;
    for (int axis = 0; axis < AXES; axis++) {
        if (range->block[axis] > device->max_block[axis])
            return refuse(
                kernel, "the block has %" PRId64 " threads in %c; the limit on %s is %" PRId64,
                range->block[axis], axis_name(axis), device->selector, device->max_block[axis]);
        if (range->grid[axis] > device->max_grid[axis])
            return refuse(
                kernel, "the grid has %" PRId64 " blocks in %c; the limit on %s is %" PRId64,
                range->grid[axis], axis_name(axis), device->selector, device->max_grid[axis]);
        threads *= range->block[axis];
    }
    kiln_status status = kiln_block_check(kernel, threads, range->shared_bytes);
    return status || !range->is_cooperative ? status : kiln_range_check_resident(kernel, range);
}

static kiln_status check_indices(const kiln_kernel *kernel, const kiln_range *range) {
    int64_t count = 1, end;
    for (int axis = 0; axis < AXES; axis++) {
        if (__builtin_mul_overflow(count, range->extent[axis], &count) ||
            __builtin_add_overflow(range->start[axis], range->extent[axis], &end))
            return refuse(kernel, "the range overflows 64 bits in %c", axis_name(axis));
        if (axis >= kernel->index_count && range->extent[axis] > 1)
            return refuse(kernel, "the range has %" PRId64 " indices in %c, but it has no %c index",
                          range->extent[axis], axis_name(axis), axis_name(axis));
    }
    if (range->is_cooperative)
        return refuse(kernel, "%s", "only a kernel that has blocks can be launched cooperatively");
    if (range->shared_bytes)
        return refuse(kernel,
                      "the range asks for %zu bytes of shared memory, but KILN_FOR has none",
                      range->shared_bytes);
    return KILN_OK;
}

/* Returns a block size, up to `most`, that divides the extent: whole warps if possible, else the
 * largest divisor. */
static int64_t dividing_block(int64_t extent, int64_t most) {
    if (extent <= most) return extent;
    for (int64_t size = most / WARP * WARP; size > 0; size -= WARP)
        if (extent % size == 0) return size;
    while (extent % most) most--;
    return most;
}

/* Rounding the grid up would be faster for some extents, but a kernel with no bounds check would
 * then write past its arrays. */
static kiln_status cover_exactly(const kiln_kernel *kernel, kiln_range *range) {
    const int64_t *limits = kernel->context->device->info.max_block;
    int64_t room = kernel->function.max_block_threads;
    if (room > PREFERRED_THREADS) room = PREFERRED_THREADS;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t extent = range->extent[axis];
        range->block[axis] = dividing_block(extent, room < limits[axis] ? room : limits[axis]);
        range->grid[axis] = extent / range->block[axis];
        room /= range->block[axis];
    }
    range->is_blocks = true;
    return check_blocks(kernel, range);
}

kiln_status kiln_range_resolve(const kiln_kernel *kernel, kiln_range *range) {
    if (!kernel->signature->is_index) {
        if (range->start[0] || range->start[1] || range->start[2])
            return refuse(kernel, "%s", "only a KILN_FOR kernel's range can start away from 0");
        return range->is_blocks ? check_blocks(kernel, range) : cover_exactly(kernel, range);
    }
    for (int axis = 0; range->is_blocks && axis < AXES; axis++)
        if (__builtin_mul_overflow(range->grid[axis], range->block[axis], &range->extent[axis]))
            return refuse(kernel, "the range overflows 64 bits in %c", axis_name(axis));
    /* The blocks only gave the extent; Kiln picks its own. */
    if (range->is_blocks) range->block[0] = 0;
    range->is_blocks = false;
    return check_indices(kernel, range);
}

double kiln_range_threads(const kiln_kernel *kernel, const kiln_range *range) {
    if (kernel->signature->is_index)
        return (double)(range->extent[0] * range->extent[1] * range->extent[2]);
    double threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (double)range->grid[axis] * (double)range->block[axis];
    return threads;
}
