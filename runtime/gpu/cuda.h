#pragma once

#include "jit/compiler.h"

/* Finds NVRTC without loading it. Code from a newer major version than the driver's does not load,
 * so that is the last choice; `driver_major` is 0 if no driver is in use. */
kiln_status cuda_find_compiler(int driver_major, kiln_compiler *out);
