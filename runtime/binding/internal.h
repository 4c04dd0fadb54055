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
/* Adds the type of an item, as in "a complex double". */
void kiln_slice_describe(kiln_bytes *text, const kiln_slice *slice);
/* The scalar as a launch's argument. */
kiln_arg kiln_slice_value(const kiln_slice *scalar);
/* Stores the scalar's value in the scalar `to`. False unless both are numbers and it fits. */
bool kiln_slice_convert(const kiln_slice *to, const kiln_slice *scalar);

/* staging.c. Whether neither Kiln nor the GPU's driver knows the slice's memory. */
kiln_status kiln_slice_is_ordinary(kiln_context *context, const kiln_slice *slice,
                                   bool *is_ordinary);
/* A launch whose packed arguments point to some arrays in ordinary memory. */
kiln_status kiln_launch_staged(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_slice *slices,
                               kiln_arguments *arguments);
