/* Lets a program pass the same options to every device. */
#include "jit/nvrtc_options.h"
#include "passes.h"

const char **translate_options(ir_unit *u, const kiln_jit_request *request, bool *no_contraction) {
    size_t count = 0;
    while (request->options[count]) count++;
    const char **arguments = IR_NEW(u, const char *, count + 4), **next = arguments;
    if (u->purpose == FOR_DEBUGGING) {
        *next++ = "-debug-info-kind=standalone";
        *next++ = "-dwarf-version=5";
        *next++ = "-O0";
    }
    *no_contraction = request->no_contraction;
    for (size_t k = 0; k < count; k++) {
        const char *prefix,
            *rest = kiln_option_for_clang(request->options[k], &prefix, no_contraction);
        if (rest) *next++ = ir_format(u, "%s%s", prefix, rest);
    }
    return arguments;
}
