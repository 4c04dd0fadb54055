/* A texture's reads: by index, at a spot, from a mipmap and from a cube. */
#pragma once

#include "filtering.h"

namespace __kiln {
template <int axes> struct spot {
    float x, y, z;
    int slice; /* a layer or a face, which is in range */
};

/* A GPU gives zeros for such a read. It does let 1-D and 2-D calls read each other's textures. */
inline void check_axes(const __kiln_view &view, int axes) {
    if (__kiln_is_checked() && view.is_surface)
        __kiln_raise("a texture call got a surface's handle");
    if (__kiln_is_checked() && axes != view.axes && axes * view.axes != 2)
        __kiln_raise(
            "a texture of %d axes is read by a call for %d, where tex1Dfetch and its memory "
            "count as 0",
            view.axes, axes);
}

template <int n, bool is_float> void finish_unfiltered(const __kiln_view &view, texel<n> &value) {
    if (is_float && view.scale)
        each<n>([&](int c) { value.of[c] = normalized((int)value.of[c], view.scale); });
}

template <int n, bool is_float> void fetch(const __kiln_view &view, int x, texel<n> &out) {
    check_axes(view, 0);
    if ((unsigned)x < (unsigned)*view.levels->size) load<n, is_float>(view, x * view.channels, out);
    finish_unfiltered<n, is_float>(view, out);
}

/* Adds one level's part to the sums, if the read `blends`. Otherwise `out` gets its one texel. */
template <int n, bool is_float, bool is_one_level, int axes>
void read_from_level(const __kiln_view &view, const __kiln_level &level, const spot<axes> &at,
                     int weight, bool blends, weighted_sum (&sums)[n], texel<n> &out) {
    check_axes(view, axes);
    bool filters = is_float && view.filters;
    neighbours x = {}, y = {}, z = {0, axes < 3 ? at.slice * level.stride[2] : 0};
    find_neighbours(view, level, 0, at.x, filters, x);
    if (axes > 1) find_neighbours(view, level, 1, at.y, filters, y);
    if (axes > 2) find_neighbours(view, level, 2, at.z, filters, z);
    int upper = weight - share(256 - z.weight, weight);
    int slice = axes < 3 || !filters;
#pragma nounroll
    do {
        quad<n> corners = {};
        load_quad<n, is_float>(view, add_places(level.start, slice ? z.high : z.low), x, y,
                               !filters    ? 3
                               : axes == 1 ? 2
                                           : 0,
                               corners);
        each<n>([&](int c) { out.of[c] = corners.of[3].of[c]; });
        if (is_float && blends)
            add_quad<(is_one_level && axes < 3)>(view, corners, x.weight, y.weight,
                                                 slice ? upper : weight - upper, sums);
    } while (++slice < 2);
}

template <int n, bool is_float>
void finish(const __kiln_view &view, bool blends, const weighted_sum (&sums)[n], texel<n> &out) {
    if (!is_float || !blends)
        finish_unfiltered<n, is_float>(view, out);
    else if (view.scale)
        each<n>([&](int c) { out.of[c] = finish_integer(view, sums[c].whole); });
    else
        each<n>([&](int c) { out.of[c] = finish_float(view, sums[c].real); });
}

template <int n, bool is_float, int axes>
void sample(const __kiln_view &view, const spot<axes> &at, texel<n> &out) {
    weighted_sum sums[n];
    bool blends = view.filters | view.filters_levels;
    read_from_level<n, is_float, true>(view, *view.levels, at, 256, blends, sums, out);
    finish<n, is_float>(view, blends, sums, out);
}

/* A level has 8 bits after its point. Two levels are blended as two slices are. */
template <int n, bool is_float, int axes>
void sample_levels(const __kiln_view &view, const spot<axes> &at, float level, texel<n> &out) {
    int fixed = (int)(fmaxf(fminf(level == level ? level : 0, 64), -64) * 256);
    fixed = max(min(fixed + view.level_bias, 256 * view.last_level), 0);
    bool mixes = is_float && view.filters_levels, blends = mixes || view.filters;
    int upper = mixes ? fixed & 255 : 256, low = mixes ? fixed >> 8 : ((fixed + 128) >> 8) - 1;
    weighted_sum sums[n];
    int step = !mixes;
#pragma nounroll
    do
        read_from_level<n, is_float, false>(view, view.levels[min(low + step, view.last_level)], at,
                                            step ? upper : 256 - upper, blends, sums, out);
    while (++step < 2);
    finish<n, is_float>(view, blends, sums, out);
}

/* One channel of the four texels that a linear filter would blend. */
template <bool is_float>
void gather(const __kiln_view &view, const spot<2> &at, int channel, texel<4> &out) {
    neighbours x, y;
    quad<4> corners = {};
    find_neighbours(view, *view.levels, 0, at.x, true, x);
    find_neighbours(view, *view.levels, 1, at.y, true, y);
    load_quad<4, is_float>(view, 0, x, y, 0, corners);
    each<4>([&](int k) {
        const texel<4> &corner = corners.of[k < 2 ? k + 2 : 3 - k];
        each<4>([&](int c) { out.of[k] = c == channel ? corner.of[c] : out.of[k]; });
    });
    if (is_float && !view.scale) each<4>([&](int k) { out.of[k] = cleaned(out.of[k]); });
    finish_unfiltered<4, is_float>(view, out);
}

/* A layer past the last, or a negative one, is the last. */
inline int layer_within(const __kiln_view &view, int layer, unsigned faces) {
    return (int)min((unsigned)layer, view.levels->size[2] / faces - 1);
}

/* The GPU's estimate of a vector's length. */
inline float rough_length(float x, float y, float z) {
    x = fabsf(x), y = fabsf(y), z = fabsf(z);
    float most = fmaxf(fmaxf(x, y), z), least = fminf(fminf(x, y), z);
    return most + 11 / 32.0f * fmaxf(fminf(x, y), fminf(fmaxf(x, y), z)) + least / 4;
}

/* The level for two gradients, from the longest of them and of their diagonals. */
inline float level_for(const __kiln_view &view, float4 a, float4 b) {
    const int *size = view.levels->size;
    a.x *= size[0], a.y *= size[1], a.z *= size[2];
    b.x *= size[0], b.y *= size[1], b.z *= size[2];
    float side = fmaxf(rough_length(a.x, a.y, a.z), rough_length(b.x, b.y, b.z));
    float diagonal = fmaxf(rough_length(a.x + b.x, a.y + b.y, a.z + b.z),
                           rough_length(a.x - b.x, a.y - b.y, a.z - b.z));
    return log2f(fmaxf(side, 11 / 16.0f * diagonal)) + 1 / 512.0f;
}

inline float level_for(const __kiln_view &view, float2 a, float2 b) {
    return level_for(view, float4{a.x, a.y}, float4{b.x, b.y});
}

inline float level_for(const __kiln_view &view, float a, float b) {
    return level_for(view, float4{a}, float4{b});
}

/* In a tie, z wins over y, and y over x. */
inline int face_of(float x, float y, float z) {
    if (fabsf(z) >= fmaxf(fabsf(x), fabsf(y))) return 4 + (z < 0);
    return fabsf(y) >= fabsf(x) ? 2 + (y < 0) : x < 0;
}

/* A direction in a face's own axes, with z pointing at the face. */
inline float3 seen_from(int face, float x, float y, float z) {
    float sign = face & 1 ? -1 : 1;
    return {face < 2   ? -sign * z
            : face < 4 ? x
                       : sign * x,
            face / 2 == 1 ? sign * z : -y,
            sign * (face < 2   ? x
                    : face < 4 ? y
                               : z)};
}

inline spot<2> on_cube(const __kiln_view &view, float x, float y, float z, int layer) {
    int face = face_of(x, y, z);
    float3 seen = seen_from(face, x, y, z);
    float scale = seen.z ? 1 / seen.z : 0;
    return {__builtin_fmaf(__fmul_rn(seen.x, scale), 0.5f, 0.5f),
            __builtin_fmaf(__fmul_rn(seen.y, scale), 0.5f, 0.5f), 0,
            6 * layer_within(view, layer, 6) + face};
}

inline float level_on_cube(const __kiln_view &view, float x, float y, float z, float4 a, float4 b) {
    int face = face_of(x, y, z);
    float3 at = seen_from(face, x, y, z);
    auto on_face = [&](float4 slope) {
        float3 d = seen_from(face, slope.x, slope.y, slope.z);
        return float2{(d.x - at.x / at.z * d.z) / (2 * at.z),
                      (d.y - at.y / at.z * d.z) / (2 * at.z)};
    };
    return level_for(view, on_face(a), on_face(b));
}
} // namespace __kiln
