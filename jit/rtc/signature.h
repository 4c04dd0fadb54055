/* The types of a program's kernels and variables, from a second pass of the compiler's front end
 * with kernels/launch/kiln_signature.h. The first pass is what finds their names. */
#pragma once

#include "jit/rtc/ptx.h"

bool rtc_find_types(const kiln_jit_request *request, int architecture, rtc_contents *contents,
                    kiln_bytes *log);
