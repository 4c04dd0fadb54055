#include "plugin.h"

KILN_FOR(plugin_kernel, (i), (int *y), { y[i] = FACTOR; })
