/* Reductions and scans within runs of equal keys. */
#include "kernels/algorithms/by_key_abi.h"
#include "kernels/glue/kiln_scan_abi.h"
#include "runtime/algorithm/internal.h"

#include <sys/param.h>

/* The first parameters of the kernels in kernels/algorithms/by_key.cu. */
typedef struct words {
    const void *to_keys, *to, *keys, *values;
    int64_t mode;
} words;

kiln_instance kiln_by_key_instance(kiln_type key, kiln_type value, kiln_operation operation) {
    bool has_sign = operation != KILN_ADD && value.kind == KILN_KIND_SIGNED;
    return (kiln_instance){.file = "by_key.cu",
                           .first = kiln_without_sign(key),
                           .second = has_sign ? value : kiln_without_sign(value),
                           .operation = operation};
}

static kiln_status run(const char *caller, kiln_queue *queue, words given, kiln_type key,
                       kiln_type value, int64_t count, kiln_operation operation, int64_t *runs) {
    bool folds = given.mode == BY_KEY_FOLD;
    const kiln_operand arrays[] = {
        {"the array of keys", given.keys, count, key.size, key.size, KILN_READ},
        {"the array of values", given.values, count, value.size, value.size,
         folds ? KILN_READ : KILN_REPLACED},
        {"the output", given.to, count, value.size, value.size, KILN_WRITTEN},
        {"the output of keys", given.to_keys, folds ? count : 0, key.size, key.size, KILN_WRITTEN},
        {"the count of runs", runs, 1, sizeof *runs, sizeof *runs, KILN_RESULT}};
    if ((unsigned)operation > KILN_GREATEST)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %d is not a kiln_operation", caller,
                         (int)operation);
    if (operation == KILN_ADD && value.kind == KILN_KIND_BOOL)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: a bool cannot hold a sum", caller);
    kiln_status status = kiln_need_number(caller, "the keys", key);
    if (!status) status = kiln_need_number(caller, "the values", value);
    if (!status) status = kiln_arrays_check(caller, queue, arrays, 5);
    if (status) return status;
    size_t larger = MAX(key.size, value.size);
    kiln_prefix job = {.count = count,
                       .thread_items =
                           (int64_t)__KILN_BY_KEY_ROWS(larger) * __KILN_BY_KEY_WIDTH(larger),
                       .total_size = BY_KEY_TOTAL_BYTES,
                       .result = runs,
                       .result_size = sizeof *runs,
                       .method = KILN_WALKS};
    return kiln_instance_run(queue, kiln_by_key_instance(key, value, operation),
                             folds ? "reduce_by_key" : "scan_by_key", "by_key_totals", job, &given,
                             sizeof given);
}

kiln_status kiln_reduce_by_key(kiln_queue *queue, void *to_keys, void *to, const void *keys,
                               kiln_type key_type, const void *values, kiln_type value_type,
                               int64_t count, kiln_operation operation, int64_t *runs) {
    return run(__func__, queue, (words){to_keys, to, keys, values, BY_KEY_FOLD}, key_type,
               value_type, count, operation, runs);
}

kiln_status kiln_scan_by_key(kiln_queue *queue, void *to, const void *keys, kiln_type key_type,
                             const void *values, kiln_type value_type, int64_t count,
                             bool is_inclusive) {
    return run(__func__, queue,
               (words){NULL, to, keys, values, is_inclusive ? BY_KEY_INCLUSIVE : BY_KEY_EXCLUSIVE},
               key_type, value_type, count, KILN_ADD, NULL);
}
