/* Checks slices against a kernel's parameters, and packs them. */
#include "base/error.h"
#include "runtime/binding/internal.h"

static kiln_status refuse_items(const kiln_kernel *kernel, size_t index, const kiln_slice *slice) {
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, slice->rank ? "an array in which each item is " : "a scalar, ");
    kiln_slice_describe(&text, slice);
    kiln_status status = kiln_argument_refuse(kernel, index, kiln_bytes_text(&text));
    kiln_bytes_free(&text);
    return status;
}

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
    if (!items_fit(kernel, index, slice)) return refuse_items(kernel, index, slice);
    kiln_context *context = kernel->context;
    size_t span = kiln_slice_span(slice);
    const void *pointer = span ? slice->data : NULL;
    memcpy(to, (const void *)&pointer, sizeof pointer);
    if (!span) return KILN_OK;
    bool is_ordinary;
    kiln_status status = kiln_slice_is_ordinary(context, slice, &is_ordinary);
    if (status) return status;
    if (is_ordinary && !slice->rank) return refuse_items(kernel, index, slice);
    *has_ordinary |= is_ordinary;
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
    if (scalar->is_complex && wanted->kind) {
        kiln_slice pair;
        pair.data = to;
        pair.item_size = 2 * wanted->size;
        pair.kind = wanted->kind;
        pair.is_complex = true;
        bool fits = wanted->kind == KILN_KIND_FLOAT && wanted->count == 2 &&
                    kiln_slice_convert(&pair, scalar);
        return fits ? KILN_OK : refuse_items(kernel, index, scalar);
    }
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

/* The usual scalar has its parameter's type, and four or eight bytes. */
static bool pack_usual_value(const kiln_param *param, const kiln_slice *slice, unsigned char *to) {
    if (slice->kind != param->kind || slice->item_size != param->size || slice->is_complex ||
        !slice->data)
        return false;
    if (param->size == sizeof(uint64_t)) return memcpy(to, slice->data, sizeof(uint64_t));
    return param->size == sizeof(uint32_t) && memcpy(to, slice->data, sizeof(uint32_t));
}

/* The usual array is contiguous, and is in one of the context's allocations. */
static bool pack_usual_array(const kiln_kernel *kernel, size_t index, const kiln_param *param,
                             const kiln_slice *slice, unsigned char *to) {
    if ((unsigned)slice->rank > KILN_MAX_RANK || !slice->kind) return false;
    if ((slice->kind != param->pointee_kind || slice->item_size != param->pointee_size ||
         slice->is_complex) &&
        !items_fit(kernel, index, slice))
        return false;
    int64_t bytes = (int64_t)slice->item_size;
    for (int axis = 0; axis < slice->rank; axis++)
        if (slice->axes[axis].stride != bytes ||
            __builtin_mul_overflow(bytes, slice->axes[axis].count, &bytes))
            return false;
    memcpy(to, (const void *)&slice->data, sizeof slice->data);
    return bytes > 0 && kiln_memory_holds(kernel->context->memory, slice->data, (size_t)bytes);
}

kiln_status kiln_launch_slices(kiln_queue *queue, kiln_kernel *kernel, const kiln_range *range,
                               const kiln_slice *slices, size_t count) {
    if (!queue) return kiln_null(queue);
    if (!kernel) return kiln_null(kernel);
    if (!range) return kiln_null(range);
    if (!slices && count) return kiln_null(slices);
    if (kernel->context != queue->context) return kiln_refuse_contexts(queue, kernel);
    if (count != kernel->signature->param_count) return kiln_arguments_refuse_count(kernel, count);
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
                           : pack_usual_value(&params[i], &slices[i], to))
            continue;
        status = pack(kernel, i, &slices[i], to, &has_ordinary);
        if (status) return status;
    }
    return has_ordinary ? kiln_launch_staged(queue, kernel, range, slices, &arguments)
                        : kiln_launch_packed(queue, kernel, range, &arguments);
}
