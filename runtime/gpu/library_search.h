/* Finds a vendor's library without loading it. */
#pragma once

#include "base/bytes.h"
#include "jit/workers/compiler.h"

/* Where a vendor's toolkit may be: two environment variables, and the folders to try before and
 * after the loader's cache. */
typedef struct gpu_toolkit {
    const char *variables[2], *usual, *last;
    /* Lists of the toolkit's folders below Python's site-packages, or NULL. A path in
     * `whole_wheels` exists only if all of the toolkit's wheels are installed. */
    const char *const *whole_wheels, *const *wheels;
} gpu_toolkit;

/* Looks for all of `files` in one place before the next, so that a release that the user chose wins
 * over a newer one elsewhere. Gives the real path, and appends to `tried` a line for each place. */
bool gpu_find_library(const gpu_toolkit *toolkit, const char *const *files, size_t count,
                      char found[PATH_MAX], kiln_bytes *tried);

/* Looks for a header in the same places, so that no library need be installed. The toolkit's wheels
 * name folders of headers. Gives the real path. */
bool gpu_find_header(const gpu_toolkit *toolkit, const char *file, char found[PATH_MAX]);

typedef struct gpu_compiler_search {
    const gpu_toolkit *toolkit;
    /* If set, the variable names the library, and there is no search. */
    const char *worker, *variable;
    const char *name, *advice; /* for messages */
    const char *files[2];      /* in order of preference */
    /* The driver cannot load its code, so the first is preferred wherever it is. */
    bool is_second_too_new;
} gpu_compiler_search;

kiln_status gpu_find_compiler(const gpu_compiler_search *wanted, kiln_compiler *out);
