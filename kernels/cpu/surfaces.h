/* CUDA's surface calls. Their x counts bytes, and they convert nothing. */
#pragma once

#if 1 /* if named: surf1D* surf2D* surf3D* surfCubemap* */

#include "kiln_view_abi.h"

namespace __kiln {
/* An array's rows have no padding, so a value that is wider than a texel may be misaligned. */
template <class T> struct __attribute__((packed)) loose {
    T value;
};

/* Returns null for a place outside the surface that is to be skipped. `line` is the caller's. */
template <class T, int axes>
loose<T> *on_surface(cudaSurfaceObject_t handle, int x, int y, int z, cudaSurfaceBoundaryMode mode,
                     int line) {
    constexpr int size = sizeof(T);
    static_assert(size <= 16 && !(size & (size - 1)),
                  "a surface moves values of 1, 2, 4, 8 or 16 bytes");
    const __kiln_view &view = *(const __kiln_view *)handle;
    const __kiln_level &level = *view.levels;
    int row_bytes = level.stride[1] << view.channel_shift;
    if (__kiln_is_checked() && !view.is_surface)
        __kiln_raise("at line %d, a surface call got a texture's handle", line);
    if (__kiln_is_checked() && axes != view.axes)
        __kiln_raise("at line %d, a surface of %d axes is used by a call for %d", line, view.axes,
                     axes);
    if (x & (size - 1))
        __kiln_raise(
            "at line %d, a surface's x is %d; it counts bytes, and must be a multiple of %d", line,
            x, size);
    if (mode == cudaBoundaryModeClamp) {
        x = max(min(x, (row_bytes - size) & -size), 0);
        y = max(min(y, level.size[1] - 1), 0);
        /* A layer counts as unsigned. */
        z = axes < 3 && z < 0 ? level.size[2] - 1 : max(min(z, level.size[2] - 1), 0);
    }
    bool is_inside = (x >= 0) & (x <= row_bytes - size) & ((unsigned)y < (unsigned)level.size[1]) &
                     ((unsigned)z < (unsigned)level.size[2]);
    if (!is_inside && mode == cudaBoundaryModeTrap)
        __kiln_raise(
            "at line %d, byte %d of row %d of slice %d is outside a surface of %d bytes by "
            "%d by %d",
            line, x, y, z, row_bytes, level.size[1], level.size[2]);
    long row = level.start + (long)y * level.stride[1] + (long)z * level.stride[2];
    return is_inside ? (loose<T> *)((char *)view.texels + (row << view.channel_shift) + x)
                     : nullptr;
}
} // namespace __kiln

/* The last parameters are the call's own coordinates. */
#define __KILN_SURFACE(name, axes, y, z, ...)                                                      \
    template <class T> T name##read(cudaSurfaceObject_t surface, __VA_ARGS__, __KILN_MODE) {       \
        const auto *at = __kiln::on_surface<T, axes>(surface, x, y, z, mode, line);                \
        return at ? T(at->value) : T();                                                            \
    }                                                                                              \
    template <class T>                                                                             \
    void name##read(T *value, cudaSurfaceObject_t surface, __VA_ARGS__, __KILN_MODE) {             \
        const auto *at = __kiln::on_surface<T, axes>(surface, x, y, z, mode, line);                \
        *value = at ? T(at->value) : T();                                                          \
    }                                                                                              \
    template <class T>                                                                             \
    void name##write(T value, cudaSurfaceObject_t surface, __VA_ARGS__, __KILN_MODE) {             \
        if (auto *at = __kiln::on_surface<T, axes>(surface, x, y, z, mode, line))                  \
            at->value = value;                                                                     \
    }
#define __KILN_MODE cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap, int line = __builtin_LINE()
__KILN_SURFACE(surf1D, 1, 0, 0, int x)
__KILN_SURFACE(surf2D, 2, y, 0, int x, int y)
__KILN_SURFACE(surf3D, 3, y, z, int x, int y, int z)
__KILN_SURFACE(surf1DLayered, 1, 0, layer, int x, int layer)
__KILN_SURFACE(surf2DLayered, 2, y, layer, int x, int y, int layer)
__KILN_SURFACE(surfCubemap, 2, y, face, int x, int y, int face)
__KILN_SURFACE(surfCubemapLayered, 2, y, face, int x, int y, int face)
#undef __KILN_SURFACE
#undef __KILN_MODE

#endif
