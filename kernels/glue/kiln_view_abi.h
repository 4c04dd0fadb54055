/* What a texture's or a surface's handle points to on the CPU. runtime/cpu/raster.c writes it, and
 * the headers of kernels/cpu read it. Places count channels, not bytes or texels. */
#pragma once

enum { __KILN_CLAMP, __KILN_BORDER, __KILN_WRAP, __KILN_MIRROR };

typedef struct __kiln_level {
    int start;
    int size[3]; /* in texels; the last counts slices, layers or faces */
    int stride[3];
    int place_mask; /* the bits that count in a normalised coordinate with 23 after its point */
} __kiln_level;

typedef struct __kiln_view {
    void *texels;
    int is_surface;
    int axes;          /* 0 for memory with no height */
    int channel_shift; /* a channel has 1 << channel_shift bytes */
    int channels, is_signed, is_half;
    int scale; /* the integer that reads as 1.0, or 0 if reads are not normalised */
    int address[3];
    int has_unit_axes, filters, filters_levels;
    unsigned border[4];         /* each an integer or a float */
    int last_level, level_bias; /* the bias is in 256ths */
    __kiln_level levels[16];
} __kiln_view;
