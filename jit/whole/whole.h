/* Compiles the kernels of a CUDA file that may have host code in it too.
 * docs/internals/compilers.md explains the steps. */
#pragma once

#include "jit/wire/result.h"

/* `built_in` are the worker's own headers, whose names start with their folder. A source that has
 * no sign of host code first goes to `compile` as it is. */
bool kiln_compile_whole_file(kiln_jit_compile *compile, const kiln_jit_request *request,
                             const kiln_header *built_in, kiln_jit_reply *reply);
