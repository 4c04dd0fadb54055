/* The parameters whose values are compiled into a kernel, and the builds that have them. */
#pragma once

#include "runtime/module.h"

enum { KILN_MAX_CONSTANTS = 64 };

typedef struct kiln_constants {
    const kiln_definition_ *definition; /* NULL for a program's kernel */
    size_t count, params[KILN_MAX_CONSTANTS];
    const char *obstacle; /* why no variant can be built, or NULL */
} kiln_constants;

kiln_status kiln_constants_parse(const kiln_kernel *kernel, const kiln_definition_ *definition,
                                 const char *const *names, kiln_constants *out);

/* Builds a sibling. Each of `values` has an argument's bytes, padded with zeros. */
kiln_status kiln_constants_build(const kiln_constants *constants, const kiln_kernel *kernel,
                                 const uint64_t *values, kiln_kernel **out);
