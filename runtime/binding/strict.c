/* A launch for languages that convert nothing silently, and whose arrays can be read-only. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <stdlib.h>

static kiln_status pack_array(const kiln_kernel *kernel, size_t index, const kiln_match *m,
                              unsigned char *to) {
    const kiln_param *param = &kernel->signature->params[index];
    const kiln_slice *slice = m->slice;
    size_t size = param->pointee_size, bytes = kiln_slice_count(slice) * slice->item_size;
    if (!slice->rank || !kiln_match_items(m, param->pointee_kind, size))
        return kiln_slice_refuse_type(kernel, index, slice, m->traits);
    const char *reason = NULL;
    if (!kiln_slice_is_contiguous(slice))
        reason = "the array is not contiguous in row-major order";
    else if (m->traits & KILN_SLICE_READ_ONLY && !param->pointee_const)
        reason = "the array is read-only, and the parameter is not const";
    else if (size && size != slice->item_size && bytes % size)
        reason = "the array ends inside one of the items that the parameter points to";
    if (reason) return kiln_argument_refuse_because(kernel, index, reason);
    /* A host array that is not aligned is copied. */
    if (!(m->traits & KILN_SLICE_ON_HOST) && kiln_slice_is_misaligned(kernel, index, slice))
        return kiln_slice_refuse_alignment(kernel, index);
    const void *data = bytes ? slice->data : NULL;
    memcpy(to, (const void *)&data, sizeof data);
    return KILN_OK;
}

static bool is_well_formed(const kiln_slice *slice) {
    return (unsigned)slice->rank <= KILN_MAX_RANK && slice->item_size &&
           (slice->data || !kiln_slice_count(slice));
}

__attribute__((noinline)) static kiln_status pack(const kiln_kernel *kernel, size_t index,
                                                  const kiln_slice *slice, unsigned traits,
                                                  unsigned char *to) {
    if (!is_well_formed(slice))
        return kiln_argument_refuse_because(kernel, index,
                                            "its slice has no data, or a bad rank or item size");
    const kiln_param *param = &kernel->signature->params[index];
    kiln_match m = {&kernel->elements[index], slice, traits, ""};
    if (param->kind == KILN_KIND_POINTER) return pack_array(kernel, index, &m, to);
    if (kiln_match_value(&m, param, to)) return KILN_OK;
    return *m.reason ? kiln_argument_refuse_because(kernel, index, m.reason)
                     : kiln_slice_refuse_type(kernel, index, slice, traits);
}

/* Python's float and int, for a float and an int. */
static bool pack_narrowed(const kiln_param *param, const kiln_slice *slice, unsigned char *to) {
    if (slice->kind != param->kind || slice->item_size != sizeof(int64_t) ||
        param->size != sizeof(int32_t) || slice->is_complex || !slice->data)
        return false;
    union {
        double real;
        int64_t integer;
    } value;
    memcpy(&value, slice->data, sizeof value);
    if (slice->kind == KILN_KIND_FLOAT)
        return memcpy(to, &(float){(float)value.real}, sizeof(float));
    memcpy(to, &value, sizeof(int32_t));
    return slice->kind == KILN_KIND_SIGNED && value.integer == (int32_t)value.integer;
}

/* The usual array is contiguous and aligned, and has its parameter's own numbers. */
static bool pack_usual_array(const kiln_param *param, const kiln_slice *slice, unsigned traits,
                             unsigned char *to) {
    size_t size = slice->item_size;
    memcpy(to, (const void *)&slice->data, sizeof(void *));
    return kiln_slice_has_pointees(slice, param) && slice->kind != KILN_KIND_STRUCT &&
           (size == sizeof(float) || size == sizeof(double)) && slice->data &&
           !((uintptr_t)slice->data & (size - 1)) &&
           (!(traits & KILN_SLICE_READ_ONLY) || param->pointee_const) &&
           kiln_slice_packed_bytes(slice);
}

static kiln_status launch(kiln_queue *queue, const kiln_kernel *kernel, const kiln_range *range,
                          const kiln_slice *slices, kiln_arguments *arguments, bool is_staged) {
    return is_staged ? kiln_launch_staged(queue, kernel, range, slices, arguments, false)
                     : kiln_launch_packed(queue, kernel, range, arguments);
}

/* Tells the checker where each array ends, since it may be only a part of its allocation. */
static kiln_status launch_with_bounds(kiln_queue *queue, const kiln_kernel *kernel,
                                      const kiln_range *range, const kiln_slice *slices,
                                      kiln_arguments *arguments, bool is_staged) {
    size_t count = kernel->signature->param_count, *bytes = calloc(count + 1, sizeof *bytes);
    if (!bytes) return kiln_out_of_memory();
    for (size_t i = 0; i < count; i++)
        if (slices[i].rank && kernel->signature->params[i].kind == KILN_KIND_POINTER)
            bytes[i] = kiln_slice_span(&slices[i]);
    /* Other queues and the passes of a reduction may give the back end other launches. */
    if (queue->stream && !kernel->route) kiln_array_bytes = bytes;
    kiln_status status = launch(queue, kernel, range, slices, arguments, is_staged);
    kiln_array_bytes = NULL;
    free(bytes);
    return status;
}

kiln_status kiln_launch_strictly(kiln_queue *queue, kiln_kernel *kernel, const kiln_range *range,
                                 const kiln_slice *slices, const unsigned *traits, size_t count) {
    if (!kiln_slices_suit_launch(queue, kernel, range, slices, count))
        return kiln_slices_refuse_launch(queue, kernel, range, count);
    if (!traits && count) return kiln_null(traits);
    const kiln_param *params = kernel->signature->params;
    const size_t *offsets = kernel->offsets;
    kiln_arguments arguments;
    unsigned of_pointers = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_slice *slice = &slices[i];
        unsigned char *to = arguments.bytes + offsets[i];
        bool is_array = slice->rank && params[i].kind == KILN_KIND_POINTER;
        if (is_array) of_pointers |= traits[i];
        if (is_array ? pack_usual_array(&params[i], slice, traits[i], to)
                     : !slice->rank && (pack_narrowed(&params[i], slice, to) ||
                                        kiln_slice_pack_same(slice, &params[i], to)))
            continue;
        kiln_status status = pack(kernel, i, slice, traits[i], to);
        if (status) return status;
    }
    bool is_staged = of_pointers & KILN_SLICE_ON_HOST;
    if (kernel->context->backend->capabilities & KILN_WATCHES_MEMORY)
        return launch_with_bounds(queue, kernel, range, slices, &arguments, is_staged);
    return launch(queue, kernel, range, slices, &arguments, is_staged);
}

kiln_status kiln_kernel_refuse(const kiln_kernel *kernel, size_t index, const char *reason) {
    if (!kernel) return kiln_null(kernel);
    if (!reason) return kiln_null(reason);
    if (index >= kernel->signature->param_count)
        return kiln_arguments_refuse_count(kernel, index + 1);
    return kiln_argument_refuse_because(kernel, index, reason);
}
