/* Launches of KILN_SCAN, whose first arguments are (to, total), and of KILN_SELECT_IF, whose first
 * are (to, from, kept). */
#include "base/error.h"
#include "kernels/glue/kiln_scan_abi.h"
#include "runtime/program/program.h"

static bool selects(const kiln_kernel *kernel) {
    return kernel->definition->fold.form == KILN_SELECTION_;
}

/* `range` is resolved, or empty. */
static kiln_prefix job_for(const kiln_kernel *kernel, const kiln_range *range) {
    size_t size = kernel->definition->fold.size;
    bool is_empty = kiln_range_is_empty(range);
    return (kiln_prefix){
        .first_pass = kernel->route->first_pass,
        .second_pass = ((const kiln_front *)kernel)->second_pass,
        .start = is_empty ? 0 : range->start[0],
        .count = is_empty ? 0 : range->extent[0],
        .accesses = range->accesses,
        .thread_items = selects(kernel) ? __KILN_SELECT_ROWS(size)
                                        : __KILN_SCAN_ROWS(size) * __KILN_SCAN_WIDTH(size),
        .total_size = selects(kernel) ? sizeof(int64_t) : size,
        .result_size = selects(kernel) ? sizeof(int64_t) : size,
        .may_raise = kernel->signature->can_raise || !kernel->context->device->info.is_gpu,
        .method = selects(kernel) ? KILN_SELECTS : KILN_SCANS};
}

/* Where the range's first index is in an array that the indices address. */
static const void *at_start(const kiln_prefix *job, const char *array, size_t size) {
    return array ? array + job->start * (int64_t)size : NULL;
}

static kiln_status check_arrays(const kiln_kernel *kernel, kiln_queue *queue,
                                const kiln_prefix *job, char *const *pointers) {
    size_t size = kernel->definition->fold.size;
    if (!selects(kernel)) {
        const kiln_operand arrays[] = {
            {"the output", at_start(job, pointers[0], size), job->count, size, 1, KILN_WRITTEN},
            {"the total", job->result, 1, size, 1, KILN_RESULT}};
        return kiln_arrays_check(kernel->name, queue, arrays, 2);
    }
    kiln_kind kind = kernel->signature->params[0].pointee_kind;
    bool gives_indices = !pointers[1] && (kind == KILN_KIND_SIGNED || kind == KILN_KIND_UNSIGNED);
    const kiln_operand arrays[] = {
        {"the output", pointers[0], job->count, size, 1, KILN_WRITTEN},
        {"the count of kept items", job->result, 1, sizeof(int64_t), sizeof(int64_t), KILN_RESULT},
        {"the input", at_start(job, pointers[1], size), job->count, size, 1, KILN_READ}};
    if (gives_indices && job->count &&
        !(kiln_integer_fits(job->start, kind, size) &&
          kiln_integer_fits(job->start + job->count - 1, kind, size)))
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the range has indices that do not fit in %s",
                         kernel->name, kernel->definition->fold.type);
    return kiln_arrays_check(kernel->name, queue, arrays, gives_indices ? 2 : 3);
}

static kiln_status launch(const kiln_kernel *kernel, kiln_queue *queue, const kiln_range *given,
                          const kiln_arguments *arguments) {
    kiln_range range = *given;
    kiln_status status = kiln_range_is_empty(&range) ? KILN_OK : kiln_range_resolve(kernel, &range);
    if (status) return status;
    kiln_prefix job = job_for(kernel, &range);
    char *pointers[3] = {NULL};
    size_t result_place = selects(kernel) ? 2 : 1;
    memcpy((void *)pointers, arguments->bytes, (result_place + 1) * sizeof *pointers);
    job.result = pointers[result_place];
    status = check_arrays(kernel, queue, &job, pointers);
    if (status) return status;
    /* The kernels get the result's place from the plan, and must not seem to use the host's. */
    kiln_arguments all;
    memcpy(all.bytes, arguments->bytes, kernel->argument_bytes);
    memset(all.bytes + result_place * sizeof *pointers, 0, sizeof *pointers);
    return kiln_prefix_run(queue, &job, &all);
}

static void plan_first_pass(const kiln_kernel *kernel, kiln_range *range) {
    kiln_prefix job = job_for(kernel, range);
    *range = kiln_prefix_range(&job);
}

kiln_status kiln_prefix_create(kiln_kernel *first_pass, kiln_kernel **out) {
    return kiln_front_create((kiln_route){first_pass, launch, plan_first_pass},
                             sizeof(kiln_prefix_plan), out);
}
