/* Refuses the calls of textures and surfaces. Kiln has none on AMD GPUs. */
#pragma once

#if 1 /* if named: tex1D* tex2D* tex3D* texCubemap* surf1D* surf2D* surf3D* surfCubemap* */

#define __KILN_TEXTURE(name)                                                                       \
    template <class T = float, class... A> __KILN_REFUSED("textures") T name(A...);
#define __KILN_TEXTURES(name)                                                                      \
    __KILN_TEXTURE(name) __KILN_TEXTURE(name##Lod) __KILN_TEXTURE(name##Grad)
#define __KILN_SURFACE(name)                                                                       \
    template <class T = float, class... A> __KILN_REFUSED("surfaces") T name##read(A...);          \
    template <class T = float, class... A> __KILN_REFUSED("surfaces") void name##write(A...);
__KILN_TEXTURE(tex1Dfetch)
__KILN_TEXTURE(tex2Dgather)
__KILN_TEXTURES(tex1D)
__KILN_TEXTURES(tex2D)
__KILN_TEXTURES(tex3D)
__KILN_TEXTURES(tex1DLayered)
__KILN_TEXTURES(tex2DLayered)
__KILN_TEXTURES(texCubemap)
__KILN_TEXTURES(texCubemapLayered)
__KILN_SURFACE(surf1D)
__KILN_SURFACE(surf2D)
__KILN_SURFACE(surf3D)
__KILN_SURFACE(surf1DLayered)
__KILN_SURFACE(surf2DLayered)
__KILN_SURFACE(surfCubemap)
__KILN_SURFACE(surfCubemapLayered)
#undef __KILN_TEXTURE
#undef __KILN_TEXTURES
#undef __KILN_SURFACE

#endif
