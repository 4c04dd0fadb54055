/* Whether a stored result is what compiling a request would give now. */
#pragma once

#include "jit/stored/origin.h"

typedef struct kiln_wanted {
    const kiln_jit_request *request;
    const kiln_compiler *compiler; /* NULL on a node that has none */
    kiln_origin origin;
    /* Set if nothing can be compiled. The result may then come from another build of the compiler,
     * name other folders in its messages, and have used headers that this node does not have. */
    bool is_last_resort;
    bool lacked_memory;     /* set if an entry was skipped because memory ran out */
    kiln_bytes reason;      /* why the first result was refused; the owner frees it */
    kiln_bytes moved_paths; /* as in kiln_jit_result, of the entry that was looked at last */
} kiln_wanted;

/* `stored` has the wanted key. */
bool kiln_is_current(const kiln_stored *stored, kiln_wanted *wanted);
