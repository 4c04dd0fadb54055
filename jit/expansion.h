/* Finds macros that double their way to more text than any compiler gets through.
 *
 * NVRTC and hipRTC cannot be asked what they are busy with, so this reads the source on its own. It
 * takes no notice of #if, and so is asked only about a compile that is already slow. */
#pragma once

#include "jit/request.h"

enum { KILN_MAX_EXPANSION_TOKENS = 1 << 24 };

/* If a macro's use expands to more tokens than that, appends its name and returns true. */
bool kiln_find_endless_macro(const kiln_jit_request *request, kiln_bytes *name);
