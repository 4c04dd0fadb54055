/* Binary searches for many keys at once. */
#include "runtime/algorithm/internal.h"

#include <inttypes.h>

kiln_instance kiln_bounds_instance(kiln_type key, kiln_type place) {
    return (kiln_instance){.file = "bounds.cu", .first = key, .second = kiln_without_sign(place)};
}

kiln_status kiln_bounds(kiln_queue *queue, void *places, kiln_type place_type, const void *sorted,
                        int64_t sorted_count, const void *wanted, kiln_type key_type, int64_t count,
                        bool is_upper) {
    size_t size = key_type.size;
    const kiln_operand arrays[] = {
        {"the array of places", places, count, place_type.size, place_type.size, KILN_WRITTEN},
        {"the sorted array", sorted, sorted_count, size, size, KILN_READ},
        {"the array of wanted keys", wanted, count, size, size, KILN_REPLACED}};
    kiln_status status = kiln_need_number(__func__, "the keys", key_type);
    if (!status) status = kiln_need_integer(__func__, "the places", place_type);
    if (!status) status = kiln_arrays_check(__func__, queue, arrays, 3);
    if (status || !count) return status;
    if (place_type.kind == KILN_KIND_BOOL ||
        !kiln_integer_fits(sorted_count, place_type.kind, place_type.size))
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "%s: a place can be %" PRId64 ", which does not fit in the places' type",
                         __func__, sorted_count);
    kiln_kernel *kernel = NULL;
    status =
        kiln_instance_get(queue, kiln_bounds_instance(key_type, place_type), "bounds", &kernel);
    const struct {
        const void *places, *sorted;
        int64_t sorted_count;
        const void *wanted;
        int64_t is_upper;
    } words = {places, sorted, sorted_count, wanted, is_upper};
    return status ? status
                  : kiln_instance_launch(queue, kernel, kiln_over(count), &words, sizeof words);
}
