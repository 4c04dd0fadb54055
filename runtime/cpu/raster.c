/* Arrays, textures and surfaces on the CPU and on the checker. An array is its levels, one after
 * another. It and each view's description come from the back end's own memory, so the checker
 * watches them like any allocation. */
#include "base/error.h"
#include "kernels/glue/kiln_view_abi.h"
#include "runtime/cpu/module.h"

#include <stdlib.h>
#include <sys/param.h>

_Static_assert(sizeof((__kiln_view *)0)->levels == KILN_MAX_LEVELS * sizeof(__kiln_level) &&
                   +__KILN_MIRROR == +KILN_ADDRESS_MIRROR && +__KILN_BORDER == +KILN_ADDRESS_BORDER,
               "kiln_view_abi.h disagrees");

typedef struct cpu_array {
    kiln_array_shape shape;
    char *texels;
} cpu_array;

static const kiln_memory_table *memory_of(void *context) {
    return ((kiln_cpu_context *)context)->memory;
}

static void give_back(void *context, kiln_memory_kind kind, void *pointer, size_t bytes) {
    if (memory_of(context)->freed) memory_of(context)->freed(context, pointer);
    memory_of(context)->free(context, kind, pointer, bytes);
}

static size_t bytes_before(const kiln_array_shape *shape, int level) {
    return kiln_texels_before(shape, level) * kiln_texel_bytes(shape->texel);
}

/* Kernels find a texel with 32-bit arithmetic, which vector code does twice as fast. */
static kiln_status check_reach(size_t bytes, kiln_texel texel) {
    size_t count = bytes / kiln_channel_bytes(texel.type);
    if (count <= INT32_MAX) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT,
                     "the texels have %zu channels in all; the limit on the CPU is %d", count,
                     INT32_MAX);
}

static kiln_status create_array(void *context, const kiln_array_shape *shape, void **out) {
    size_t bytes = bytes_before(shape, shape->levels);
    kiln_status status = check_reach(bytes, shape->texel);
    if (status) return status;
    cpu_array *array = malloc(sizeof *array);
    if (!array) return kiln_out_of_memory();
    array->shape = *shape;
    status =
        memory_of(context)->alloc(context, KILN_MEMORY_DEVICE, bytes, 1, (void **)&array->texels);
    if (status)
        free(array);
    else
        *out = array;
    return status;
}

static void destroy_array(void *context, void *self) {
    cpu_array *array = self;
    give_back(context, KILN_MEMORY_DEVICE, array->texels,
              bytes_before(&array->shape, array->shape.levels));
    free(array);
}

static void *find_level(void *self, int level) {
    const cpu_array *array = self;
    return array->texels + bytes_before(&array->shape, level);
}

static __kiln_level describe_level(const kiln_view *view, int level) {
    size_t size[3];
    kiln_level_size(&view->shape, level, size);
    kiln_texel texel = view->shape.texel;
    __kiln_level out = {(int)kiln_texels_before(&view->shape, level) * texel.channels,
                        {(int)size[0], (int)size[1], (int)size[2]},
                        .stride = {texel.channels, (int)size[0] * texel.channels}};
    /* In a larger level, a GPU keeps more bits of a normalised coordinate. */
    size_t longest = MAX(MAX(size[0], size[1]), view->shape.depth >> level);
    size_t finest = view->shape.levels > 1 ? 1 << 14 : 1 << 16;
    out.place_mask = longest > finest ? -1 : longest > 1 << 13 ? -2 : -4;
    if (view->array)
        out.stride[2] = out.stride[1] * out.size[1];
    else if (view->shape.height)
        out.stride[1] = (int)(view->options.pitch / kiln_channel_bytes(texel.type));
    return out;
}

static void describe_sampling(const kiln_view *view, __kiln_view *described) {
    const kiln_texture_options *o = &view->options;
    const kiln_array_shape *shape = &view->shape;
    kiln_channel type = shape->texel.type;
    described->is_signed = type >= KILN_CHANNEL_INT8;
    described->is_half = type == KILN_CHANNEL_HALF;
    described->scale = o->normalized_reads ? (int)kiln_channel_most(type) : 0;
    for (int axis = 0; axis < 3; axis++) described->address[axis] = (int)o->address[axis];
    described->has_unit_axes = o->normalized_coordinates;
    described->filters = o->filter == KILN_FILTER_LINEAR;
    described->filters_levels = o->level_filter == KILN_FILTER_LINEAR;
    described->level_bias = (int)(o->level_bias * 256);
    for (int c = 0; c < shape->texel.channels; c++)
        described->border[c] = kiln_border_bits(view, c);
}

static kiln_status create_view(void *context, const kiln_view *view, uint64_t *handle) {
    const kiln_texture_options *o = &view->options;
    __kiln_view *described;
    kiln_status status = view->array ? KILN_OK : check_reach(o->pitch * o->height, o->texel);
    if (!status)
        status = memory_of(context)->alloc(context, KILN_MEMORY_HOST, sizeof *described, 1,
                                           (void **)&described);
    if (status) return status;
    *described =
        (__kiln_view){.texels = view->array ? find_level(view->array, 0) : (void *)o->memory,
                      .axes = view->shape.depth    ? 3
                              : view->shape.height ? 2
                                                   : view->array != NULL,
                      .is_surface = view->is_surface,
                      .channel_shift = (int)kiln_channel_bytes(view->shape.texel.type) / 2,
                      .channels = view->shape.texel.channels,
                      .last_level = view->is_surface ? 0 : view->shape.levels - 1};
    for (int k = 0; k <= described->last_level; k++)
        described->levels[k] = describe_level(view, view->level + k);
    describe_sampling(view, described);
    *handle = (uintptr_t)described;
    return KILN_OK;
}

/* NOLINTBEGIN(performance-no-int-to-ptr): a handle is an address. */
static void release_view(void *context, uint64_t handle) {
    if (memory_of(context)->freed) memory_of(context)->freed(context, (void *)handle);
}

static void destroy_view(void *context, uint64_t handle, bool is_surface) {
    (void)is_surface;
    give_back(context, KILN_MEMORY_HOST, (void *)handle, sizeof(__kiln_view));
}
/* NOLINTEND(performance-no-int-to-ptr) */

const kiln_raster_table kiln_cpu_rasters = {
    .has_addresses = true,
    .create_array = create_array,
    .destroy_array = destroy_array,
    .find_level = find_level,
    .create_view = create_view,
    .release_view = release_view,
    .destroy_view = destroy_view,
};
