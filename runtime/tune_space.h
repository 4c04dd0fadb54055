/* The variants that a search tries. */
#pragma once

#include "runtime/tuning.h"

/* Appends an array of kiln_tuned. The first is the kernel as given, and those with the same defines
 * stand together. */
kiln_status kiln_tune_space(const kiln_kernel *kernel, const kiln_range *range,
                            const kiln_tune_options *options, kiln_bytes *out);
