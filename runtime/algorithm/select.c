/* Selection by flags, and of the first key of each run. */
#include "kernels/glue/kiln_scan_abi.h"
#include "runtime/algorithm/internal.h"

kiln_instance kiln_select_instance(size_t size, size_t word_size, kiln_type flag) {
    return (kiln_instance){.file = "select.cu",
                           .first = kiln_opaque(size),
                           .second = kiln_without_sign(flag),
                           .alignment = word_size};
}

kiln_instance kiln_unique_instance(kiln_type key) {
    return (kiln_instance){.file = "unique.cu", .first = kiln_without_sign(key)};
}

static kiln_prefix job_for(size_t size, int64_t count, int64_t *kept) {
    return (kiln_prefix){.count = count,
                         .thread_items = __KILN_SELECT_ROWS(size),
                         .total_size = sizeof *kept,
                         .result = kept,
                         .result_size = sizeof *kept,
                         .method = KILN_SELECTS};
}

kiln_status kiln_select(kiln_queue *queue, void *to, const void *from, size_t item_size,
                        const void *flags, kiln_type flag_type, int64_t count, int64_t *kept) {
    if (!item_size) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the items have no size", __func__);
    const kiln_operand arrays[] = {
        {"the output", to, count, item_size, 1, KILN_WRITTEN},
        {"the input", from, count, item_size, 1, KILN_READ},
        {"the array of flags", flags, count, flag_type.size, flag_type.size, KILN_READ},
        {"the count of kept items", kept, 1, sizeof *kept, sizeof *kept, KILN_RESULT}};
    kiln_status status = kiln_need_integer(__func__, "the flags", flag_type);
    if (!status) status = kiln_arrays_check(__func__, queue, arrays, 4);
    if (status) return status;
    const void *words[] = {to, from, flags};
    return kiln_instance_run(
        queue, kiln_select_instance(item_size, kiln_word_size(item_size, to, from), flag_type),
        "select", "select_totals", job_for(item_size, count, kept), (const void *)words,
        sizeof words);
}

kiln_status kiln_unique(kiln_queue *queue, void *to, const void *from, kiln_type key_type,
                        int64_t count, int64_t *kept) {
    size_t size = key_type.size;
    const kiln_operand arrays[] = {
        {"the output", to, count, size, size, KILN_WRITTEN},
        {"the input", from, count, size, size, KILN_READ},
        {"the count of kept keys", kept, 1, sizeof *kept, sizeof *kept, KILN_RESULT}};
    kiln_status status = kiln_need_number(__func__, "the keys", key_type);
    if (!status) status = kiln_arrays_check(__func__, queue, arrays, 3);
    if (status) return status;
    const void *words[] = {to, from};
    return kiln_instance_run(queue, kiln_unique_instance(key_type), "unique", "unique_totals",
                             job_for(size, count, kept), (const void *)words, sizeof words);
}
