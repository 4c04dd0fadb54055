/* What the calls that take slices share. */
#pragma once

#include "runtime/queue/queue.h"

#include <kiln/binding.h>

/* slice.c. Refuses a slice with no data, a bad rank, count or stride, or an unknown type. The rest
 * of this file takes only slices that passed. */
kiln_status kiln_slice_check(const kiln_slice *slice, const char *role);
size_t kiln_slice_count(const kiln_slice *slice);
/* From the start of the first item to the end of the last. */
size_t kiln_slice_span(const kiln_slice *slice);
bool kiln_slice_is_contiguous(const kiln_slice *slice);
/* Whether their spans do. */
bool kiln_slices_may_overlap(const kiln_slice *a, const kiln_slice *b);
/* A contiguous slice of the same type and shape. */
kiln_slice kiln_slice_packed_at(const kiln_slice *slice, void *data);
/* These add the type of an item, as in "a double", and of the whole, as in "a scalar, a double". */
void kiln_slice_describe(kiln_bytes *text, const kiln_slice *slice);
void kiln_slice_introduce(kiln_bytes *text, const kiln_slice *slice, unsigned traits);
/* The scalar as a launch's argument. */
kiln_arg kiln_slice_value(const kiln_slice *scalar);
/* Stores the scalar's value in the scalar `to`. False unless both are numbers and it fits. */
bool kiln_slice_convert(const kiln_slice *to, const kiln_slice *scalar);
/* The same, from a complex scalar to a type that is two floats. */
bool kiln_slice_pack_pair(const kiln_slice *scalar, const kiln_element *wanted, void *to);

/* The tests for a launch's usual arguments. They take any slice. */

/* Packs a scalar that has its parameter's type, and four or eight bytes. */
static inline bool kiln_slice_pack_same(const kiln_slice *scalar, const kiln_param *param,
                                        unsigned char *to) {
    if (scalar->kind != param->kind || scalar->item_size != param->size || scalar->is_complex ||
        !scalar->data)
        return false;
    if (param->size == sizeof(uint64_t)) return memcpy(to, scalar->data, sizeof(uint64_t));
    return param->size == sizeof(uint32_t) && memcpy(to, scalar->data, sizeof(uint32_t));
}

static inline bool kiln_slice_has_pointees(const kiln_slice *slice, const kiln_param *param) {
    return slice->kind == param->pointee_kind && slice->item_size == param->pointee_size &&
           !slice->is_complex;
}

/* The size of a slice whose every stride is that of a contiguous one; else 0. */
static inline size_t kiln_slice_packed_bytes(const kiln_slice *slice) {
    if ((unsigned)slice->rank > KILN_MAX_RANK) return 0;
    int64_t bytes = (int64_t)slice->item_size;
    for (int axis = 0; axis < slice->rank; axis++)
        if (slice->axes[axis].stride != bytes ||
            __builtin_mul_overflow(bytes, slice->axes[axis].count, &bytes))
            return 0;
    return bytes > 0 ? (size_t)bytes : 0;
}

static inline bool kiln_slices_suit_launch(const kiln_queue *queue, const kiln_kernel *kernel,
                                           const kiln_range *range, const kiln_slice *slices,
                                           size_t count) {
    return queue && kernel && range && (slices || !count) && kernel->context == queue->context &&
           count == kernel->signature->param_count;
}

/* argument.c. The first says why kiln_slices_suit_launch was false. */
kiln_status kiln_slices_refuse_launch(const kiln_queue *queue, const kiln_kernel *kernel,
                                      const kiln_range *range, size_t count);
kiln_status kiln_slice_refuse_type(const kiln_kernel *kernel, size_t index, const kiln_slice *slice,
                                   unsigned traits);
kiln_status kiln_slice_refuse_alignment(const kiln_kernel *kernel, size_t index);
/* The most that a pointer parameter may need, and whether the slice surely lacks what it does. */
enum { KILN_LARGEST_ALIGNMENT = 32 }; /* of CUDA's vector types */
size_t kiln_pointee_alignment(const kiln_kernel *kernel, size_t index);
bool kiln_slice_is_misaligned(const kiln_kernel *kernel, size_t index, const kiln_slice *slice);

/* match.c. A slice, and the numbers that the wanted type is made of. */
typedef struct kiln_match {
    const kiln_element *wanted;
    const kiln_slice *slice;
    unsigned traits;
    char reason[48]; /* why a value was refused; it stays "" for a wrong type */
} kiln_match;

/* Whether the slice may stand for an array of items of that kind and size. */
bool kiln_match_items(const kiln_match *m, kiln_kind kind, size_t size);
/* Stores the slice as a value of a type that is no pointer. */
bool kiln_match_value(kiln_match *m, const kiln_param *param, unsigned char *to);

/* staging.c. Whether neither Kiln nor the GPU's driver knows the slice's memory. */
kiln_status kiln_slice_is_ordinary(kiln_context *context, const kiln_slice *slice,
                                   bool *is_ordinary);
/* A launch whose packed arguments point to some arrays in ordinary memory. With
 * `may_be_constant`, an array for a parameter that is written may lie in a read-only page. */
kiln_status kiln_launch_staged(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_slice *slices,
                               kiln_arguments *arguments, bool may_be_constant);
