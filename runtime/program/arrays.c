/* Checks the arrays of an algorithm before it changes any. */
#include "base/error.h"
#include "runtime/program/program.h"

#include <inttypes.h>

static size_t bytes_of(const kiln_operand *array) {
    bool is_absent = array->use == KILN_RESULT && !array->start;
    return is_absent ? 0 : kiln_bytes_((size_t)array->count, array->size);
}

static bool is_written(const kiln_operand *array) {
    return array->use == KILN_WRITTEN || array->use == KILN_RESULT;
}

static kiln_status check_reach(kiln_queue *queue, const kiln_operand *array) {
    if (array->use == KILN_RESULT && queue->recording)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "in a graph, %s must be in memory that Kiln allocated or registered",
                         array->name);
    if (array->use == KILN_RESULT ||
        queue->context->backend->capabilities & KILN_REACHES_ALL_MEMORY)
        return KILN_OK;
    kiln_pointer_info info;
    kiln_status status = kiln_pointer_describe(queue->context, array->start, &info);
    if (status || info.origin != KILN_POINTER_ORDINARY) return status;
    return kiln_fail(KILN_ERROR_ARGUMENT,
                     "%s, %p, is the host's own memory; use kiln_alloc or kiln_host_register",
                     array->name, array->start);
}

static kiln_status check_one(kiln_queue *queue, const kiln_operand *array) {
    if (array->count < 0)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s has a count of %" PRId64, array->name,
                         array->count);
    if (!bytes_of(array)) return KILN_OK;
    bool is_foreign = false;
    kiln_status status = kiln_context_check_bytes(queue->context, array->name, array->start,
                                                  bytes_of(array), &is_foreign);
    if (!status && is_foreign) status = check_reach(queue, array);
    if (status || (uintptr_t)array->start % array->alignment == 0) return status;
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s, %p, is not aligned to %zu bytes", array->name,
                     array->start, array->alignment);
}

static kiln_status check_apart(const kiln_operand *written, const kiln_operand *other) {
    uintptr_t a = (uintptr_t)written->start, b = (uintptr_t)other->start;
    bool may_be_same =
        other->use == KILN_REPLACED && written->use == KILN_WRITTEN && written->size == other->size;
    if (!bytes_of(written) || !bytes_of(other) || (may_be_same && a == b) ||
        (a - b >= bytes_of(other) && b - a >= bytes_of(written)))
        return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s at %p and %s at %p overlap%s", written->name,
                     written->start, other->name, other->start, may_be_same ? " in part" : "");
}

kiln_status kiln_arrays_check(const char *caller, kiln_queue *queue, const kiln_operand *arrays,
                              size_t count) {
    if (!queue) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: queue is NULL", caller);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    for (size_t i = 0; !status && i < count; i++) status = check_one(queue, &arrays[i]);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; !status && is_written(&arrays[i]) && k < count; k++)
            if (k != i) status = check_apart(&arrays[i], &arrays[k]);
    return status ? kiln_fail(status, "%s: %s", caller, kiln_last_error()) : KILN_OK;
}
