/* Single-source kernels in a shared library. Two of them need defines that the host has anyway. */
#include <kiln/kiln.h>

static const int FIRST = 1, SECOND = 2;

KILN_FOR(plain, (i), (int *out), { out[i] = 0; })
KILN_FOR(first, (i), (int *out), { out[i] = FIRST; })
KILN_FOR(second, (i), (int *out), { out[i] = SECOND; })
