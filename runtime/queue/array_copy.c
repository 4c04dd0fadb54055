/* Copies to and from arrays. Kernels reach an array without naming it, so on an out-of-order queue
 * such a copy is a barrier. */
#include "base/error.h"
#include "runtime/queue/internal.h"

typedef struct array_copy {
    const char *caller;
    kiln_array *array;
    char *memory;
    bool is_write;
    kiln_array_part part; /* with no defaults left, once it is settled */
    size_t size[3], texel_bytes;
} array_copy;

static kiln_status settle(array_copy *c) {
    kiln_array_part *part = &c->part;
    kiln_status status = kiln_array_check_level(c->caller, c->array, part->level);
    if (status) return status;
    kiln_level_size(&c->array->shape, part->level, c->size);
    for (int axis = 0; axis < 3; axis++) {
        size_t start = part->start[axis], size = c->size[axis];
        if (start >= size || part->extent[axis] > size - start)
            return kiln_fail(KILN_ERROR_ARGUMENT,
                             "%s: the part has %zu texels from %zu in %c, but the array has %zu",
                             c->caller, part->extent[axis], start, "xyz"[axis], size);
        if (!part->extent[axis]) part->extent[axis] = size - start;
    }
    c->texel_bytes = kiln_texel_bytes(c->array->shape.texel);
    if (!part->pitch) part->pitch = part->extent[0] * c->texel_bytes;
    return KILN_OK;
}

static void set_ends(const array_copy *c, char *in_array, char *in_memory, kiln_transfer *t) {
    size_t array_pitch = c->size[0] * c->texel_bytes;
    t->to = c->is_write ? in_array : in_memory;
    t->from = c->is_write ? in_memory : in_array;
    t->to_pitch = c->is_write ? array_pitch : c->part.pitch;
    t->from_pitch = c->is_write ? c->part.pitch : array_pitch;
}

/* The rows of several slices are evenly spaced only if the part has the array's whole height. */
static kiln_status copy_by_address(kiln_queue *queue, const array_copy *c, char *level,
                                   const kiln_command *whole) {
    const size_t *start = c->part.start, *extent = c->part.extent;
    size_t slices = extent[1] == c->size[1] ? extent[2] : 1;
    kiln_status status = KILN_OK;
    for (size_t z = 0; !status && z < extent[2]; z += slices) {
        size_t first = ((start[2] + z) * c->size[1] + start[1]) * c->size[0] + start[0];
        kiln_command command = *whole;
        command.transfer.rows = extent[1] * slices;
        set_ends(c, level + first * c->texel_bytes, c->memory + z * extent[1] * c->part.pitch,
                 &command.transfer);
        status = kiln_transfer_submit(queue, &command);
    }
    return status;
}

static kiln_status copy(kiln_queue *queue, array_copy c, const kiln_array_part *part) {
    if (!queue || !c.array)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %s is NULL", c.caller,
                         queue ? "array" : "queue");
    kiln_context *context = queue->context;
    if (c.array->raster.context != context)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the array and \"%s\" belong to two contexts",
                         c.caller, queue->name);
    if (part) c.part = *part;
    kiln_status status = kiln_context_check(context);
    if (!status) status = settle(&c);
    if (status) return status;
    const size_t *start = c.part.start, *extent = c.part.extent;
    kiln_command command = {
        .type = KILN_COMMAND_TRANSFER,
        .is_barrier = true,
        .array = c.array,
        .transfer = {.width = extent[0] * c.texel_bytes, .rows = extent[1] * extent[2]}};
    if (command.transfer.rows == 1) c.part.pitch = command.transfer.width;
    status = kiln_transfer_check_end(context,
                                     c.is_write ? "the copy's source" : "the copy's destination",
                                     c.memory, c.part.pitch, &command);
    if (status) return status;
    char *level = context->backend->rasters->find_level(c.array->native, c.part.level);
    if (context->backend->rasters->has_addresses)
        return copy_by_address(queue, &c, level, &command);
    set_ends(&c, level, c.memory, &command.transfer);
    command.transfer.array = (kiln_array_end){
        c.is_write ? KILN_TO_ARRAY : KILN_FROM_ARRAY, (unsigned)(start[0] * c.texel_bytes),
        (unsigned)start[1], (unsigned)start[2], (unsigned)extent[1]};
    return kiln_submit(queue, &command);
}

kiln_status kiln_array_write(kiln_queue *queue, kiln_array *array, const void *from,
                             const kiln_array_part *part) {
    return copy(queue, (array_copy){__func__, array, (char *)from, .is_write = true}, part);
}

kiln_status kiln_array_read(kiln_queue *queue, kiln_array *array, void *to,
                            const kiln_array_part *part) {
    return copy(queue, (array_copy){__func__, array, to, .is_write = false}, part);
}
