/* Checks slices against a kernel's parameters, and packs them. */
#include "base/error.h"
#include "runtime/binding/internal.h"

static kiln_status blame(const kiln_kernel *kernel, size_t index, kiln_status status) {
    return kiln_fail(status, "kernel \"%s\": argument %zu: %s", kernel->name, index + 1,
                     kiln_last_error());
}

/* In C a pointer to bytes or to a struct fits any parameter. A slice knows its items' size, so only
 * a parameter that points to void or to bytes takes anything. */
static bool items_fit(const kiln_kernel *kernel, size_t index, const kiln_slice *slice) {
    const kiln_param *param = &kernel->signature->params[index];
    const kiln_element *wanted = &kernel->elements[index];
    if (param->kind != KILN_KIND_POINTER) return false;
    bool takes_bytes = param->pointee_size == 1 && param->pointee_kind != KILN_KIND_BOOL;
    if (!param->pointee_size || takes_bytes) return true;
    if (slice->kind == KILN_KIND_STRUCT && param->pointee_kind != KILN_KIND_STRUCT)
        return slice->item_size % param->pointee_size == 0;
    if (slice->kind == KILN_KIND_STRUCT || (slice->is_complex && !wanted->kind))
        return slice->item_size == param->pointee_size;
    if (param->pointee_kind == KILN_KIND_POINTER) return slice->kind == KILN_KIND_POINTER;
    size_t size = slice->item_size >> slice->is_complex;
    if (size == 1 || param->pointee_size == 1) return !wanted->kind || size == wanted->size;
    kiln_arg pointer;
    pointer.pointee_kind = slice->kind;
    pointer.pointee_size = size;
    return kiln_argument_can_point_to(kernel, index, &pointer);
}

static kiln_status pack_pointer(const kiln_kernel *kernel, size_t index, const kiln_slice *slice,
                                unsigned char *to, bool *has_ordinary) {
    if (!items_fit(kernel, index, slice)) return kiln_slice_refuse_type(kernel, index, slice, 0);
    kiln_context *context = kernel->context;
    size_t span = kiln_slice_span(slice);
    const void *pointer = span ? slice->data : NULL;
    memcpy(to, (const void *)&pointer, sizeof pointer);
    if (!span) return KILN_OK;
    bool is_ordinary;
    kiln_status status = kiln_slice_is_ordinary(context, slice, &is_ordinary);
    if (status) return status;
    if (is_ordinary && !slice->rank) return kiln_slice_refuse_type(kernel, index, slice, 0);
    *has_ordinary |= is_ordinary;
    if (!is_ordinary && kiln_slice_is_misaligned(kernel, index, slice))
        return kiln_slice_refuse_alignment(kernel, index);
    if (!is_ordinary && !kiln_slice_is_contiguous(slice))
        status = kiln_fail(KILN_ERROR_ARGUMENT,
                           "the array is in Kiln's or the GPU's memory and is not contiguous; pass "
                           "the whole array, or copy the section");
    if (!status) status = kiln_context_check_bytes(context, "the array", pointer, span, &(bool){0});
    return status ? blame(kernel, index, status) : KILN_OK;
}

static kiln_status pack_value(const kiln_kernel *kernel, size_t index, const kiln_slice *scalar,
                              unsigned char *to) {
    const kiln_element *wanted = &kernel->elements[index];
    if (scalar->is_complex)
        return kiln_slice_pack_pair(scalar, wanted, to)
                   ? KILN_OK
                   : kiln_slice_refuse_type(kernel, index, scalar, 0);
    kiln_arg value = kiln_slice_value(scalar);
    return kiln_argument_pack(kernel, index, &value, to);
}

__attribute__((noinline)) static kiln_status pack(const kiln_kernel *kernel, size_t index,
                                                  const kiln_slice *slice, unsigned char *to,
                                                  bool *has_ordinary) {
    kiln_status status = kiln_slice_check(slice, slice->rank ? "the array" : "the value");
    if (status) return blame(kernel, index, status);
    bool wants_pointer = kernel->signature->params[index].kind == KILN_KIND_POINTER;
    if (slice->rank || (wants_pointer && slice->kind != KILN_KIND_POINTER))
        return pack_pointer(kernel, index, slice, to, has_ordinary);
    return pack_value(kernel, index, slice, to);
}

/* The usual array is contiguous, and is in one of the context's allocations. */
static bool pack_usual_array(const kiln_kernel *kernel, size_t index, const kiln_param *param,
                             const kiln_slice *slice, unsigned char *to) {
    size_t bytes = kiln_slice_packed_bytes(slice);
    if (!bytes || !slice->kind) return false;
    if (!kiln_slice_has_pointees(slice, param) &&
        (!items_fit(kernel, index, slice) || ((uintptr_t)slice->data % KILN_LARGEST_ALIGNMENT &&
                                              kiln_slice_is_misaligned(kernel, index, slice))))
        return false;
    memcpy(to, (const void *)&slice->data, sizeof slice->data);
    return kiln_memory_holds(kernel->context->memory, slice->data, bytes);
}

kiln_status kiln_launch_slices(kiln_queue *queue, kiln_kernel *kernel, const kiln_range *range,
                               const kiln_slice *slices, size_t count) {
    if (!kiln_slices_suit_launch(queue, kernel, range, slices, count))
        return kiln_slices_refuse_launch(queue, kernel, range, count);
    /* Looking up an array may take the context's lock. */
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    const kiln_param *params = kernel->signature->params;
    const size_t *offsets = kernel->offsets;
    kiln_arguments arguments;
    bool has_ordinary = false;
    for (size_t i = 0; i < count; i++) {
        unsigned char *to = arguments.bytes + offsets[i];
        if (slices[i].rank ? pack_usual_array(kernel, i, &params[i], &slices[i], to)
                           : kiln_slice_pack_same(&slices[i], &params[i], to))
            continue;
        status = pack(kernel, i, &slices[i], to, &has_ordinary);
        if (status) return status;
    }
    return has_ordinary ? kiln_launch_staged(queue, kernel, range, slices, &arguments, true)
                        : kiln_launch_packed(queue, kernel, range, &arguments);
}
