/* A compiler's location and exact build, found without loading or starting it. */
#pragma once

#include "base/hash.h"

#include <kiln/kiln.h>
#include <limits.h>

typedef struct kiln_compiler {
    char worker[PATH_MAX];
    char argument[PATH_MAX]; /* the worker's argv[1], unless empty */
    /* If set, gives the argument instead: the folder of NVIDIA's headers, or "". It is no part of
     * the identity, since few kernels use those. */
    void (*find_toolkit)(char folder[PATH_MAX]);
    kiln_hash identity; /* recorded in each cache entry */
} kiln_compiler;

/* Finds the worker of this name in Kiln's libexec folder, and starts the identity with its build
 * ID, which covers its built-in headers. Both calls fail with KILN_ERROR_COMPILE. */
kiln_status kiln_compiler_init(kiln_compiler *compiler, const char *worker_name);

/* Adds an ELF file's build ID to the identity, or its size and time if it has none. */
kiln_status kiln_compiler_add_file(kiln_compiler *compiler, const char *path);
