#pragma once

#include "tools/kiln/array.h"

typedef struct tolerance {
    double relative; /* negative: the type's own */
    double absolute;
} tolerance;

/* Ends the current line of stdout with a verdict on two arrays of one type and shape, and lists the
 * first places that differ. Integers must be equal, and a NaN equals a NaN. */
bool report_agreement(const array *a, const array *b, tolerance allowed);
