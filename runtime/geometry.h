/* The geometry of an index kernel, on a device that runs it in blocks. */
#pragma once

#include "runtime/module.h"

/* Kiln's choice, or the range's block if it has one, after the context's function has seen it. */
kiln_status kiln_geometry_choose(const kiln_kernel *kernel, const kiln_range *range,
                                 kiln_geometry *out);

/* The axis along which a thread runs several indices. */
int kiln_geometry_axis(const int64_t extent[3], int indices_per_thread);
