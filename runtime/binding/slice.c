/* The shape and the type of one slice. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <inttypes.h>

static kiln_status check_axes(const kiln_slice *slice, const char *role) {
    int64_t bytes = (int64_t)slice->item_size, span = bytes;
    for (int axis = 0; axis < slice->rank; axis++) {
        int64_t count = slice->axes[axis].count, stride = slice->axes[axis].stride, length;
        if (count < 0)
            return kiln_fail(KILN_ERROR_ARGUMENT,
                             "%s has an unknown or negative size on axis %d; give its bounds", role,
                             axis + 1);
        if (count > 1 && stride <= 0 && kiln_slice_count(slice))
            return kiln_fail(KILN_ERROR_ARGUMENT,
                             "%s has a stride of %" PRId64 " bytes on axis %d, but a section must "
                             "run forwards",
                             role, stride, axis + 1);
        if (__builtin_mul_overflow(bytes, count, &bytes) ||
            __builtin_mul_overflow(count ? count - 1 : 0, stride, &length) ||
            __builtin_add_overflow(span, length, &span))
            return kiln_fail(KILN_ERROR_ARGUMENT, "the size of %s has overflowed", role);
    }
    return KILN_OK;
}

kiln_status kiln_slice_check(const kiln_slice *slice, const char *role) {
    if (!slice || !slice->data) return kiln_fail(KILN_ERROR_ARGUMENT, "%s is not allocated", role);
    if (slice->rank < 0 || slice->rank > KILN_MAX_RANK)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s has a rank of %d; it may have 0 to %d", role,
                         slice->rank, KILN_MAX_RANK);
    if (slice->kind <= KILN_KIND_NONE || slice->kind > KILN_KIND_STRUCT || !slice->item_size ||
        slice->item_size > PTRDIFF_MAX)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s has a type of %zu bytes that kernels do not have",
                         role, slice->item_size);
    return check_axes(slice, role);
}

size_t kiln_slice_count(const kiln_slice *slice) {
    size_t count = 1;
    for (int axis = 0; axis < slice->rank; axis++) count *= (size_t)slice->axes[axis].count;
    return count;
}

size_t kiln_slice_span(const kiln_slice *slice) {
    if (!kiln_slice_count(slice)) return 0;
    size_t span = slice->item_size;
    for (int axis = 0; axis < slice->rank; axis++)
        span += (size_t)((slice->axes[axis].count - 1) * slice->axes[axis].stride);
    return span;
}

bool kiln_slice_is_contiguous(const kiln_slice *slice) {
    int64_t stride = (int64_t)slice->item_size;
    for (int axis = 0; axis < slice->rank; stride *= slice->axes[axis++].count)
        if (slice->axes[axis].count > 1 && slice->axes[axis].stride != stride)
            return !kiln_slice_count(slice);
    return true;
}

bool kiln_slices_may_overlap(const kiln_slice *a, const kiln_slice *b) {
    uintptr_t from_a = (uintptr_t)a->data, from_b = (uintptr_t)b->data;
    return from_a - from_b < kiln_slice_span(b) || from_b - from_a < kiln_slice_span(a);
}

kiln_status kiln_slice_bytes(const kiln_slice *slice, const char *role, size_t *bytes) {
    if (!role) return kiln_null(role);
    if (!bytes) return kiln_null(bytes);
    kiln_status status = kiln_slice_check(slice, role);
    if (status) return status;
    if (!kiln_slice_is_contiguous(slice))
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s is not contiguous", role);
    *bytes = kiln_slice_span(slice);
    return KILN_OK;
}

kiln_slice kiln_slice_packed_at(const kiln_slice *slice, void *data) {
    kiln_slice packed = *slice;
    packed.data = data;
    int64_t stride = (int64_t)slice->item_size;
    for (int axis = 0; axis < slice->rank; stride *= slice->axes[axis++].count)
        packed.axes[axis].stride = stride;
    return packed;
}

void kiln_slice_describe(kiln_bytes *text, const kiln_slice *slice) {
    if (slice->is_complex) kiln_bytes_printf(text, "a complex pair of ");
    if (slice->is_complex)
        kiln_bytes_printf(text, "%s", slice->item_size == 2 * sizeof(float) ? "floats" : "doubles");
    else if (slice->kind == KILN_KIND_BOOL && slice->item_size > sizeof(bool))
        kiln_bytes_printf(text, "a logical of %zu bytes", slice->item_size);
    else
        kiln_value_describe(text, slice->kind, slice->item_size);
}

void kiln_slice_introduce(kiln_bytes *text, const kiln_slice *slice, unsigned traits) {
    kiln_bytes_printf(text, slice->rank ? "an array in which each item is " : "a scalar, ");
    if (traits & KILN_SLICE_BFLOAT16)
        kiln_bytes_printf(text, "a bfloat16");
    else
        kiln_slice_describe(text, slice);
}

kiln_arg kiln_slice_value(const kiln_slice *scalar) {
    return kiln_arg_(scalar->is_complex ? KILN_KIND_STRUCT : scalar->kind, scalar->item_size,
                     KILN_KIND_NONE, 0, scalar->data);
}

bool kiln_slice_convert(const kiln_slice *to, const kiln_slice *scalar) {
    if (scalar->is_complex && !to->is_complex) return false;
    size_t from_size = scalar->item_size >> scalar->is_complex;
    kiln_param part = {.kind = to->kind, .size = to->item_size >> to->is_complex};
    memset(to->data, 0, to->item_size);
    for (size_t i = 0; i <= scalar->is_complex; i++) {
        kiln_arg value = kiln_arg_(scalar->kind, from_size, KILN_KIND_NONE, 0,
                                   (const char *)scalar->data + i * from_size);
        if (!kiln_number_convert(&value, &part, (unsigned char *)to->data + i * part.size))
            return false;
    }
    return true;
}

bool kiln_slice_pack_pair(const kiln_slice *scalar, const kiln_element *wanted, void *to) {
    kiln_slice pair; /* its axes are not read, and are slow to clear */
    pair.data = to;
    pair.item_size = 2 * wanted->size;
    pair.kind = wanted->kind;
    pair.is_complex = true;
    return wanted->kind == KILN_KIND_FLOAT && wanted->count == 2 &&
           kiln_slice_convert(&pair, scalar);
}
