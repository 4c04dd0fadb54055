#include "jit/rtc/signature.h"

#include "jit/rtc/files.h"
#include "jit/rtc/names.h"

#include <stdio.h>
#include <stdlib.h>

#define PARAM_START "__kiln_types::typed<__kiln_types::param<"

/* Some names in a binary cannot be written at global scope, so a failed pass is tried again. */
typedef struct attempt {
    bool with_variables;  /* a private member is out of reach */
    bool with_namespaces; /* the symbol of an extern "C" kernel does not tell its namespace */
} attempt;

/* Reads "typed<param<5, 8, 8, 4, 4, 1>, float const*>" from the end of PARAM_START. */
static kiln_param read_param(const char *at, rtc_strings *pool) {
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
                        .type = rtc_tidy_type(pool, at, length),
                        .pointee_kind = (kiln_kind)facts[3],
                        .pointee_size = facts[4],
                        .pointee_const = facts[5]};
}

/* Gives an array for free(), and false if the name is not a probe's. */
static bool read_probe(rtc_program program, const char *probe, rtc_strings *pool,
                       kiln_param **params, size_t *count) {
    const char *symbol;
    if (rtc.lowered_name(program, probe, &symbol)) return false;
    const char *at = strstr(rtc_demangle(pool, symbol), "__kiln_types::list<");
    if (!at) return false;
    kiln_bytes list = {0};
    while ((at = strstr(at, PARAM_START))) {
        at += strlen(PARAM_START);
        kiln_param param = read_param(at, pool);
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

static void add_probe(kiln_bytes *epilogue, rtc_strings *probes, const char *describe,
                      const char *cast, const char *name) {
    kiln_bytes_printf(epilogue, "using __kiln_type%zu = decltype(__kiln_types::%s(%s&%s));\n",
                      probes->count, describe, cast, name);
    rtc_strings_add(probes, "&__kiln_types::__probe<__kiln_type%zu>", probes->count);
}

static void write_probes(rtc_contents *contents, attempt how, kiln_bytes *epilogue,
                         rtc_strings *probes) {
    for (size_t i = 0; i < contents->kernel_count; i++) {
        const kiln_jit_kernel *kernel = &contents->kernels[i];
        const char *parameters, *cast = "";
        rtc_function_name(&contents->strings, kernel->symbol, &parameters);
        if (*parameters && is_overloaded(contents, kernel))
            cast = rtc_strings_add(&contents->strings, "(void (*)%s)", parameters);
        add_probe(epilogue, probes, "__kernel", cast, kernel->name);
    }
    for (size_t i = 0; how.with_variables && i < contents->variable_count; i++)
        if (is_nameable(&contents->variables[i]))
            add_probe(epilogue, probes, "__variable", "", contents->variables[i].name);
}

static bool read_probes(rtc_program program, char **probe, attempt how, rtc_contents *contents) {
    kiln_param *params;
    size_t count;
    for (size_t i = 0; i < contents->kernel_count; i++) {
        if (!read_probe(program, *probe++, &contents->strings, &params, &count)) return false;
        kiln_jit_kernel *kernel = &contents->kernels[i];
        kernel->is_index = count && !strcmp(params[count - 1].type, "__kiln_index_range");
        free((void *)kernel->params);
        kernel->params = params;
        kernel->param_count = count - kernel->is_index;
    }
    for (size_t i = 0; how.with_variables && i < contents->variable_count; i++) {
        if (!is_nameable(&contents->variables[i])) continue;
        if (!read_probe(program, *probe++, &contents->strings, &params, &count)) return false;
        contents->variables[i].is_const = count && params->pointee_const;
        free(params);
    }
    return true;
}

static bool try_pass(const kiln_jit_request *request, const char *architecture, attempt how,
                     rtc_contents *contents, kiln_bytes *log) {
    kiln_bytes epilogue = {0};
    rtc_strings probes = {0};
    if (how.with_namespaces) rtc_use_namespaces(request->source, &epilogue);
    write_probes(contents, how, &epilogue, &probes);
    bool ok = !probes.count;
    if (!ok) {
        rtc_pass pass = {.architecture = architecture,
                         .prologue = "#include \"" RTC_BUILTIN_FOLDER "launch/kiln_signature.h\"\n",
                         .epilogue = epilogue.data,
                         .names = (const char *const *)probes.items,
                         .only_names = true};
        rtc_program program = rtc_compile(request, &pass, log);
        ok = program && read_probes(program, probes.items, how, contents);
        if (program) rtc.destroy(&program);
    }
    kiln_bytes_free(&epilogue);
    rtc_strings_free(&probes);
    return ok;
}

bool rtc_find_types(const kiln_jit_request *request, int architecture, rtc_contents *contents,
                    kiln_bytes *log) {
    static const attempt attempts[] = {{true, false}, {true, true}, {false, false}, {false, true}};
    const char *name = rtc_strings_add(&contents->strings, "compute_%d", architecture);
    kiln_bytes messages = {0};
    bool ok = false;
    for (size_t i = 0; !ok && i < sizeof attempts / sizeof *attempts; i++) {
        kiln_bytes_free(&messages);
        ok = try_pass(request, name, attempts[i], contents, &messages);
    }
    if (!ok)
        kiln_bytes_printf(log,
                          "cannot tell the kernels' parameters; each kernel must be "
                          "nameable at the end of the file:\n%s",
                          kiln_bytes_text(&messages));
    kiln_bytes_free(&messages);
    return ok;
}
