/* The headers of NVIDIA's libraries that kernels may include: CCCL's, cuRAND's, and a few of the
 * runtime's. */
#pragma once

#include "base/bytes.h"

/* Returns the `k`th place where this header may be, as a path from the folder that has cub/ to
 * another. Returns NULL past the last, and for any other header. */
const char *kiln_toolkit_place(const char *name, size_t k);

/* If this line of Clang's says that one of these headers was not found, appends it with a better
 * reason and returns true. `folder` is the one that has cub/, or "", or NULL on a device that
 * cannot use them. */
bool kiln_toolkit_explain(const char *line, size_t length, const char *folder, kiln_bytes *log);
