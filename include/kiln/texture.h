/* Arrays, textures and surfaces, on NVIDIA GPUs and the CPU. Part of <kiln/kiln.h>. See
 * docs/textures.md. */
#ifndef KILN_TEXTURE_H
#define KILN_TEXTURE_H

#include <kiln/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_array kiln_array;     /* texels, in a layout of the device's own */
typedef struct kiln_texture kiln_texture; /* reads an array or memory, and may filter */
typedef struct kiln_surface kiln_surface; /* reads and writes an array's bytes */

typedef enum kiln_channel {
    KILN_CHANNEL_FLOAT,
    KILN_CHANNEL_HALF,
    KILN_CHANNEL_UINT8,
    KILN_CHANNEL_UINT16,
    KILN_CHANNEL_UINT32,
    KILN_CHANNEL_INT8,
    KILN_CHANNEL_INT16,
    KILN_CHANNEL_INT32,
} kiln_channel;

/* One element. The default is one float. */
typedef struct kiln_texel {
    kiln_channel type;
    int channels; /* 1, 2 or 4 */
} kiln_texel;

typedef struct kiln_array_shape {
    kiln_texel texel;
    size_t width, height, depth; /* in texels; 0 for an axis that it lacks */
    size_t layers;               /* of a 1-D or 2-D array, or of a cubemap; 0 if it has none */
    bool is_cubemap;             /* six square faces: +x, -x, +y, -y, +z, -z */
    int levels;                  /* of a mipmap, each half as large as the one before */
} kiln_array_shape;

/* The array is not initialised. */
KILN_API kiln_status kiln_array_create(kiln_context *context, const kiln_array_shape *shape,
                                       kiln_array **out);
KILN_API void kiln_array_release(kiln_array *array);

/* A box of one level's texels. Its z counts slices, layers or faces, of which a cubemap has six for
 * each layer. In memory its rows follow each other, slice after slice. */
typedef struct kiln_array_part {
    size_t start[3];
    size_t extent[3]; /* by default, up to the array's end */
    int level;
    size_t pitch; /* the bytes from one row to the next in memory; by default, no gap */
} kiln_array_part;

/* These are queued, or finished on return, as kiln_copy is. A NULL part is all of level 0. */
KILN_API kiln_status kiln_array_write(kiln_queue *queue, kiln_array *array, const void *from,
                                      const kiln_array_part *part);
KILN_API kiln_status kiln_array_read(kiln_queue *queue, kiln_array *array, void *to,
                                     const kiln_array_part *part);

/* What a coordinate outside the texture reads. */
typedef enum kiln_address_mode {
    KILN_ADDRESS_CLAMP,  /* the nearest texel */
    KILN_ADDRESS_BORDER, /* the texture's `border` */
    KILN_ADDRESS_WRAP,   /* these two need normalized_coordinates */
    KILN_ADDRESS_MIRROR,
} kiln_address_mode;

typedef enum kiln_filter { KILN_FILTER_POINT, KILN_FILTER_LINEAR } kiln_filter;

typedef struct kiln_texture_options {
    /* Give either an array, */
    kiln_array *array;
    /* or memory from kiln_alloc, at an address that is a multiple of KILN_TEXTURE_ALIGNMENT. With
     * no height it is for tex1Dfetch. With one it is for tex2D, and its pitch, in bytes, is a
     * multiple of KILN_PITCH_ALIGNMENT; by default the rows have no gap. */
    const void *memory;
    kiln_texel texel;
    size_t width, height, pitch;

    kiln_address_mode address[3];
    float border[4];             /* as reads give it; it is rounded to the texels' type */
    kiln_filter filter;          /* a linear one needs reads that give floats */
    bool normalized_coordinates; /* each axis goes from 0 to 1; a mipmap needs this */
    bool normalized_reads;       /* integers of 8 or 16 bits give floats in [0, 1] or [-1, 1] */

    kiln_filter level_filter; /* between a mipmap's levels */
    float level_bias;         /* added to each read's level */
} kiln_texture_options;

enum { KILN_TEXTURE_ALIGNMENT = 512, KILN_PITCH_ALIGNMENT = 32 };

/* A texture or a surface keeps its array or memory alive. Releasing one returns at once, and it
 * lasts until the work that is queued so far is done. */
KILN_API kiln_status kiln_texture_create(kiln_context *context, const kiln_texture_options *options,
                                         kiln_texture **out);
KILN_API void kiln_texture_release(kiln_texture *texture);
KILN_API kiln_status kiln_surface_create(kiln_array *array, int level, kiln_surface **out);
KILN_API void kiln_surface_release(kiln_surface *surface);

/* The kernel's cudaTextureObject_t or cudaSurfaceObject_t; 0 for NULL. Pass it as an argument, or
 * put it in a struct or in memory. */
KILN_API unsigned long long kiln_texture_handle(const kiln_texture *texture);
KILN_API unsigned long long kiln_surface_handle(const kiln_surface *surface);

#ifdef __cplusplus
}
#endif

#endif
