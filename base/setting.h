/* KILN_* environment variables. One that is empty counts as unset. */
#pragma once

#include <kiln/kiln.h>

/* NULL if unset. */
const char *kiln_setting(const char *name);

/* A whole number of `unit`, from `least` to `most`. Leaves `*value` alone if the variable is unset,
 * and names it in the error if it is malformed. */
kiln_status kiln_setting_number(const char *name, const char *unit, uint64_t least, uint64_t most,
                                uint64_t *value);

/* Likewise for 0 or 1. */
kiln_status kiln_setting_flag(const char *name, bool *value);
