/* Checks copies and fills, and queues them. */
#include "base/error.h"
#include "runtime/queue/internal.h"

#include <string.h>
#include <sys/param.h>

/* From the first row's start to the last one's end; SIZE_MAX if that overflows. */
static size_t span_of(const kiln_transfer *t, size_t pitch) {
    size_t span;
    if (__builtin_mul_overflow(t->rows - 1, pitch, &span) ||
        __builtin_add_overflow(span, t->width, &span))
        return SIZE_MAX;
    return span;
}

static bool is_pinned(kiln_context *context, const void *pointer) {
    kiln_owners owners;
    kiln_memory_find_owners(context->memory, pointer, &owners);
    return owners.count && owners.of->kind == KILN_MEMORY_HOST;
}

kiln_status kiln_transfer_check_end(kiln_context *context, const char *role, const void *pointer,
                                    size_t pitch, kiln_command *command) {
    kiln_transfer *t = &command->transfer;
    if (t->rows > 1 && pitch < t->width)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s has a pitch of %zu bytes, but rows of %zu", role,
                         pitch, t->width);
    kiln_status status =
        kiln_context_check_bytes(context, role, pointer, span_of(t, pitch), &command->finish);
    t->is_pinned = t->is_pinned && !status && !command->finish && is_pinned(context, pointer);
    return status;
}

/* Two parts of one matrix may interleave without sharing a byte, and that is no overlap. */
static bool ends_overlap(const kiln_transfer *t) {
    uintptr_t to = (uintptr_t)t->to, from = (uintptr_t)t->from;
    if (to - from >= span_of(t, t->from_pitch) && from - to >= span_of(t, t->to_pitch))
        return false;
    for (size_t to_row = 0, from_row = 0; to_row < t->rows && from_row < t->rows;) {
        if (to + t->width <= from)
            to += t->to_pitch, to_row++;
        else if (from + t->width <= to)
            from += t->from_pitch, from_row++;
        else
            return true;
    }
    return false;
}

kiln_status kiln_transfer_submit(kiln_queue *queue, kiln_command *command) {
    kiln_transfer *t = &command->transfer;
    if (t->to_pitch == t->width && (!t->from || t->from_pitch == t->width)) {
        t->width *= t->rows;
        t->rows = 1;
    }
    return kiln_submit(queue, command);
}

static kiln_status copy(const char *caller, kiln_queue *queue, kiln_transfer t) {
    if (!queue) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: queue is NULL", caller);
    kiln_context *context = queue->context;
    kiln_status status = kiln_context_check(context);
    if (status || !t.width || !t.rows) return status;
    t.is_pinned = true;
    kiln_command command = {.type = KILN_COMMAND_TRANSFER, .transfer = t};
    status = kiln_transfer_check_end(context, "the copy's destination", t.to, t.to_pitch, &command);
    if (!status)
        status =
            kiln_transfer_check_end(context, "the copy's source", t.from, t.from_pitch, &command);
    if (status) return status;
    if (ends_overlap(&t))
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the %zu bytes at %p and at %p overlap", caller,
                         kiln_transfer_bytes(&t), (void *)t.to, (const void *)t.from);
    return kiln_transfer_submit(queue, &command);
}

static size_t shortest_period(const unsigned char *pattern, size_t bytes) {
    size_t period = 1;
    while (bytes % period || memcmp(pattern, pattern + period, bytes - period) != 0) period++;
    return period;
}

static kiln_status refuse_part(const char *caller, size_t bytes, size_t value_bytes) {
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %zu bytes are no whole number of values of %zu",
                     caller, bytes, value_bytes);
}

static kiln_status fill(const char *caller, kiln_queue *queue, kiln_transfer t, const void *value,
                        size_t value_bytes) {
    if (!queue) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: queue is NULL", caller);
    if (!value) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: value is NULL", caller);
    if (!value_bytes || value_bytes > KILN_MAX_PATTERN_BYTES)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the value has %zu bytes; it may have 1 to %d",
                         caller, value_bytes, KILN_MAX_PATTERN_BYTES);
    if (t.width <= PTRDIFF_MAX && t.width % value_bytes)
        return refuse_part(caller, t.width, value_bytes);
    kiln_status status = kiln_context_check(queue->context);
    if (status || !t.width || !t.rows) return status;
    t.is_pinned = true;
    t.pattern_bytes = shortest_period(value, value_bytes);
    memcpy(t.pattern, value, t.pattern_bytes);
    kiln_command command = {.type = KILN_COMMAND_TRANSFER, .transfer = t};
    status =
        kiln_transfer_check_end(queue->context, "the memory to fill", t.to, t.to_pitch, &command);
    return status ? status : kiln_transfer_submit(queue, &command);
}

static kiln_transfer rows_at(void *to, size_t pitch, size_t width, size_t rows) {
    return (kiln_transfer){.to = to, .to_pitch = pitch, .width = width, .rows = rows};
}

kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes) {
    return copy(__func__, queue,
                (kiln_transfer){.to = to, .from = from, .width = bytes, .rows = 1});
}

kiln_status kiln_copy_out(kiln_queue *queue, void *to, const void *from, size_t bytes) {
    kiln_command command = {.type = KILN_COMMAND_TRANSFER,
                            .finish = true,
                            .transfer = {.to = to, .from = from, .width = bytes, .rows = 1}};
    return kiln_submit(queue, &command);
}

kiln_status kiln_copy_2d(kiln_queue *queue, void *to, size_t to_pitch, const void *from,
                         size_t from_pitch, size_t width, size_t rows) {
    kiln_transfer t = rows_at(to, to_pitch, width, rows);
    t.from = from;
    t.from_pitch = from_pitch;
    return copy(__func__, queue, t);
}

kiln_status kiln_zero(kiln_queue *queue, void *to, size_t bytes) {
    return fill(__func__, queue, rows_at(to, 0, bytes, 1), "", 1);
}

kiln_status kiln_zero_2d(kiln_queue *queue, void *to, size_t pitch, size_t width, size_t rows) {
    return fill(__func__, queue, rows_at(to, pitch, width, rows), "", 1);
}

/* Treats the items as rows, and fills one column of them at a time. */
static kiln_status fill_with_large_value(kiln_queue *queue, char *to, const char *value,
                                         size_t value_bytes, size_t bytes) {
    kiln_status status = kiln_context_check(queue->context);
    if (status || !bytes) return status;
    status = kiln_context_check_bytes(queue->context, "the memory to fill", to, bytes, &(bool){0});
    if (!status && bytes % value_bytes) return refuse_part("kiln_fill", bytes, value_bytes);
    for (size_t at = 0; !status && at < value_bytes; at += KILN_MAX_PATTERN_BYTES) {
        size_t width = MIN(value_bytes - at, KILN_MAX_PATTERN_BYTES);
        status = fill("kiln_fill", queue, rows_at(to + at, value_bytes, width, bytes / value_bytes),
                      value + at, width);
    }
    return status;
}

kiln_status kiln_fill(kiln_queue *queue, void *to, const void *value, size_t value_bytes,
                      size_t bytes) {
    if (queue && value && value_bytes > KILN_MAX_PATTERN_BYTES)
        return fill_with_large_value(queue, to, value, value_bytes, bytes);
    return fill(__func__, queue, rows_at(to, 0, bytes, 1), value, value_bytes);
}

kiln_status kiln_fill_2d(kiln_queue *queue, void *to, size_t pitch, const void *value,
                         size_t value_bytes, size_t width, size_t rows) {
    return fill(__func__, queue, rows_at(to, pitch, width, rows), value, value_bytes);
}

kiln_status kiln_variable_copy(kiln_queue *queue, void *variable, void *other, size_t bytes,
                               bool is_write, bool *is_done) {
    kiln_command command = {.type = KILN_COMMAND_TRANSFER,
                            .is_barrier = true,
                            .transfer = {.to = is_write ? variable : other,
                                         .from = is_write ? other : variable,
                                         .width = bytes,
                                         .rows = 1}};
    kiln_status status =
        kiln_transfer_check_end(queue->context, "the variable's value", other, 0, &command);
    *is_done = command.finish;
    return status ? status : kiln_submit(queue, &command);
}
