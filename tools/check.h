/* For benchmarks and tests' programs, which end at the first failure. */
#pragma once

#include <err.h>
#include <kiln/kiln.h>
#include <stdlib.h>

static inline void check(kiln_status status) {
    if (status) errx(EXIT_FAILURE, "%s", kiln_last_error());
}
