/* CUDA's texture calls. Each has two forms: one returns its value, and one stores it. */
#pragma once

#if 1 /* if named: tex1D* tex2D* tex3D* texCubemap* */

#include "sampling.h"

namespace __kiln {
template <class T, class = void> struct channel_of {
    typedef T type;
};
template <class T> struct channel_of<T, decltype((void)T::x)> {
    typedef decltype(T::x) type;
};

/* A type that a texture can give. */
template <class T> struct texel_type {
    typedef typename channel_of<T>::type channel;
    static constexpr int count = sizeof(T) / sizeof(channel);
    static constexpr bool is_float = __is_same(channel, float);
    static_assert((is_float || (__is_integral(channel) && sizeof(channel) <= 4)) &&
                      (count == 1 || count == 2 || count == 4),
                  "a texture gives 1, 2 or 4 floats, or integers of up to 32 bits");

    static T from(const texel<count> &given) {
        struct {
            channel of[count];
        } result;
        each<count>([&](int c) {
            result.of[c] = is_float ? (channel)as_float(given.of[c]) : (channel)given.of[c];
        });
        return __builtin_bit_cast(T, result);
    }
};

inline const __kiln_view &view_at(cudaTextureObject_t handle) {
    return *(const __kiln_view *)handle;
}

template <class T> T read_index(const __kiln_view &view, int x) {
    typedef texel_type<T> type;
    texel<type::count> value = {};
    fetch<type::count, type::is_float>(view, x, value);
    return type::from(value);
}

template <class T, int axes> T read_plain(const __kiln_view &view, const spot<axes> &at) {
    typedef texel_type<T> type;
    texel<type::count> value;
    sample<type::count, type::is_float>(view, at, value);
    return type::from(value);
}

template <class T, int axes>
T read_level(const __kiln_view &view, const spot<axes> &at, float level) {
    typedef texel_type<T> type;
    texel<type::count> value;
    sample_levels<type::count, type::is_float>(view, at, level, value);
    return type::from(value);
}

template <class T> T read_corners(const __kiln_view &view, const spot<2> &at, int channel) {
    typedef texel_type<T> type;
    static_assert(type::count == 4, "tex2Dgather gives four values");
    texel<4> value = {};
    gather<type::is_float>(view, at, channel, value);
    return type::from(value);
}
} // namespace __kiln

#define __KILN_LIST(...) __VA_ARGS__
#define __KILN_CALL(name, parameters, value)                                                       \
    template <class T> void name(T *result, cudaTextureObject_t handle, __KILN_LIST parameters) {  \
        const __kiln_view &view = __kiln::view_at(handle);                                         \
        *result = value;                                                                           \
    }                                                                                              \
    template <class T> T name(cudaTextureObject_t handle, __KILN_LIST parameters) {                \
        const __kiln_view &view = __kiln::view_at(handle);                                         \
        return value;                                                                              \
    }
/* `Slope` is the type of a gradient, and `level` gives the level for two of those. */
#define __KILN_CALLS(name, parameters, at, Slope, level)                                           \
    __KILN_CALL(name, parameters, __kiln::read_plain<T>(view, at))                                 \
    __KILN_CALL(name##Lod, (__KILN_LIST parameters, float lod),                                    \
                __kiln::read_level<T>(view, at, lod))                                              \
    __KILN_CALL(name##Grad, (__KILN_LIST parameters, Slope dx, Slope dy),                          \
                __kiln::read_level<T>(view, at, level))

__KILN_CALL(tex1Dfetch, (int x), __kiln::read_index<T>(view, x))
__KILN_CALL(tex2Dgather, (float x, float y, int channel = 0),
            __kiln::read_corners<T>(view, (__kiln::spot<2>{x, y}), channel))
__KILN_CALLS(tex1D, (float x), (__kiln::spot<1>{x}), float, __kiln::level_for(view, dx, dy))
__KILN_CALLS(tex2D, (float x, float y), (__kiln::spot<2>{x, y}), float2,
             __kiln::level_for(view, dx, dy))
__KILN_CALLS(tex3D, (float x, float y, float z), (__kiln::spot<3>{x, y, z}), float4,
             __kiln::level_for(view, dx, dy))
__KILN_CALLS(tex1DLayered, (float x, int layer),
             (__kiln::spot<1>{x, 0, 0, __kiln::layer_within(view, layer, 1)}), float,
             __kiln::level_for(view, dx, dy))
__KILN_CALLS(tex2DLayered, (float x, float y, int layer),
             (__kiln::spot<2>{x, y, 0, __kiln::layer_within(view, layer, 1)}), float2,
             __kiln::level_for(view, dx, dy))
__KILN_CALLS(texCubemap, (float x, float y, float z), __kiln::on_cube(view, x, y, z, 0), float4,
             __kiln::level_on_cube(view, x, y, z, dx, dy))
__KILN_CALLS(texCubemapLayered, (float x, float y, float z, int layer),
             __kiln::on_cube(view, x, y, z, layer), float4,
             __kiln::level_on_cube(view, x, y, z, dx, dy))
#undef __KILN_LIST
#undef __KILN_CALL
#undef __KILN_CALLS

#endif
