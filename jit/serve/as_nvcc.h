/* Lets a file that only nvcc takes compile too. */
#pragma once

#include "jit/wire/request.h"
#include "jit/wire/result.h"

/* Compiles CUDA C as NVRTC sees it. If that fails, it tries again with what nvcc declares by itself
 * (kernels/glue/kiln_as_nvcc.h). If both fail, the log is the one with fewer errors. */
bool kiln_compile_as_nvrtc_or_nvcc(kiln_jit_compile *compile, const kiln_jit_request *request,
                                   kiln_jit_reply *reply);
