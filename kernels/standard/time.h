/* The C header <time.h>, which files shared with the host include. clock_t is built in. */
#pragma once

#include <stddef.h>

typedef long long time_t; /* as libcu++ declares it */

#define CLOCKS_PER_SEC 1000000L
