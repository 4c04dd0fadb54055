/* The route of a kernel that has constants or tunings. A launch first takes the tuning of its
 * range's class, which may name a sibling with other defines, and then that kernel's variant. */
#pragma once

#include "runtime/constants.h"
#include "runtime/tuning.h"

/* Makes a new kernel use what earlier runs stored. */
void kiln_forms_load(kiln_kernel *kernel);

kiln_status kiln_forms_specialize(kiln_kernel *kernel, const kiln_definition_ *definition,
                                  const char *const *names);

/* Later launches of this class use the tuning. */
kiln_status kiln_forms_add_tuning(kiln_kernel *kernel, const kiln_tuning *tuning);

/* Both give NULL if there is none. */
const kiln_tuning *kiln_forms_tuning(const kiln_kernel *kernel, const kiln_range *range);
const kiln_constants *kiln_forms_constants(const kiln_kernel *kernel);
