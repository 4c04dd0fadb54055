/* Checks an array's shape against NVIDIA's limits, which hold on every device, and creates it. */
#include "base/error.h"
#include "runtime/raster/raster.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MOST_LAYERS = 2048, MOST_FACES = 2046 };

#define refuse(format, ...)                                                                        \
    kiln_fail(KILN_ERROR_ARGUMENT, "kiln_array_create: " format, __VA_ARGS__)

kiln_status kiln_texel_settle(const char *caller, kiln_texel *texel) {
    if ((unsigned)texel->type > KILN_CHANNEL_INT32)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %d is not a kiln_channel", caller,
                         (int)texel->type);
    if (!texel->channels) texel->channels = 1;
    if (texel->channels == 1 || texel->channels == 2 || texel->channels == 4) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s: a texel has 1, 2 or 4 channels, not %d", caller,
                     texel->channels);
}

kiln_status kiln_array_check_level(const char *caller, const kiln_array *array, int level) {
    if (level >= 0 && level < array->shape.levels) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s: there is no level %d; the array has %d, from 0",
                     caller, level, array->shape.levels);
}

static const char *objection_to(const kiln_array_shape *shape) {
    if (!shape->width) return "the width is 0";
    if (shape->depth && !shape->height) return "an array with a depth needs a height";
    if (shape->depth && shape->layers) return "a 3-D array cannot have layers";
    if (shape->is_cubemap && (shape->depth || shape->width != shape->height))
        return "a cubemap has equal width and height, and no depth";
    return NULL;
}

static kiln_status check_sizes(const kiln_array_shape *shape) {
    bool is_plain = !shape->layers && !shape->is_cubemap && shape->levels == 1;
    size_t most = shape->depth ? 1 << 14 : is_plain ? 1 << 17 : 1 << 15;
    const struct {
        const char *name;
        size_t value, limit;
    } sizes[] = {{"width", shape->width, most},
                 {"height", shape->height, MIN(most, 1 << 16)},
                 {"depth", shape->depth, most},
                 {"layers", shape->layers, shape->is_cubemap ? MOST_FACES / 6 : MOST_LAYERS}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        if (sizes[i].value > sizes[i].limit)
            return refuse("`%s` is %zu; the limit for this kind of array is %zu", sizes[i].name,
                          sizes[i].value, sizes[i].limit);
    int levels = 64 - __builtin_clzll(shape->width | shape->height | shape->depth);
    if (shape->levels < 1 || shape->levels > levels)
        return refuse("`levels` is %d; an array of this size can have 1 to %d", shape->levels,
                      levels);
    return KILN_OK;
}

static void give_back(kiln_context *context, void *native) {
    context->backend->rasters->destroy_array(context->native, native);
}

static kiln_status allocate(kiln_array *array) {
    kiln_context *context = array->raster.context;
    const kiln_array_shape *shape = &array->shape;
    size_t bytes = kiln_texels_before(shape, shape->levels) * kiln_texel_bytes(shape->texel);
    uint64_t limit = kiln_device_limit(context->device, KILN_MEMORY_DEVICE);
    const kiln_raster_table *rasters = context->backend->rasters;
    kiln_status status =
        bytes > limit
            ? kiln_fail(KILN_ERROR_MEMORY, "the largest allocation is %" PRIu64 " bytes", limit)
            : rasters->create_array(context->native, shape, &array->native);
    if (status == KILN_ERROR_MEMORY && bytes <= limit) {
        kiln_memory_trim(context->memory);
        status = rasters->create_array(context->native, shape, &array->native);
    }
    if (status)
        return kiln_fail(status, "cannot create an array of %zu bytes on %s: %s", bytes,
                         context->device->selector, kiln_last_error());
    kiln_holding_start(context, &array->raster.holding, give_back, array->native);
    return KILN_OK;
}

kiln_status kiln_array_create(kiln_context *context, const kiln_array_shape *shape,
                              kiln_array **out) {
    if (!context) return kiln_null(context);
    if (!shape) return kiln_null(shape);
    if (!out) return kiln_null(out);
    if (objection_to(shape)) return refuse("%s", objection_to(shape));
    kiln_array_shape settled = *shape;
    if (!settled.levels) settled.levels = 1;
    kiln_raster *raster;
    kiln_status status = kiln_texel_settle(__func__, &settled.texel);
    if (!status) status = check_sizes(&settled);
    if (!status) status = kiln_raster_create(context, sizeof(kiln_array), &raster);
    if (status) return status;
    kiln_array *array = (kiln_array *)raster;
    array->shape = settled;
    kiln_saved_error earlier = kiln_set_error_aside();
    status = kiln_put_error_back_if_ok(earlier, allocate(array));
    if (status)
        kiln_raster_release(raster);
    else
        *out = array;
    return status;
}

void kiln_array_release(kiln_array *array) { kiln_raster_release((kiln_raster *)array); }
