#include "jit/rtc/signature.h"

#include "jit/rtc/files.h"
#include "jit/rtc/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PARAM_START "__kiln_types::typed<__kiln_types::param<"

/* Some names in a binary cannot be written at global scope, so a failed pass is retried with other
 * settings. */
typedef struct attempt {
    bool with_variables;  /* one may be out of reach */
    bool with_types;      /* a variable's type may have no name that a probe can use */
    bool with_namespaces; /* the symbol of an extern "C" kernel does not tell its namespace */
    bool with_casts; /* a prototype or a function that is no kernel may share a kernel's name */
} attempt;

/* Reads "typed<param<5, 8, 8, 4, 4, 1>, float const*>" from the end of PARAM_START. */
static kiln_param read_param(const char *at, rtc_strings *strings) {
    size_t facts[6];
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++) {
        char *end;
        facts[i] = strtoul(at, &end, 10);
        at = end + strspn(end, ">, ");
    }
    size_t length = 0;
    for (int depth = 1; at[length]; length++) {
        depth += (at[length] == '<') - (at[length] == '>');
        if (!depth) break;
    }
    return (kiln_param){.kind = (kiln_kind)facts[0],
                        .size = facts[1],
                        .alignment = facts[2],
                        .type = rtc_tidy_type(strings, at, length),
                        .pointee_kind = (kiln_kind)facts[3],
                        .pointee_size = facts[4],
                        .pointee_const = facts[5]};
}

/* Sets `*params` to an array that the caller frees. Returns false if the symbol is not a
 * probe's. */
static bool read_probe(const char *symbol, rtc_strings *strings, kiln_param **params,
                       size_t *count) {
    const char *at = strstr(rtc_demangle(strings, symbol), "__kiln_types::list<");
    if (!at) return false;
    kiln_bytes list = {0};
    while ((at = strstr(at, PARAM_START))) {
        at += strlen(PARAM_START);
        kiln_param param = read_param(at, strings);
        kiln_bytes_add(&list, &param, sizeof param);
    }
    if (list.failed) abort();
    *params = (kiln_param *)list.data;
    *count = list.size / sizeof **params;
    return true;
}

static bool is_overloaded(const rtc_contents *contents, const kiln_jit_kernel *kernel) {
    for (size_t i = 0; i < contents->kernel_count; i++)
        if (!strcmp(contents->kernels[i].name, kernel->name) &&
            strcmp(contents->kernels[i].symbol, kernel->symbol) != 0)
            return true;
    return false;
}

/* A function's static variable has no name outside it. */
static bool is_nameable(const kiln_jit_variable *variable) { return !strchr(variable->name, '('); }

static void add_probe(rtc_probes *probes, const char *describe, const char *subject) {
    size_t number = probes->subjects.count;
    rtc_strings_add(&probes->subjects, "%s", subject);
    rtc_strings_add(&probes->expressions, "&__kiln_types::__probe<__kiln_type%zu>", number);
    kiln_bytes_printf(&probes->code, "using __kiln_type%zu = decltype(__kiln_types::%s(%s));\n",
                      number, describe, subject);
}

static const char *address_of(rtc_strings *strings, const char *name) {
    return rtc_strings_add(strings, "&%s", name);
}

static const char *kernel_address(rtc_contents *contents, const kiln_jit_kernel *kernel,
                                  bool with_cast) {
    const char *parameters;
    rtc_function_name(&contents->strings, kernel->symbol, &parameters);
    if (!*parameters || !(with_cast || is_overloaded(contents, kernel)))
        return address_of(&contents->strings, kernel->name);
    return rtc_strings_add(&contents->strings, "(void (*)%s)&%s", parameters, kernel->name);
}

void rtc_probes_guess(const kiln_jit_request *request, rtc_probes *out) {
    rtc_strings names = {0};
    rtc_guess_kernels(request->source, &names);
    for (const char *const *instance = request->instances; *instance; instance++)
        rtc_strings_add(&names, "%s", *instance);
    for (size_t i = 0, count = names.count; i < count; i++)
        add_probe(out, "__kernel", address_of(&names, names.items[i]));
    rtc_strings_free(&names);
}

void rtc_probes_attach(const rtc_probes *probes, rtc_pass *pass) {
    pass->prologue = "#include \"" RTC_BUILTIN_FOLDER "glue/kiln_signature.h\"\n";
    pass->epilogue = probes->code.data;
    pass->names = (const char *const *)probes->expressions.items;
}

void rtc_probes_free(rtc_probes *probes) {
    rtc_strings_free(&probes->subjects);
    rtc_strings_free(&probes->expressions);
    kiln_bytes_free(&probes->code);
}

/* The probe's symbol; "" if the subject was not probed. */
static const char *find_probe(const rtc_probes *probes, const rtc_strings *symbols,
                              const char *subject) {
    for (size_t i = 0; i < probes->subjects.count; i++)
        if (!strcmp(probes->subjects.items[i], subject)) return symbols->items[i];
    return "";
}

static bool read_kernels(const rtc_probes *probes, const rtc_strings *symbols, bool with_casts,
                         rtc_contents *contents) {
    for (size_t i = 0; i < contents->kernel_count; i++) {
        kiln_jit_kernel *kernel = &contents->kernels[i];
        const char *probe =
            find_probe(probes, symbols, kernel_address(contents, kernel, with_casts));
        kiln_param *params;
        size_t count;
        if (!read_probe(probe, &contents->strings, &params, &count)) return false;
        kernel->is_index = count && !strcmp(params[count - 1].type, "__kiln_index_range");
        free((void *)kernel->params);
        kernel->params = params;
        kernel->param_count = count - kernel->is_index;
    }
    return true;
}

static bool read_variables(const rtc_probes *probes, const rtc_strings *symbols,
                           rtc_contents *contents) {
    for (size_t i = 0; i < contents->variable_count; i++) {
        kiln_jit_variable *variable = &contents->variables[i];
        if (!is_nameable(variable)) continue;
        const char *probe =
            find_probe(probes, symbols, address_of(&contents->strings, variable->name));
        kiln_param *params;
        size_t count;
        if (!read_probe(probe, &contents->strings, &params, &count)) return false;
        variable->is_const = count && params->pointee_const;
        variable->is_mutable = !variable->is_const;
        if (count) variable->item = *params;
        free(params);
    }
    return true;
}

bool rtc_probes_read(const rtc_probes *probes, rtc_output *output) {
    return read_kernels(probes, &output->symbols, false, &output->contents) &&
           read_variables(probes, &output->symbols, &output->contents);
}

static bool try_pass(const kiln_jit_request *request, rtc_pass pass, attempt how,
                     rtc_contents *contents, kiln_bytes *log) {
    rtc_probes probes = {0};
    /* NVRTC can be told to let a private or protected member be named. */
    kiln_bytes_printf(&probes.code, "#pragma nv_diag_suppress 265, 410\n");
    if (how.with_namespaces) rtc_use_namespaces(request->source, &probes.code);
    for (size_t i = 0; i < contents->kernel_count; i++)
        add_probe(&probes, "__kernel",
                  kernel_address(contents, &contents->kernels[i], how.with_casts));
    for (size_t i = 0; how.with_variables && i < contents->variable_count; i++)
        if (is_nameable(&contents->variables[i]))
            add_probe(&probes, how.with_types ? "__variable" : "__nameless_variable",
                      address_of(&contents->strings, contents->variables[i].name));

    rtc_probes_attach(&probes, &pass);
    rtc_output output = {0};
    bool ok = rtc_compile(request, &pass, &output, log) &&
              read_kernels(&probes, &output.symbols, how.with_casts, contents) &&
              (!how.with_variables || read_variables(&probes, &output.symbols, contents));
    rtc_output_free(&output);
    rtc_probes_free(&probes);
    return ok;
}

bool rtc_find_types(const kiln_jit_request *request, bool is_minimal, rtc_contents *contents,
                    kiln_bytes *log) {
    enum { WITHOUT_TYPES = 1, WITH_CASTS = 2, WITH_NAMESPACES = 4, WITHOUT_VARIABLES = 8 };
    rtc_pass pass = {.is_minimal = is_minimal, .only_names = true};
    kiln_bytes messages = {0};
    bool ok = false;
    for (int i = 0; !ok && i < 2 * WITHOUT_VARIABLES; i++) {
        if (i & WITHOUT_TYPES && (i & WITHOUT_VARIABLES || !contents->variable_count)) continue;
        kiln_bytes_free(&messages);
        attempt how = {!(i & WITHOUT_VARIABLES), !(i & WITHOUT_TYPES), i & WITH_NAMESPACES,
                       i & WITH_CASTS};
        ok = try_pass(request, pass, how, contents, &messages);
    }
    if (!ok)
        kiln_bytes_printf(log,
                          "cannot tell the kernels' parameters; each kernel must be "
                          "nameable at the end of the file:\n%s",
                          kiln_bytes_text(&messages));
    kiln_bytes_free(&messages);
    return ok;
}
