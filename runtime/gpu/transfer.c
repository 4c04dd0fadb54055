/* Copies and fills. Addresses are unified, so the driver works out directions. */
#include "base/error.h"
#include "runtime/gpu/gpu.h"

#include <stdlib.h>
#include <sys/param.h>

/* A pattern that the driver cannot fill with is written one byte position at a time, for this many
 * values. Those are then doubled by copies. */
enum { SEED_VALUES = 1 << 16 };

static bool takes_rows(const gpu_stream *stream, const kiln_transfer *t) {
    size_t most = ((const gpu_device *)stream->context->device->native)->max_pitch;
    return t->rows > 1 && t->to_pitch <= most && t->from_pitch <= most;
}

static kiln_status copy(const gpu_stream *stream, const kiln_transfer *t) {
    const gpu_api *api = stream->context->api;
    gpu_address to = (uintptr_t)t->to, from = (uintptr_t)t->from;
    if (takes_rows(stream, t)) {
        unsigned any = api->code.any_memory;
        gpu_rows rows = {.from = {.memory_type = any, .address = from, .pitch = t->from_pitch},
                         .to = {.memory_type = any, .address = to, .pitch = t->to_pitch},
                         .width = t->width,
                         .count = t->rows};
        return GPU_CALL(api, copy_rows, (const gpu_rows_copy *)&rows, stream->handle);
    }
    kiln_status status = KILN_OK;
    for (size_t row = 0; !status && row < t->rows; row++)
        status = GPU_CALL(api, copy, to + row * t->to_pitch, from + row * t->from_pitch, t->width,
                          stream->handle);
    return status;
}

static kiln_status fill_first_row(const gpu_stream *stream, const kiln_transfer *t) {
    const gpu_api *api = stream->context->api;
    gpu_address to = (uintptr_t)t->to;
    size_t period = t->pattern_bytes;
    if (period == 1) return GPU_CALL(api, fill, to, *t->pattern, t->width, stream->handle);
    unsigned word;
    if (sizeof word % period == 0 && (to | t->width) % sizeof word == 0) {
        for (size_t at = 0; at < sizeof word; at += period)
            memcpy((char *)&word + at, t->pattern, period);
        return GPU_CALL(api, fill_words, to, word, t->width / sizeof word, stream->handle);
    }
    kiln_status status = KILN_OK;
    size_t values = MIN(t->width / period, SEED_VALUES);
    for (size_t at = 0; !status && at < period; at++)
        status =
            GPU_CALL(api, fill_rows, to + at, period, t->pattern[at], 1, values, stream->handle);
    for (size_t done = values * period; !status && done < t->width; done *= 2)
        status = GPU_CALL(api, copy, to + done, to, MIN(done, t->width - done), stream->handle);
    return status;
}

static kiln_status fill(const gpu_stream *stream, const kiln_transfer *t) {
    if (t->pattern_bytes == 1 && takes_rows(stream, t))
        return GPU_CALL(stream->context->api, fill_rows, (uintptr_t)t->to, t->to_pitch, *t->pattern,
                        t->width, t->rows, stream->handle);
    kiln_status status = fill_first_row(stream, t);
    for (size_t done = 1; !status && done < t->rows; done *= 2)
        status = copy(stream, &(kiln_transfer){.to = t->to + done * t->to_pitch,
                                               .from = t->to,
                                               .width = t->width,
                                               .rows = MIN(done, t->rows - done),
                                               .to_pitch = t->to_pitch,
                                               .from_pitch = t->to_pitch});
    return status;
}

static void run_on_host(void *transfer) {
    kiln_transfer_on_host(transfer, 0, kiln_transfer_bytes(transfer));
    free(transfer);
}

/* A copy between two host buffers is queued as a host function, since the driver would make the
 * caller wait for it. */
static kiln_status queue_on_host(const gpu_stream *stream, const kiln_transfer *t) {
    kiln_transfer *kept = malloc(sizeof *kept);
    if (!kept) return kiln_out_of_memory();
    *kept = *t;
    kiln_status status =
        GPU_CALL(stream->context->api, stream_call, stream->handle, run_on_host, kept);
    if (status) free(kept);
    return status;
}

static bool is_on_host(const gpu_api *api, const void *pointer) {
    kiln_memory_kind kind;
    return !pointer || !gpu_describe_pointer(api, pointer, &kind) || kind == KILN_MEMORY_HOST;
}

static kiln_status transfer(const gpu_stream *stream, const kiln_transfer *t, bool finish) {
    const gpu_api *api = stream->context->api;
    bool is_ours = finish && !t->array.side && (!t->from || t->rows > 1) &&
                   is_on_host(api, t->to) && is_on_host(api, t->from);
    kiln_status status = is_ours         ? KILN_OK
                         : t->array.side ? gpu_copy_array(stream, t)
                         : t->is_pinned  ? queue_on_host(stream, t)
                         : t->from       ? copy(stream, t)
                                         : fill(stream, t);
    if (!status && finish) status = GPU_CALL(api, stream_wait, stream->handle);
    if (!status && is_ours) kiln_transfer_on_host(t, 0, kiln_transfer_bytes(t));
    return status;
}

kiln_status gpu_transfer(void *on, const kiln_transfer *what, bool finish) {
    const gpu_stream *stream = on;
    return GPU_INSIDE(stream->context, transfer(stream, what, finish));
}
