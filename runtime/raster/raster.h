/* Arrays, and their *views*: textures and surfaces. A *raster* is any of the three. */
#pragma once

#include "runtime/context/context.h"

/* It has a reference from its user, and one from each view and graph that needs it. While it has
 * any it keeps its context, and what it views. Then it is retired. */
typedef struct kiln_raster {
    kiln_retired retired;
    kiln_context *context;
    atomic_size_t references;
    kiln_holding holding;

    /* These are for a view. */
    uint64_t handle;
    bool is_surface, is_listed;
    struct kiln_raster *array;
    kiln_allocation *memory;
} kiln_raster;

struct kiln_array {
    kiln_raster raster;
    kiln_array_shape shape; /* with no defaults left */
    void *native;
};

/* raster.c. Returns a zeroed object of that size, which starts with a kiln_raster. */
kiln_status kiln_raster_create(kiln_context *context, size_t bytes, kiln_raster **out);
void kiln_raster_release(kiln_raster *raster);
/* Adds it to a list of pointers, with a reference, unless it is there. The list's `failed` tells if
 * memory ran out. */
void kiln_raster_keep(kiln_raster *raster, kiln_bytes *kept);
/* Lets kiln_views_find find the view. */
kiln_status kiln_view_list(kiln_raster *view);

/* Counts the views whose handles are words of the launch's arguments. A number may look like a
 * handle, so it may count some that the launch does not use. Unless `kept` is NULL, it keeps them
 * there. */
size_t kiln_views_find(kiln_context *context, const kiln_jit_kernel *signature,
                       const kiln_dispatch *dispatch, kiln_bytes *kept);

/* array.c. Checks the texel, and fills in its default. */
kiln_status kiln_texel_settle(const char *caller, kiln_texel *texel);
kiln_status kiln_array_check_level(const char *caller, const kiln_array *array, int level);
