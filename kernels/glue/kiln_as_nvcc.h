/* What nvcc gives a file before its first line, and NVRTC does not: the C library, the parts of the
 * C++ library that come with <cmath>, and 64-bit types that are `long`. */
#pragma once

#ifndef KILN_NO_STDINT
#include "kiln_host_integers.h"

#include <algorithm>
#include <cstdint>
#include <cuda_runtime.h>
#include <limits>
#include <time.h>
#endif
