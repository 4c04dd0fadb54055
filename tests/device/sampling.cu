// The kernels of sampling.c. Each thread makes one call, with eight numbers of its own.
#define READ(name, T, call)                                                                        \
    __global__ void name(void *out, unsigned long long t, const float *numbers) {                  \
        const float *c = numbers + 8 * threadIdx.x;                                                \
        [[maybe_unused]] float x = c[0], y = c[1], z = c[2], w = c[3];                             \
        T value = call;                                                                            \
        ((T *)out)[threadIdx.x] = value;                                                           \
    }

__device__ float2 stored(cudaTextureObject_t t, float x) {
    float2 value;
    tex1D(&value, t, x);
    return value;
}

// Each call reads 4 bytes, in both modes that do not trap.
#define BOTH(call, ...)                                                                            \
    make_uint2(call<unsigned>(t, 4 * (int)x, ##__VA_ARGS__, cudaBoundaryModeClamp),                \
               call<unsigned>(t, 4 * (int)x, ##__VA_ARGS__, cudaBoundaryModeZero))

READ(fetch, float2, tex1Dfetch<float2>(t, x))
READ(fetch_integers, int4, tex1Dfetch<int4>(t, x))
READ(line, float2, stored(t, x))
READ(plane, float4, tex2D<float4>(t, x, y))
READ(bytes, uchar2, tex2D<uchar2>(t, x, y))
READ(integer, int, tex2D<int>(t, x, y))
READ(volume, float, tex3D<float>(t, x, y, z))
READ(line_layers, float, tex1DLayered<float>(t, x, w))
READ(plane_layers, float, tex2DLayered<float>(t, x, y, w))
READ(corners, float4, tex2Dgather<float4>(t, x, y, threadIdx.x % 4))
READ(cube, float, texCubemap<float>(t, x, y, z))
READ(cube_layers_lod, float, texCubemapLayeredLod<float>(t, x, y, z, w, 4 * c[4] + 1))
READ(plane_lod, float, tex2DLod<float>(t, x, y, w))
READ(volume_lod, float, tex3DLod<float>(t, x, y, z, w))
READ(plane_grad, float, tex2DGrad<float>(t, x, y, make_float2(c[4], c[5]), make_float2(c[6], c[7])))
READ(surface_line, uint2, BOTH(surf1Dread))
READ(surface_plane, uint2, BOTH(surf2Dread, y))
READ(surface_volume, uint2, BOTH(surf3Dread, y, z))
READ(surface_layers, uint2, BOTH(surf2DLayeredread, y, w))
READ(surface_cube, uint2, BOTH(surfCubemapread, y, w))
