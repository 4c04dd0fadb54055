/* NVRTC's options for a compiler that is Clang, so that a program can pass the same ones to every
 * device. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool kiln_option_is(const char *option, const char *name) {
    size_t dashes = strspn(option, "-"), length = strcspn(option + dashes, "= ");
    return dashes && length == strlen(name) && !strncmp(option + dashes, name, length);
}

/* Clang's option is `*prefix` and then the result; NULL if it needs none. */
static inline const char *kiln_option_for_clang(const char *option, const char **prefix,
                                                bool *no_contraction) {
    /* These only allow or ask for what changes no correct program. */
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

    *prefix = "";
    *no_contraction |= kiln_option_is(option, "fmad") && strstr(option, "=false");
    for (size_t n = 0; n < sizeof ignored / sizeof *ignored; n++)
        if (kiln_option_is(option, ignored[n])) return NULL;
    if (kiln_option_is(option, "disable-warnings")) return "-w";
    if (kiln_option_is(option, "std")) return option + strspn(option, "-") - 1;
    if (!kiln_option_is(option, "define-macro") || !strchr(option, '=')) return option;
    *prefix = "-D";
    return strchr(option, '=') + 1;
}
