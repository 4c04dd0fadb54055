/* The C habits that work on every device with no include. */
#pragma once

#define restrict __restrict__

#include <assert.h>

/* A kernel that declares these types for itself, in another way, defines KILN_NO_STDINT. */
#ifndef KILN_NO_STDINT
#include "kiln_integers.h"
#endif
