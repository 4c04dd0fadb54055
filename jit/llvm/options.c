/* Lets a program pass the same options to every device. */
#include "passes.h"

#include <string.h>

/* NVRTC's options that only allow or ask for what changes no correct program, without dashes. */
static const char *const ignored[] = {
    "use_fast_math",
    "ftz",
    "prec-div",
    "prec-sqrt",
    "fmad",
    "restrict",
    "maxrregcount",
    "lineinfo",
    "generate-line-info",
    "G",
    "device-debug",
    "dopt",
    "extra-device-vectorization",
    "default-device",
    "device-as-default-execution-space",
    "device-int128",
    "diag-suppress",
    "diag-warn",
    "Xptxas",
    "ptxas-options",
};

static bool is_named(const char *option, const char *name) {
    size_t dashes = strspn(option, "-"), length = strcspn(option + dashes, "= ");
    return dashes && length == strlen(name) && !strncmp(option + dashes, name, length);
}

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
        const char *option = request->options[k];
        *no_contraction |= is_named(option, "fmad") && strstr(option, "=false");
        for (size_t n = 0; option && n < sizeof ignored / sizeof *ignored; n++)
            if (is_named(option, ignored[n])) option = NULL;
        if (!option) continue;
        if (is_named(option, "disable-warnings"))
            *next++ = "-w";
        else if (is_named(option, "std"))
            *next++ = option + strspn(option, "-") - 1;
        else if (is_named(option, "define-macro") && strchr(option, '='))
            *next++ = ir_format(u, "-D%s", strchr(option, '=') + 1);
        else
            *next++ = option;
    }
    return arguments;
}
