/* An ordinary header, which KILN_INCLUDE shows to kernels. */
#pragma once

static inline int cube(int x) { return x * x * x; }
