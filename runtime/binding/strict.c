/* A launch for languages that convert nothing silently, and whose arrays can be read-only. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum { LARGEST_ALIGNMENT = 16 }; /* that a vector type of a GPU needs */

typedef struct argument {
    const kiln_kernel *kernel;
    size_t index;
    const kiln_param *param;
    const kiln_element *wanted;
    const kiln_slice *slice;
    unsigned traits;
} argument;

static bool is_integer(kiln_kind kind) {
    return kind == KILN_KIND_SIGNED || kind == KILN_KIND_UNSIGNED;
}

static size_t number_size(const kiln_slice *slice) { return slice->item_size >> slice->is_complex; }

static kiln_status refuse(const argument *a, const char *reason) {
    return kiln_argument_refuse_because(a->kernel, a->index, reason);
}

static kiln_status refuse_type(const argument *a) {
    kiln_bytes text = {0};
    if (a->slice->rank) kiln_bytes_printf(&text, "an array, and each item is ");
    if (a->traits & KILN_SLICE_BFLOAT16)
        kiln_bytes_printf(&text, "a bfloat16");
    else
        kiln_slice_describe(&text, a->slice);
    kiln_status status = kiln_argument_refuse(a->kernel, a->index, kiln_bytes_text(&text));
    kiln_bytes_free(&text);
    return status;
}

/* The two signs of an integer stand for each other, as in C. Integers may also hold the bits of
 * 16-bit floats, since many array libraries lack those. */
static bool are_wanted_numbers(const argument *a) {
    kiln_kind kind = a->slice->kind, wanted = a->wanted->kind;
    if (number_size(a->slice) != a->wanted->size) return false;
    if (kind == KILN_KIND_FLOAT)
        return wanted == kind && a->wanted->is_bfloat16 == !!(a->traits & KILN_SLICE_BFLOAT16);
    if (wanted == KILN_KIND_FLOAT) return is_integer(kind) && a->wanted->size < sizeof(float);
    return is_integer(kind) || kind == KILN_KIND_BOOL;
}

/* A signature has only the size of a program's own struct. Arrays that cannot have structs give
 * them as bytes, or as rows. */
static bool are_wanted_structs(const kiln_slice *slice, size_t size) {
    return slice->item_size == 1 || (slice->is_complex && slice->item_size == size) ||
           (slice->rank > 1 && slice->item_size * (size_t)slice->axes[0].count == size);
}

static bool items_fit(const argument *a) {
    const kiln_param *param = a->param;
    const kiln_slice *slice = a->slice;
    if (!param->pointee_size) return true;
    if (param->pointee_kind == KILN_KIND_POINTER)
        return slice->item_size == sizeof(void *) &&
               (is_integer(slice->kind) || slice->kind == KILN_KIND_POINTER);
    if (slice->kind == KILN_KIND_STRUCT)
        return param->pointee_kind == KILN_KIND_STRUCT && slice->item_size == param->pointee_size;
    return a->wanted->kind ? are_wanted_numbers(a) : are_wanted_structs(slice, param->pointee_size);
}

static kiln_status pack_array(const argument *a, unsigned char *to) {
    const kiln_slice *slice = a->slice;
    size_t size = a->param->pointee_size, bytes = kiln_slice_count(slice) * slice->item_size;
    if (!slice->rank || !items_fit(a)) return refuse_type(a);
    if (!kiln_slice_is_contiguous(slice))
        return refuse(a, "the array is not contiguous in row-major order");
    if (a->traits & KILN_SLICE_READ_ONLY && !a->param->pointee_const)
        return refuse(a, "the array is read-only, and the parameter is not const");
    if (size && size != slice->item_size && bytes % size)
        return refuse(a, "the array ends inside one of the items that the parameter points to");
    /* A host array that is not aligned is copied. */
    size_t known = a->wanted->kind && !strchr(a->param->type, '[') ? size : a->wanted->size;
    size_t alignment = MIN(known & -known, LARGEST_ALIGNMENT);
    if (known && (uintptr_t)slice->data & (alignment - 1) && !(a->traits & KILN_SLICE_ON_HOST))
        return refuse(a, "the array is not aligned for the type that the parameter points to");
    const void *data = bytes ? slice->data : NULL;
    memcpy(to, (const void *)&data, sizeof data);
    return KILN_OK;
}

static kiln_status pack_integer(const argument *a, unsigned char *to) {
    const kiln_slice *slice = a->slice;
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * slice->item_size - 1);
    memcpy(&bits, slice->data, slice->item_size);
    bool is_negative = slice->kind == KILN_KIND_SIGNED && bits & sign;
    if (is_negative) bits |= -sign;
    bool is_signed = a->param->kind == KILN_KIND_SIGNED;
    uint64_t most =
        a->param->kind == KILN_KIND_BOOL ? 1 : UINT64_MAX >> (64 - 8 * a->param->size + is_signed);
    memcpy(to, &bits, a->param->size);
    if (is_negative ? is_signed && ~bits <= most : bits <= most) return KILN_OK;
    char reason[64];
    snprintf(reason, sizeof reason, "%s%" PRIu64 " is out of its range", is_negative ? "-" : "",
             is_negative ? -bits : bits);
    return refuse(a, reason);
}

static kiln_status pack_number(const argument *a, unsigned char *to) {
    const kiln_slice *slice = a->slice;
    bool is_whole = is_integer(slice->kind) || slice->kind == KILN_KIND_BOOL;
    if (a->param->kind != KILN_KIND_FLOAT)
        return is_whole && MAX(slice->item_size, a->param->size) <= sizeof(uint64_t)
                   ? pack_integer(a, to)
                   : refuse_type(a);
    if (slice->is_complex) return refuse_type(a);
    kiln_arg value = kiln_slice_value(slice);
    return kiln_argument_pack(a->kernel, a->index, &value, to);
}

/* A vector, a complex number or a 16-bit float may also come as the numbers that it is made of. */
static kiln_status pack_struct(const argument *a, unsigned char *to) {
    const kiln_slice *slice = a->slice;
    const kiln_element *wanted = a->wanted;
    if (slice->is_complex && !slice->rank && wanted->kind == KILN_KIND_FLOAT &&
        wanted->count == 2) {
        kiln_slice pair = {to, a->param->size, KILN_KIND_FLOAT, .is_complex = true};
        return kiln_slice_convert(&pair, slice) ? KILN_OK : refuse_type(a);
    }
    bool has_type = slice->kind == KILN_KIND_STRUCT ||
                    (wanted->kind ? are_wanted_numbers(a) : slice->is_complex);
    if (!has_type || kiln_slice_count(slice) * slice->item_size != a->param->size ||
        !kiln_slice_is_contiguous(slice) || (slice->rank && !(a->traits & KILN_SLICE_ON_HOST)))
        return refuse_type(a);
    memcpy(to, slice->data, a->param->size);
    return KILN_OK;
}

static kiln_status pack(const argument *a, unsigned char *to) {
    const kiln_slice *slice = a->slice;
    if (a->param->kind == KILN_KIND_STRUCT) return pack_struct(a, to);
    if (a->param->kind != KILN_KIND_POINTER)
        return slice->rank ? refuse_type(a) : pack_number(a, to);
    if (slice->rank || slice->kind != KILN_KIND_POINTER) return pack_array(a, to);
    memcpy(to, slice->data, sizeof(void *));
    return KILN_OK;
}

/* Python's float and int for a float and an int, and a plain row of the parameter's own numbers. */
static bool pack_usual(const kiln_param *param, const kiln_slice *slice, unsigned traits,
                       unsigned char *to) {
    if (slice->is_complex || !slice->data) return false;
    if (slice->rank == 1 && param->kind == KILN_KIND_POINTER) {
        size_t size = slice->item_size;
        memcpy(to, (const void *)&slice->data, sizeof(void *));
        return slice->kind == param->pointee_kind && slice->kind != KILN_KIND_STRUCT &&
               size == param->pointee_size && (size == sizeof(float) || size == sizeof(double)) &&
               slice->axes[0].count > 0 && (size_t)slice->axes[0].stride == size &&
               !((uintptr_t)slice->data & (size - 1)) && !(traits & KILN_SLICE_READ_ONLY);
    }
    if (slice->rank || slice->kind != param->kind || slice->item_size != sizeof(int64_t))
        return false;
    if (param->size == sizeof(int64_t)) return memcpy(to, slice->data, sizeof(int64_t));
    union {
        double real;
        int64_t integer;
    } value;
    memcpy(&value, slice->data, sizeof value);
    if (param->size != sizeof(int32_t)) return false;
    if (slice->kind == KILN_KIND_FLOAT)
        return memcpy(to, &(float){(float)value.real}, sizeof(float));
    memcpy(to, &value, sizeof(int32_t));
    return slice->kind == KILN_KIND_SIGNED && value.integer == (int32_t)value.integer;
}

static bool is_well_formed(const kiln_slice *slice) {
    return (unsigned)slice->rank <= KILN_MAX_RANK && slice->item_size &&
           (slice->data || !kiln_slice_count(slice));
}

kiln_status kiln_launch_strictly(kiln_queue *queue, kiln_kernel *kernel, const kiln_range *range,
                                 const kiln_slice *slices, const unsigned *traits, size_t count) {
    if (!queue) return kiln_null(queue);
    if (!kernel) return kiln_null(kernel);
    if (!range) return kiln_null(range);
    if (!slices && count) return kiln_null(slices);
    if (!traits && count) return kiln_null(traits);
    if (kernel->context != queue->context) return kiln_refuse_contexts(queue, kernel);
    if (count != kernel->signature->param_count) return kiln_arguments_refuse_count(kernel, count);
    kiln_arguments arguments;
    bool has_host_array = false;
    for (size_t i = 0; i < count; i++) {
        const kiln_param *param = &kernel->signature->params[i];
        unsigned char *to = arguments.bytes + kernel->offsets[i];
        has_host_array |=
            slices[i].rank && traits[i] & KILN_SLICE_ON_HOST && param->kind == KILN_KIND_POINTER;
        if (pack_usual(param, &slices[i], traits[i], to)) continue;
        argument a = {kernel, i, param, &kernel->elements[i], &slices[i], traits[i]};
        kiln_status status = is_well_formed(a.slice)
                                 ? pack(&a, to)
                                 : refuse(&a, "its slice has no data, or a bad rank or item size");
        if (status) return status;
    }
    return has_host_array ? kiln_launch_staged(queue, kernel, range, slices, &arguments)
                          : kiln_launch_packed(queue, kernel, range, &arguments);
}

kiln_status kiln_kernel_refuse(const kiln_kernel *kernel, size_t index, const char *reason) {
    if (!kernel) return kiln_null(kernel);
    if (!reason) return kiln_null(reason);
    if (index >= kernel->signature->param_count)
        return kiln_arguments_refuse_count(kernel, index + 1);
    return kiln_argument_refuse_because(kernel, index, reason);
}
