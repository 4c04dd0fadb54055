#include "jit/wire/nvrtc_options.h"

typedef enum {
    IGNORED, /* it only tunes, permits or reports, and changes no correct program */
    DEFINE,
    UNDEFINE,
    INCLUDE_PATH,
    PRE_INCLUDE,
    STANDARD,
    NO_WARNINGS,
    CONTRACTION,
} meaning;

/* Options that produce nothing loadable, such as --dlink-time-opt, are not listed, so Clang refuses
 * them. */
static const struct known_option {
    const char *name, *short_name;
    bool has_value;
    meaning means;
} known[] = {
    {"define-macro", "D", true, DEFINE},
    {"undefine-macro", "U", true, UNDEFINE},
    {"include-path", "I", true, INCLUDE_PATH},
    {"pre-include", "include", true, PRE_INCLUDE},
    {"std", NULL, true, STANDARD},
    {"disable-warnings", "w", false, NO_WARNINGS},
    {"fmad", NULL, true, CONTRACTION},
    {"gpu-architecture", "arch", true, IGNORED},
    {"device-c", "dc", false, IGNORED},
    {"device-w", "dw", false, IGNORED},
    {"relocatable-device-code", "rdc", true, IGNORED},
    {"extensible-whole-program", "ewp", false, IGNORED},
    {"device-debug", "G", false, IGNORED},
    {"generate-line-info", "lineinfo", false, IGNORED},
    {"dopt", NULL, true, IGNORED},
    {"Ofast-compile", "Ofc", true, IGNORED},
    {"ptxas-options", "Xptxas", true, IGNORED},
    {"maxrregcount", NULL, true, IGNORED},
    {"ftz", NULL, true, IGNORED},
    {"prec-sqrt", NULL, true, IGNORED},
    {"prec-div", NULL, true, IGNORED},
    {"use_fast_math", NULL, false, IGNORED},
    {"extra-device-vectorization", NULL, false, IGNORED},
    {"modify-stack-limit", NULL, true, IGNORED},
    {"jump-table-density", "jtd", true, IGNORED},
    {"device-stack-protector", NULL, false, IGNORED},
    {"no-cache", NULL, false, IGNORED},
    {"frandom-seed", NULL, true, IGNORED},
    {"no-source-include", NULL, false, IGNORED},
    {"builtin-move-forward", NULL, true, IGNORED},
    {"builtin-initializer-list", NULL, true, IGNORED},
    {"pch", NULL, false, IGNORED},
    {"create-pch", NULL, true, IGNORED},
    {"use-pch", NULL, true, IGNORED},
    {"pch-dir", NULL, true, IGNORED},
    {"pch-verbose", NULL, true, IGNORED},
    {"pch-messages", NULL, true, IGNORED},
    {"instantiate-templates-in-pch", NULL, true, IGNORED},
    {"restrict", NULL, false, IGNORED},
    {"device-as-default-execution-space", "default-device", false, IGNORED},
    {"device-int128", NULL, false, IGNORED},
    {"device-float128", NULL, false, IGNORED},
    {"optimization-info", "opt-info", true, IGNORED},
    {"display-error-number", "err-no", false, IGNORED},
    {"no-display-error-number", "no-err-no", false, IGNORED},
    {"diag-error", NULL, true, IGNORED},
    {"diag-suppress", NULL, true, IGNORED},
    {"diag-warn", NULL, true, IGNORED},
    {"brief-diagnostics", "brief-diag", true, IGNORED},
    {"time", NULL, true, IGNORED},
    {"split-compile", NULL, true, IGNORED},
    {"minimal", NULL, false, IGNORED},
    {"fdevice-time-trace", NULL, true, IGNORED},
};

static const struct known_option *find(const char *option) {
    for (const struct known_option *k = known; k < known + sizeof known / sizeof *known; k++)
        if (kiln_option_is(option, k->name) ||
            (k->short_name && kiln_option_is(option, k->short_name)))
            return k;
    return NULL;
}

const char *kiln_option_take_value(const char *const **at) {
    const char *rest = **at + strcspn(**at, "= ");
    if (*rest) return rest + 1;
    return (*at)[1] ? *++*at : NULL;
}

const char *kiln_option_take_standard(const kiln_jit_request *request, const char *const **at) {
    const char *name = kiln_option_take_value(at);
    bool is_old =
        name && (!strcmp(name, "c++03") || !strcmp(name, "c++11") || !strcmp(name, "c++14"));
    if (!is_old) return name;
    return request->host ? "c++17" : "c++14";
}

static void add_argument(kiln_clang_options *out, const char *flag, const char *value) {
    kiln_bytes_printf(&out->arguments, "%s%s", flag, value);
    kiln_bytes_add(&out->arguments, "", 1);
}

void kiln_options_for_clang(const kiln_jit_request *request, kiln_clang_options *out) {
    for (const char *const *at = request->options; *at; at++) {
        const char *option = *at;
        const struct known_option *k = find(option);
        const char *value = !k || !k->has_value    ? ""
                            : k->means == STANDARD ? kiln_option_take_standard(request, &at)
                                                   : kiln_option_take_value(&at);
        if (!k || !value || (k->means == PRE_INCLUDE && strpbrk(value, "\"\r\n"))) {
            add_argument(out, option, "");
            continue;
        }
        switch (k->means) {
        case IGNORED: break;
        case DEFINE: add_argument(out, "-D", value); break;
        case UNDEFINE: add_argument(out, "-U", value); break;
        case INCLUDE_PATH: add_argument(out, "-I", value); break;
        case PRE_INCLUDE: kiln_bytes_printf(&out->includes, "#include \"%s\"\n", value); break;
        case STANDARD: add_argument(out, "-std=", value); break;
        case NO_WARNINGS: add_argument(out, "-w", ""); break;
        case CONTRACTION: out->no_contraction = !strcmp(value, "false"); break;
        }
    }
}

void kiln_clang_options_free(kiln_clang_options *options) {
    kiln_bytes_free(&options->arguments);
    kiln_bytes_free(&options->includes);
}
