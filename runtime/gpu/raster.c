/* Arrays, textures and surfaces on NVIDIA's GPUs. */
#include "base/error.h"
#include "runtime/gpu/gpu.h"
#include "runtime/gpu/raster_api.h"

#include <stdlib.h>

typedef struct gpu_array {
    gpu_mipmap_handle mipmap; /* NULL if it has one level */
    gpu_array_handle levels[KILN_MAX_LEVELS];
} gpu_array;

static const unsigned FORMATS[] = {
    [KILN_CHANNEL_FLOAT] = GPU_FLOAT,   [KILN_CHANNEL_HALF] = GPU_HALF,
    [KILN_CHANNEL_UINT8] = GPU_UINT8,   [KILN_CHANNEL_UINT16] = GPU_UINT16,
    [KILN_CHANNEL_UINT32] = GPU_UINT32, [KILN_CHANNEL_INT8] = GPU_INT8,
    [KILN_CHANNEL_INT16] = GPU_INT16,   [KILN_CHANNEL_INT32] = GPU_INT32};

static gpu_array_shape shape_for_driver(const kiln_array_shape *shape) {
    gpu_array_shape out = {shape->width,
                           shape->height,
                           shape->depth,
                           FORMATS[shape->texel.type],
                           (unsigned)shape->texel.channels,
                           0};
    size_t size[3];
    kiln_level_size(shape, 0, size);
    if (shape->layers) out.flags |= GPU_LAYERED;
    if (shape->is_cubemap) out.flags |= GPU_CUBEMAP;
    if (out.flags) out.depth = size[2];
    if (shape->height || shape->width <= KILN_MAX_SURFACE_ROW) out.flags |= GPU_FOR_SURFACES;
    return out;
}

static kiln_status fill_array(const gpu_api *api, const kiln_array_shape *shape, gpu_array *array) {
    gpu_array_shape theirs = shape_for_driver(shape);
    if (shape->levels == 1) return GPU_CALL(api, array_create, array->levels, (void *)&theirs);
    kiln_status status =
        GPU_CALL(api, mipmap_create, &array->mipmap, (void *)&theirs, (unsigned)shape->levels);
    for (int k = 0; !status && k < shape->levels; k++)
        status = GPU_CALL(api, mipmap_level, &array->levels[k], array->mipmap, (unsigned)k);
    return status;
}

static void destroy_array(void *in, void *self) {
    const gpu_context *context = in;
    gpu_array *array = self;
    if (array->mipmap)
        GPU_DISCARD_IN(context, mipmap_destroy, array->mipmap);
    else if (*array->levels)
        GPU_DISCARD_IN(context, array_destroy, *array->levels);
    free(array);
}

static kiln_status create_array(void *in, const kiln_array_shape *shape, void **out) {
    const gpu_context *context = in;
    gpu_array *array = calloc(1, sizeof *array);
    if (!array) return kiln_out_of_memory();
    kiln_status status = GPU_INSIDE(context, fill_array(context->api, shape, array));
    if (status)
        destroy_array(in, array);
    else
        *out = array;
    return status;
}

static void *find_level(void *array, int level) { return ((gpu_array *)array)->levels[level]; }

static gpu_resource resource_of(const kiln_view *view) {
    const gpu_array *array = view->array;
    const kiln_texture_options *o = &view->options;
    if (array && array->mipmap && !view->is_surface)
        return (gpu_resource){GPU_OF_MIPMAP, .start = array->mipmap};
    if (array) return (gpu_resource){GPU_OF_ARRAY, .start = array->levels[view->level]};
    gpu_resource out = {GPU_OF_LINE, o->memory, FORMATS[o->texel.type], (unsigned)o->texel.channels,
                        .width = o->width * kiln_texel_bytes(o->texel)};
    if (o->height)
        out.type = GPU_OF_ROWS, out.width = o->width, out.height = o->height, out.pitch = o->pitch;
    return out;
}

/* The driver takes an integer's bits as they are. It scales a normalised value and rounds that
 * down, so this adds a little. */
static void set_border(const kiln_view *view, int channel, float *out) {
    uint32_t bits = kiln_border_bits(view, channel);
    memcpy(out, &bits, sizeof bits);
    if (!view->options.normalized_reads) return;
    float value = (float)(int32_t)bits;
    *out =
        (value + (value < 0 ? -0.25F : 0.25F)) / (float)kiln_channel_most(view->shape.texel.type);
}

static gpu_sampling sampling_of(const kiln_view *view) {
    static const unsigned modes[] = {[KILN_ADDRESS_CLAMP] = GPU_CLAMP,
                                     [KILN_ADDRESS_BORDER] = GPU_BORDER,
                                     [KILN_ADDRESS_WRAP] = GPU_WRAP,
                                     [KILN_ADDRESS_MIRROR] = GPU_MIRROR};
    const kiln_texture_options *o = &view->options;
    gpu_sampling out = {.filter = o->filter ? GPU_LINEAR : GPU_POINT,
                        .level_filter = o->level_filter ? GPU_LINEAR : GPU_POINT,
                        .level_bias = o->level_bias,
                        .most_level = (float)view->shape.levels - 1};
    for (int axis = 0; axis < 3; axis++) out.address[axis] = modes[o->address[axis]];
    for (int c = 0; c < 4; c++) set_border(view, c, &out.border[c]);
    if (view->shape.texel.type > KILN_CHANNEL_HALF && !o->normalized_reads)
        out.flags |= GPU_READS_INTEGERS;
    if (o->normalized_coordinates) out.flags |= GPU_NORMALIZED;
    return out;
}

static kiln_status create_view(void *in, const kiln_view *view, uint64_t *handle) {
    const gpu_context *context = in;
    gpu_resource resource = resource_of(view);
    gpu_sampling sampling = sampling_of(view);
    unsigned long long made = 0;
    kiln_status status = view->is_surface
                             ? GPU_CALL_IN(context, surface_create, &made, (void *)&resource)
                             : GPU_CALL_IN(context, texture_create, &made, (void *)&resource,
                                           (void *)&sampling, NULL);
    *handle = made;
    return status;
}

static void destroy_view(void *in, uint64_t handle, bool is_surface) {
    const gpu_context *context = in;
    if (is_surface)
        GPU_DISCARD_IN(context, surface_destroy, handle);
    else
        GPU_DISCARD_IN(context, texture_destroy, handle);
}

kiln_status gpu_copy_array(const gpu_stream *stream, const kiln_transfer *t) {
    const gpu_api *api = stream->context->api;
    const kiln_array_end *end = &t->array;
    bool is_write = end->side == KILN_TO_ARRAY;
    struct gpu_box_end array = {end->x_bytes, end->y, end->z, .memory_type = GPU_ARRAY_MEMORY,
                                .array = is_write ? t->to : t->from};
    struct gpu_box_end memory = {.memory_type = api->code.any_memory,
                                 .address = is_write ? t->from : t->to,
                                 .pitch = is_write ? t->from_pitch : t->to_pitch,
                                 .rows_per_slice = end->rows_per_slice};
    gpu_box box = {is_write ? memory : array, is_write ? array : memory, t->width,
                   end->rows_per_slice, t->rows / end->rows_per_slice};
    return GPU_CALL(api, copy_box, (void *)&box, stream->handle);
}

const kiln_raster_table gpu_rasters = {
    .create_array = create_array,
    .destroy_array = destroy_array,
    .find_level = find_level,
    .create_view = create_view,
    .destroy_view = destroy_view,
};
