/* Finds a vendor's library without loading it. */
#pragma once

#include "base/bytes.h"
#include "jit/compiler.h"

/* Where a vendor's toolkit may be: two environment variables, and the folders to try before and
 * after the loader's cache. */
typedef struct gpu_toolkit {
    const char *variables[2], *usual, *last;
} gpu_toolkit;

/* Gives the real path, and appends a line to `tried` for each place that it looked in. */
bool gpu_find_library(const gpu_toolkit *toolkit, const char *file, char found[PATH_MAX],
                      kiln_bytes *tried);

typedef struct gpu_compiler_search {
    const gpu_toolkit *toolkit;
    const char *worker, *variable; /* the variable names the library, and ends the search */
    const char *name, *advice;     /* for messages */
    const char *files[2];          /* in order of preference */
} gpu_compiler_search;

kiln_status gpu_find_compiler(const gpu_compiler_search *wanted, kiln_compiler *out);
