/* Prefix sums of an array. */
#include "kernels/glue/kiln_scan_abi.h"
#include "runtime/algorithm/internal.h"

#include <kiln/scan.h>
#include <sys/param.h>

/* A sign matters only where an item is widened. */
kiln_instance kiln_scan_instance(kiln_type to, kiln_type from) {
    bool keeps_bits = to.kind != KILN_KIND_FLOAT && to.size == from.size;
    return (kiln_instance){.file = "scan.cu",
                           .first = kiln_without_sign(to),
                           .second = keeps_bits ? kiln_without_sign(from) : from};
}

static kiln_status scan(const char *caller, kiln_queue *queue, void *to, kiln_type to_type,
                        const void *from, kiln_type from_type, int64_t count, bool is_inclusive,
                        void *total) {
    size_t size = to_type.size;
    if (!kiln_is_number(to_type) || to_type.kind == KILN_KIND_BOOL || !kiln_is_number(from_type))
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "%s: the items must be floats, doubles or integers other than bool",
                         caller);
    if (size < from_type.size ||
        (from_type.kind == KILN_KIND_FLOAT && to_type.kind != KILN_KIND_FLOAT))
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "%s: the output must have the input's type, or a wider one", caller);
    count = MAX(count, 0);
    const kiln_operand arrays[] = {
        {"the scan's output", to, count, size, size, KILN_WRITTEN},
        {"the scan's input", from, count, from_type.size, from_type.size, KILN_REPLACED},
        {"the total", total, 1, size, size, KILN_RESULT}};
    kiln_status status = kiln_arrays_check(caller, queue, arrays, 3);
    if (status) return status;
    const struct {
        const void *to, *from;
        int64_t is_inclusive;
    } words = {to, from, is_inclusive};
    kiln_prefix job = {.count = count,
                       .thread_items = (int64_t)__KILN_SCAN_ROWS(size) * __KILN_SCAN_WIDTH(size),
                       .total_size = size,
                       .result = total,
                       .result_size = size,
                       .method = KILN_SUMS};
    return kiln_instance_run(queue, kiln_scan_instance(to_type, from_type), "scan", "scan_totals",
                             job, &words, sizeof words);
}

kiln_status kiln_scan(kiln_queue *queue, void *to, const void *from, int64_t count, kiln_kind kind,
                      size_t size, bool is_inclusive) {
    kiln_type type = {kind, size};
    return scan(__func__, queue, to, type, from, type, count, is_inclusive, NULL);
}

kiln_status kiln_scan_to(kiln_queue *queue, void *to, kiln_type to_type, const void *from,
                         kiln_type from_type, int64_t count, bool is_inclusive, void *total) {
    return scan(__func__, queue, to, to_type, from, from_type, count, is_inclusive, total);
}
