#include "runtime/backend/backend.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

size_t kiln_channel_bytes(kiln_channel type) {
    switch (type) {
    case KILN_CHANNEL_UINT8:
    case KILN_CHANNEL_INT8: return 1;
    case KILN_CHANNEL_HALF:
    case KILN_CHANNEL_UINT16:
    case KILN_CHANNEL_INT16: return 2;
    default: return 4;
    }
}

uint32_t kiln_channel_most(kiln_channel type) {
    return UINT32_MAX >> (32 - 8 * kiln_channel_bytes(type) + (type >= KILN_CHANNEL_INT8));
}

static float nearest_half(float value) {
    if (!isfinite(value) || value == 0) return value;
    float unit = ldexpf(1, MAX(ilogbf(value), -14) - 10);
    return fmaxf(fminf(roundf(value / unit) * unit, 65504), -65504);
}

uint32_t kiln_border_bits(const kiln_view *view, int channel) {
    kiln_channel type = view->shape.texel.type;
    float value = view->options.border[channel];
    if (type <= KILN_CHANNEL_HALF) {
        uint32_t bits;
        memcpy(&bits, &(float){type == KILN_CHANNEL_HALF ? nearest_half(value) : value},
               sizeof bits);
        return bits;
    }
    bool is_scaled = view->options.normalized_reads;
    double most = kiln_channel_most(type),
           least = type < KILN_CHANNEL_INT8 ? 0 : -most - !is_scaled;
    return (uint32_t)llround(fmin(fmax(value * (is_scaled ? most : 1), least), most));
}

size_t kiln_texel_bytes(kiln_texel texel) {
    return kiln_channel_bytes(texel.type) * (size_t)texel.channels;
}

void kiln_level_size(const kiln_array_shape *shape, int level, size_t size[3]) {
    size[0] = MAX(shape->width >> level, 1);
    size[1] = MAX(shape->height >> level, 1);
    size[2] = MAX(shape->depth >> level, 1) * MAX(shape->layers, 1) * (shape->is_cubemap ? 6 : 1);
}

size_t kiln_texels_before(const kiln_array_shape *shape, int level) {
    size_t count = 0, size[3];
    while (level--) {
        kiln_level_size(shape, level, size);
        count += size[0] * size[1] * size[2];
    }
    return count;
}
