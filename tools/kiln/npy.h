/* NumPy's .npy files, versions 1 to 3. Both calls return NULL, or the reason for their failure. */
#pragma once

#include "tools/kiln/array.h"

const char *npy_read(const char *path, array *out);
/* An existing file is replaced only once the new one is whole. */
const char *npy_write(const char *path, const array *a);
