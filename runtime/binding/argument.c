/* What both kinds of launch do with a slice that is an argument. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <sys/param.h>

kiln_status kiln_slices_refuse_launch(const kiln_queue *queue, const kiln_kernel *kernel,
                                      const kiln_range *range, size_t count) {
    if (!queue)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "a launch's queue is NULL: it was never created, or has been released");
    if (!kernel)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "a launch's kernel is NULL; get it from kiln_program_kernel");
    if (kernel->context != queue->context) return kiln_refuse_contexts(queue, kernel);
    if (count != kernel->signature->param_count) return kiln_arguments_refuse_count(kernel, count);
    return kiln_fail(KILN_ERROR_ARGUMENT, "kernel \"%s\": the launch's %s NULL", kernel->name,
                     range ? "slices are" : "range is");
}

kiln_status kiln_slice_refuse_type(const kiln_kernel *kernel, size_t index, const kiln_slice *slice,
                                   unsigned traits) {
    kiln_bytes text = {0};
    kiln_slice_introduce(&text, slice, traits);
    kiln_status status = kiln_argument_refuse(kernel, index, kiln_bytes_text(&text));
    kiln_bytes_free(&text);
    return status;
}

size_t kiln_pointee_alignment(const kiln_kernel *kernel, size_t index) {
    const kiln_param *param = &kernel->signature->params[index];
    const kiln_element *element = &kernel->elements[index];
    bool is_row = element->count > 1 && strchr(param->type, '[');
    size_t size = (is_row ? element->size : param->pointee_size) | KILN_LARGEST_ALIGNMENT;
    return size & -size;
}

/* The size of a program's own struct does not tell its alignment, and most double4 need only 16. */
bool kiln_slice_is_misaligned(const kiln_kernel *kernel, size_t index, const kiln_slice *slice) {
    size_t alignment = kiln_pointee_alignment(kernel, index);
    return kernel->elements[index].kind && (uintptr_t)slice->data & (MIN(alignment, 16) - 1);
}

kiln_status kiln_slice_refuse_alignment(const kiln_kernel *kernel, size_t index) {
    return kiln_argument_refuse_because(
        kernel, index, "the array is not aligned for the type that the parameter points to");
}
