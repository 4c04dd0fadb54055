/* Rewrites the GNU extensions that nvcc takes and NVRTC does not. */
#pragma once

#include "base/bytes.h"

/* Appends `text` with its statement expressions as lambdas, and its compound literals as C++'s
 * braced temporaries. Each token stays on its line. */
void rtc_rewrite_gnu(const char *text, kiln_bytes *out);
