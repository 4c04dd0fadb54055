/* Checks textures and surfaces, and creates them. Where CUDA would ignore a setting, Kiln refuses
 * it. */
#include "base/error.h"
#include "runtime/raster/raster.h"

#include <math.h>

enum {
    MOST_FETCHED = 1 << 27, /* texels */
    MOST_WIDTH = 1 << 17,
    MOST_HEIGHT = 65000,
    MOST_PITCH = (1 << 21) - KILN_PITCH_ALIGNMENT,
};

#define refuse(format, ...)                                                                        \
    kiln_fail(KILN_ERROR_ARGUMENT, "kiln_texture_create: " format, __VA_ARGS__)

static kiln_status settle_memory(kiln_view *view) {
    kiln_texture_options *o = &view->options;
    kiln_status status = kiln_texel_settle("kiln_texture_create", &o->texel);
    if (status) return status;
    view->shape = (kiln_array_shape){o->texel, o->width, o->height, .levels = 1};
    size_t most = o->height ? MOST_WIDTH : MOST_FETCHED;
    if (!o->width || o->width > most)
        return refuse("the width is %zu; it can be 1 to %zu", o->width, most);
    if (o->height > MOST_HEIGHT)
        return refuse("the height is %zu; the limit is %d", o->height, MOST_HEIGHT);
    if ((uintptr_t)o->memory % KILN_TEXTURE_ALIGNMENT)
        return refuse("%p is not aligned to %d bytes; use kiln_alloc_aligned", o->memory,
                      KILN_TEXTURE_ALIGNMENT);
    size_t row = o->width * kiln_texel_bytes(o->texel);
    if (!o->pitch) o->pitch = row;
    if (o->height && (o->pitch < row || o->pitch > MOST_PITCH || o->pitch % KILN_PITCH_ALIGNMENT))
        return refuse(
            "the pitch is %zu bytes; give a multiple of %d, from the %zu of a row up to %d",
            o->pitch, KILN_PITCH_ALIGNMENT, row, MOST_PITCH);
    return KILN_OK;
}

static const char *objection_to_addresses(const kiln_view *view, bool is_fetched) {
    const kiln_texture_options *o = &view->options;
    for (int axis = 0; axis < 3; axis++) {
        if ((unsigned)o->address[axis] > KILN_ADDRESS_MIRROR)
            return "an address mode is not a kiln_address_mode";
        if (is_fetched && o->address[axis])
            return "memory with no height is for tex1Dfetch, which has no address modes";
        if (o->address[axis] >= KILN_ADDRESS_WRAP && !o->normalized_coordinates)
            return "to wrap or to mirror, set normalized_coordinates";
    }
    if (view->shape.levels > 1 && !o->normalized_coordinates)
        return "a mipmap needs normalized_coordinates";
    return NULL;
}

static const char *objection_to(const kiln_view *view) {
    const kiln_texture_options *o = &view->options;
    kiln_channel type = view->shape.texel.type;
    bool is_float = type <= KILN_CHANNEL_HALF, is_fetched = o->memory && !o->height;
    if ((unsigned)o->filter > KILN_FILTER_LINEAR || (unsigned)o->level_filter > KILN_FILTER_LINEAR)
        return "a filter is not a kiln_filter";
    if (o->normalized_reads && (is_float || kiln_channel_bytes(type) > 2))
        return "normalized_reads is for integers of 8 or 16 bits";
    if ((o->filter || o->level_filter) && !is_float && !o->normalized_reads)
        return "a linear filter needs floats, or normalized_reads";
    if (is_fetched && (o->filter || o->normalized_coordinates))
        return "memory with no height is for tex1Dfetch, which has no filter or coordinates";
    if (!(fabsf(o->level_bias) <= 15)) return "level_bias must lie between -15 and 15";
    return objection_to_addresses(view, is_fetched);
}

static void give_back(kiln_context *context, void *object) {
    const kiln_raster *raster = object;
    context->backend->rasters->destroy_view(context->native, raster->handle, raster->is_surface);
}

static kiln_status keep_memory(kiln_raster *raster, const kiln_texture_options *o) {
    size_t bytes = o->width * kiln_texel_bytes(o->texel);
    if (o->height) bytes += (o->height - 1) * o->pitch;
    if (kiln_memory_keep(raster->context->memory, o->memory, bytes, &raster->memory))
        return KILN_OK;
    return refuse("the %zu bytes at %p are not within one live allocation of this context", bytes,
                  o->memory);
}

/* `array` is NULL for memory. */
static kiln_status create(kiln_context *context, const kiln_view *view, kiln_array *array,
                          kiln_raster **out) {
    kiln_raster *raster;
    kiln_status status = kiln_raster_create(context, sizeof *raster, &raster);
    if (status) return status;
    raster->is_surface = view->is_surface;
    if (array)
        (raster->array = &array->raster)->references++;
    else
        status = keep_memory(raster, &view->options);
    if (!status)
        status = context->backend->rasters->create_view(context->native, view, &raster->handle);
    if (!status) kiln_holding_start(context, &raster->holding, give_back, raster);
    if (!status) status = kiln_view_list(raster);
    if (status)
        kiln_raster_release(raster);
    else
        *out = raster;
    return status;
}

kiln_status kiln_texture_create(kiln_context *context, const kiln_texture_options *options,
                                kiln_texture **out) {
    if (!context) return kiln_null(context);
    if (!options) return kiln_null(options);
    if (!out) return kiln_null(out);
    kiln_array *array = options->array;
    if (!array == !options->memory) return refuse("%s", "give either an array or memory");
    if (array && array->raster.context != context)
        return refuse("%s", "the array belongs to another context");
    kiln_view view = {.options = *options};
    if (array) view.array = array->native, view.shape = array->shape;
    kiln_status status = array ? KILN_OK : settle_memory(&view);
    if (status) return status;
    if (objection_to(&view)) return refuse("%s", objection_to(&view));
    /* A GPU reads a 1-D texture on the edge of its one row, so a border in y would be blended in.
     */
    if (!view.shape.height) view.options.address[1] = KILN_ADDRESS_CLAMP;
    if (view.shape.is_cubemap) view.options.normalized_coordinates = true;
    kiln_raster *raster;
    status = create(context, &view, array, &raster);
    if (!status) *out = (kiln_texture *)raster;
    return status;
}

kiln_status kiln_surface_create(kiln_array *array, int level, kiln_surface **out) {
    if (!array) return kiln_null(array);
    if (!out) return kiln_null(out);
    if (!array->shape.height && array->shape.width > KILN_MAX_SURFACE_ROW)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "%s: the array has %zu texels; a 1-D surface has at most %d", __func__,
                         array->shape.width, KILN_MAX_SURFACE_ROW);
    kiln_view view = {true, array->native, array->shape, .level = level};
    kiln_raster *raster;
    kiln_status status = kiln_array_check_level(__func__, array, level);
    if (!status) status = create(array->raster.context, &view, array, &raster);
    if (!status) *out = (kiln_surface *)raster;
    return status;
}

void kiln_texture_release(kiln_texture *texture) { kiln_raster_release((kiln_raster *)texture); }
void kiln_surface_release(kiln_surface *surface) { kiln_raster_release((kiln_raster *)surface); }

unsigned long long kiln_texture_handle(const kiln_texture *texture) {
    return texture ? ((const kiln_raster *)texture)->handle : 0;
}

unsigned long long kiln_surface_handle(const kiln_surface *surface) {
    return surface ? ((const kiln_raster *)surface)->handle : 0;
}
