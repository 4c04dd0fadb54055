/* Another build of a kernel, with other defines or with constants, that takes the same arguments.
 */
#pragma once

#include "runtime/module.h"

/* Builds `request`, whose kernel `name` becomes the sibling. `defines` replace the request's own of
 * the same names. */
kiln_status kiln_sibling_create(const kiln_kernel *kernel, kiln_jit_request request,
                                const char *name, const char *const *defines, kiln_kernel **out);

/* What follows an include of kiln_constants.h: the kernel's program, and __kiln_p<n>, the type of
 * its parameter n. */
void kiln_sibling_write_helpers(const kiln_kernel *kernel, kiln_bytes *code);

/* Whether a sibling, which may need more registers, can run the range's blocks. */
bool kiln_kernel_fits(const kiln_kernel *kernel, const kiln_range *range);

/* Accepts NULL. */
void kiln_sibling_destroy(kiln_kernel *sibling);

/* Says that launches do without `what`, with the last error as the reason. */
void kiln_sibling_warn(const kiln_kernel *kernel, const char *what);
