/* A request in, a result out: from the cache if it holds a current one, else from a worker. */
#pragma once

#include "cache/cache.h"
#include "jit/process.h"
#include "jit/request.h"
#include "jit/result.h"

#include <stdatomic.h>

typedef struct kiln_jit {
    kiln_cache cache;
    kiln_limits limits;
    _Atomic uint64_t compiles, disk_hits, compile_nanoseconds;
} kiln_jit;

/* Reads the settings. There is nothing to free. */
kiln_status kiln_jit_init(kiln_jit *jit);

/* `compiler` must last as long as the process. `rebuild` ignores a cached entry and replaces it. */
kiln_status kiln_jit_build(kiln_jit *jit, const kiln_compiler *compiler,
                           const kiln_jit_request *request, bool rebuild, kiln_jit_result *out);
