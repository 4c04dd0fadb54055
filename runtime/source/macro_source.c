#include "runtime/source/macro_source.h"

#include "base/error.h"
#include "base/file.h"
#include "jit/text/places.h"
#include "jit/wire/request.h"
#include "runtime/source/cpp_kernel.h"
#include "runtime/source/macro_fragments.h"
#include "runtime/source/macro_headers.h"

#include <inttypes.h>
#include <string.h>

#define SHARED "__attribute((, unused))" /* what <kiln/dialect.h> makes of __shared__ */

const char *kiln_macro_own_name(const char *name) {
    const char *scope = strrchr(name, ':');
    if (scope) name = scope + 1;
    size_t length = strlen(KILN_MACRO_KERNEL_PREFIX);
    return strncmp(name, KILN_MACRO_KERNEL_PREFIX, length) ? NULL : name + length;
}

int kiln_macro_index_count(const kiln_definition_ *definition) {
    if (!definition->indices || !*definition->indices) return 0;
    int count = 1;
    for (const char *c = definition->indices; *c; c++) count += *c == ',';
    return count;
}

static kiln_status refuse_lost_shared(const char *file, int line) {
    return kiln_fail(KILN_ERROR_COMPILE,
                     "%s:%d: a header has defined __shared__ as nothing; include <kiln/dialect.h> "
                     "after it",
                     file, line);
}

/* Takes the namespace from a function's name: "void a::{anonymous}::b::f()" gives "a::b". Unnamed
 * namespaces are dropped, since code means the same outside them. */
static void find_namespace(const char *function, kiln_bytes *out) {
    for (kiln_token word = kiln_text_token(function ? function : ""); word.length;
         word = kiln_text_after(word))
        if (kiln_text_is_word(word) && !strncmp(word.start + word.length, "::", 2))
            kiln_bytes_printf(out, "%s%.*s", out->size ? "::" : "", (int)word.length, word.start);
}

/* The namespace and the #pragma pack that are in force where a macro stands. */
typedef struct surroundings {
    kiln_bytes space;
    unsigned packing; /* 0 for none */
} surroundings;

static surroundings enter(const kiln_setting_ *setting, bool with_namespace, kiln_bytes *code) {
    surroundings around = {0};
    if (with_namespace) find_namespace(setting->function, &around.space);
    if (around.space.size) kiln_bytes_printf(code, "\nnamespace %s {", around.space.data);
    if (setting->packing < KILN_UNPACKED_) around.packing = setting->packing;
    if (around.packing) kiln_bytes_printf(code, "\n#pragma pack(push, %u)", around.packing);
    return around;
}

static void leave(surroundings *around, kiln_bytes *code) {
    if (around->packing) kiln_bytes_printf(code, "\n#pragma pack(pop)");
    if (around->space.size)
        kiln_bytes_printf(code, "\n}\n#ifdef " KILN_OPEN_NAMESPACES "\nusing namespace %s;\n#endif",
                          around->space.data);
    code->failed |= around->space.failed;
    kiln_bytes_free(&around->space);
}

/* For a debugger, the worker reads line numbers from the host's file. So put that file's hash into
 * the source, and with it into the cache key. */
static void write_place(const char *file, int line, kiln_macro_source *out) {
    char path[PATH_MAX];
    kiln_bytes text = {0};
    if (out->is_for_debugger && kiln_find_host_file("/proc/self", file, path) &&
        !kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &text))
        kiln_bytes_printf(&out->code, "\n/* %" PRIx64 " */",
                          kiln_hash_bytes(text.data, text.size).low64);
    kiln_bytes_free(&text);
    kiln_bytes_line_directive(&out->code, line, file);
}

static kiln_status write_fragment(const kiln_fragment_ *fragment, kiln_macro_source *out) {
    if (fragment->has_lost_shared) return refuse_lost_shared(fragment->file, fragment->line);
    bool is_code = !fragment->is_include && !kiln_fragment_is_for_headers(fragment);
    kiln_status status = KILN_OK;
    if (!is_code) kiln_bytes_printf(&out->code, "\n#include \"kiln_shared_header.h\"");
    surroundings around = enter(&fragment->setting, is_code, &out->code);
    if (is_code) {
        write_place(fragment->file, fragment->line, out);
        kiln_bytes_add(&out->code, fragment->text, strlen(fragment->text));
    } else {
        status = kiln_macro_write_headers(fragment, out);
    }
    leave(&around, &out->code);
    return status;
}

/* For the code of <kiln/complex.h> or <kiln/random.h>, the macro that says it is there. */
static const char *mark_of_library(const kiln_fragment_ *fragment) {
    if (kiln_text_match(kiln_text_token(fragment->text), "typedef struct kiln_random"))
        return "__KILN_HAS_RANDOM";
    static const char start[] = "typedef struct kiln_complex";
    return strncmp(fragment->text, start, strlen(start)) ? NULL : "__KILN_HAS_COMPLEX";
}

static kiln_status write_users_fragments(const kiln_definition_ *definition, bool are_later,
                                         kiln_macro_source *out) {
    kiln_status status = KILN_OK;
    KILN_EACH_FRAGMENT (each, definition) {
        if (!status && !mark_of_library(each) && (each->order > definition->order) == are_later)
            status = write_fragment(each, out);
    }
    return status;
}

/* Kiln's own headers come first, since a header may include them before the host's file does. */
static kiln_status write_fragments(const kiln_definition_ *definition, kiln_macro_source *out) {
    kiln_status status = KILN_OK;
    KILN_EACH_FRAGMENT (each, definition) {
        if (status || !mark_of_library(each)) continue;
        status = write_fragment(each, out);
        kiln_bytes_printf(&out->code, "\n#define %s", mark_of_library(each));
    }
    return status ? status : write_users_fragments(definition, false, out);
}

/* Drops the & of a reference parameter, since the host passes a copy of the value. */
static void write_parameter(const char *text, const char *mark, kiln_bytes *code) {
    const char *name = kiln_declared_name(text).start, *end = name;
    while (end > text && (end[-1] == ' ' || end[-1] == '&')) end--;
    kiln_bytes_add(code, text, (size_t)(end - text));
    kiln_bytes_add(code, " ", end != name);
    kiln_bytes_printf(code, "%s%s", mark, name);
}

static void write_parameter_list(const kiln_definition_ *definition, kiln_bytes *code) {
    for (size_t i = 0; definition->fields[i].text; i++) {
        kiln_bytes_add(code, ", ", i ? 2 : 0);
        write_parameter(definition->fields[i].text, "", code);
    }
}

static void write_parameters(const kiln_definition_ *definition, kiln_bytes *code) {
    kiln_bytes_printf(code, " void " KILN_MACRO_KERNEL_PREFIX "%s(", definition->name);
    write_parameter_list(definition, code);
}

static void write_layout_checks(const kiln_definition_ *definition, kiln_bytes *code) {
    const kiln_field_ *fields = definition->fields;
    kiln_bytes_line_directive(code, definition->line, definition->file);
    kiln_bytes_printf(code, "struct __kiln_parameters { char __kiln_first; ");
    for (size_t i = 0; fields[i].text; i++) {
        write_parameter(fields[i].text, "", code);
        kiln_bytes_printf(code, ", *__kiln_base%zu; ", i);
    }
    kiln_bytes_printf(code, "};");
    for (size_t i = 0; fields[i].text; i++) {
        kiln_token name = kiln_declared_name(fields[i].text);
        if (!fields[i].base_size && !(definition->setting.traits & KILN_IS_C_)) continue;
        kiln_bytes_printf(code, " __KILN_CHECK_PARAMETER(%.*s, __kiln_base%zu, %zu, %zu);",
                          (int)name.length, name.start, i, i + 1, fields[i].base_size);
    }
    kiln_bytes_printf(code, " __KILN_CHECK_CHAR(%d);",
                      !!(definition->setting.traits & KILN_HAS_UNSIGNED_CHAR_));
}

static void write_statements(const kiln_definition_ *definition, kiln_bytes *code) {
    bool is_fold = definition->fold.type;
    kiln_bytes_printf(code, "%s " KILN_MACRO_CONSTANTS " %s%s", is_fold ? "" : " " KILN_MACRO_FACTS,
                      definition->body, is_fold ? " __KILN_REDUCE_END" : "");
}

/* In a template the body stands apart from the kernel. See write_template. */
static void write_statements_or_call(const kiln_definition_ *definition, kiln_bytes *code) {
    if (!kiln_is_in_template(definition)) {
        write_statements(definition, code);
        return;
    }
    kiln_bytes_printf(code, " return __kiln_instance::" KILN_TEMPLATE_BODY "(0");
    if (kiln_macro_index_count(definition)) kiln_bytes_printf(code, ", %s", definition->indices);
    for (const kiln_field_ *field = definition->fields; field->text; field++) {
        kiln_token name = kiln_declared_name(field->text);
        kiln_bytes_printf(code, ", %.*s", (int)name.length, name.start);
    }
    kiln_bytes_printf(code, ");");
}

static void write_kernel(const kiln_definition_ *definition, kiln_bytes *code) {
    int axes = kiln_macro_index_count(definition);
    kiln_bytes_printf(code, axes ? "__KILN_INDEX_KERNEL" : "extern \"C\" __global__");
    write_parameters(definition, code);
    if (axes)
        kiln_bytes_printf(code, " __KILN_INDEX_RANGE(%s)) { __KILN_INDICES_%d(%s)",
                          definition->fields->text ? "," : "", axes, definition->indices);
    else
        kiln_bytes_printf(code, ") {");
    write_statements_or_call(definition, code);
    kiln_bytes_printf(code, " }");
}

/* Large const parameters are captured by reference: the body cannot change them, so an index needs
 * no copy of its own. */
void kiln_macro_write_captures(const kiln_definition_ *definition, kiln_bytes *code) {
    for (const kiln_field_ *field = definition->fields; field->text; field++) {
        kiln_token token = kiln_text_token(field->text), name = kiln_declared_name(field->text);
        while (token.length && !kiln_text_is_any(token, "const")) token = kiln_text_after(token);
        if (token.length && field->size > sizeof(void *))
            kiln_bytes_printf(code, ", &%.*s", (int)name.length, name.start);
    }
}

static void write_fold(const kiln_fold_ *fold, kiln_bytes *code) {
    static const kiln_fold_ selection = {"bool", "false", "false", 1, KILN_SELECTION_};
    if (fold->form == KILN_SELECTION_) fold = &selection;
    kiln_bytes_printf(code,
                      "struct __kiln_fold { typedef %s __type; static __type __identity() { __type "
                      "kiln_a_ = %s; return kiln_a_; } static __type __combine(__type kiln_a_, "
                      "__type kiln_b_) { return %s; } static constexpr int __seeks = %d; }; ",
                      fold->type, fold->identity, fold->combine,
                      !strcmp(fold->identity, "kiln_lowest_") -
                          !strcmp(fold->identity, "kiln_highest_"));
}

/* The body becomes the lambda __kiln_body. */
static void write_body(const kiln_definition_ *definition, kiln_bytes *code) {
    kiln_bytes_printf(code, " auto __kiln_body = [=");
    kiln_macro_write_captures(definition, code);
    kiln_bytes_printf(code, "](__KILN_REDUCE_INDICES_%d(%s)) mutable -> __kiln_fold::__type {",
                      kiln_macro_index_count(definition), definition->indices);
    write_statements_or_call(definition, code);
    kiln_bytes_printf(code, " };");
}

static void write_reduction(const kiln_definition_ *definition, kiln_bytes *code) {
    static const char kernel[] =
        "extern \"C\" __launch_bounds__(__kiln_reducer::__threads) __global__";
    kiln_bytes_printf(code,
                      "typedef __kiln_reduction<__kiln_fold, __KILN_REDUCE_THREADS(%d)> "
                      "__kiln_reducer; %s void " KILN_MACRO_FINISHER
                      "(__kiln_fold::__type *__to, const __kiln_fold::__type *__from, long __count)"
                      " { __kiln_reducer::__finish(__to, __from, __count); } %s",
                      kiln_reduction_gpu_threads(definition->fold.size), kernel, kernel);
    write_parameters(definition, code);
    kiln_bytes_printf(code, ", __KILN_REDUCE_PLAN) {");
    write_body(definition, code);
    kiln_bytes_printf(
        code, " __kiln_reducer::__fold<%d>(kiln_result_, __KILN_REDUCE_RANGE, __kiln_body); }",
        kiln_macro_index_count(definition));
}

/* For a scan or a selection. Each index gets its own copy of the body, with the parameters in it.
 */
static void write_prefix(const kiln_definition_ *definition, kiln_bytes *code) {
    int form = definition->fold.form;
    const char *function = form == KILN_SELECTION_ ? "select" : "scan<__kiln_fold>";
    const char *third = form == KILN_SELECTION_  ? "kiln_from_"
                        : form == KILN_INCLUSIVE ? "true"
                                                 : "false";
    kiln_bytes_printf(code, "__KILN_PREFIX_KERNEL void " KILN_MACRO_FINISHER "(");
    write_parameter_list(definition, code);
    kiln_bytes_printf(code,
                      ", __KILN_PREFIX_PLAN) { __KILN_SECOND_PASS(__kiln_finish_%s("
                      "__KILN_PREFIX_JOB, kiln_to_, %s)); } __KILN_%s_KERNEL",
                      function, third, form == KILN_SELECTION_ ? "SELECT" : "PREFIX");
    write_parameters(definition, code);
    kiln_bytes_printf(code, ", __KILN_PREFIX_PLAN) {");
    write_body(definition, code);
    kiln_bytes_printf(code,
                      " __kiln_%s(__KILN_PREFIX_JOB, kiln_to_, %s, [&](long __i) { auto __own = "
                      "__kiln_body; return __own(__i); }); }",
                      function, third);
}

static bool is_prefix(const kiln_definition_ *definition) {
    return definition->fold.form != KILN_REDUCTION_;
}

/* Appends each name of the list, with the text before it. */
static void write_each(const char *before, const char *names, kiln_bytes *code) {
    for (kiln_token name = kiln_text_token(names); name.length; name = kiln_text_after(name))
        kiln_bytes_printf(code, "%s%.*s", before, (int)name.length, name.start);
}

/* Opens the namespaces of a kernel that stands in a function. */
static surroundings enter_function(const kiln_definition_ *definition, kiln_bytes *code) {
    surroundings around = enter(&definition->setting, true, code);
    kiln_bytes_line_directive(code, definition->line, definition->file);
    kiln_bytes_printf(code, "namespace " KILN_LOCAL_NAMESPACE " { ");
    return around;
}

/* A large parameter goes by reference, which spares a GPU's thread a copy, unless the body could
 * tell. */
static void write_template_body(const kiln_definition_ *definition, kiln_bytes *code) {
    bool asks_for_types =
        strstr(definition->body, "decltype") || strstr(definition->body, "typeof");
    kiln_bytes_printf(code, "static __forceinline__ %s " KILN_TEMPLATE_BODY "(int",
                      definition->fold.type ? "typename __kiln_fold::__type" : "void");
    kiln_token index, indices = kiln_text_token(definition->indices ? definition->indices : "");
    for (indices.length = strlen(indices.start); kiln_text_take_item(&indices, &index);)
        kiln_bytes_printf(code, ", int64_t %.*s", (int)index.length, index.start);
    for (const kiln_field_ *field = definition->fields; field->text; field++) {
        kiln_bytes_printf(code, ", ");
        write_parameter(field->text, field->size > sizeof(void *) && !asks_for_types ? "&" : "",
                        code);
    }
    kiln_bytes_printf(code, ") {");
    write_statements(definition, code);
    kiln_bytes_printf(code, " }");
}

/* The text of a kernel in a template is a template on the device too, and the later fragments come
 * between it and its instance. So each name is looked up when and where the host's compiler did it.
 * An empty section has the worker check the file that may hold specialisations. */
static kiln_status write_template(const kiln_cpp_kernel_ *kernel, const kiln_local_names *names,
                                  kiln_macro_source *out) {
    const kiln_definition_ *definition = &kernel->definition;
    const char *types = kiln_bytes_text(&names->types);
    kiln_bytes *code = &out->code;
    surroundings around = enter_function(definition, code);
    kiln_bytes_printf(code, "%s template <class", kiln_bytes_text(&names->hidden));
    write_each(", class __kiln_given_", types, code);
    write_each(", auto ", kiln_bytes_text(&names->values), code);
    kiln_bytes_printf(code, "> struct " KILN_TEMPLATE_CLASS " {");
    for (kiln_token name = kiln_text_token(types); name.length; name = kiln_text_after(name))
        kiln_bytes_printf(code, " using %.*s = __kiln_given_%.*s;", (int)name.length, name.start,
                          (int)name.length, name.start);
    write_place(definition->file, definition->line, out);
    if (definition->fold.type) write_fold(&definition->fold, code);
    write_template_body(definition, code);
    kiln_bytes_printf(code, " }; }");
    leave(&around, code);
    if (strcmp(kernel->main_file, definition->file) != 0) {
        kiln_bytes_line_directive(code, 1, kernel->main_file);
        kiln_bytes_printf(code, "namespace __kiln_main_file {}");
    }
    return write_users_fragments(definition, true, out);
}

/* Writes all that comes before a local kernel, and leaves its namespaces open. */
static kiln_status write_local_start(const kiln_cpp_kernel_ *kernel, surroundings *around,
                                     kiln_macro_source *out) {
    const kiln_definition_ *definition = &kernel->definition;
    bool is_in_template = kiln_is_in_template(definition);
    kiln_bytes *code = &out->code;
    kiln_local_names names = {0};
    out->host |= kiln_local_names_read(kernel, &names);
    kiln_status status = is_in_template ? write_template(kernel, &names, out) : KILN_OK;
    kiln_bytes_line_directive(code, definition->line, definition->file);
    kiln_bytes_add(code, names.outer.data, names.outer.size);
    *around = enter_function(definition, code);
    kiln_bytes_printf(code, "%s", kiln_bytes_text(&names.inner));
    if (is_in_template) {
        kiln_bytes_printf(code, "using __kiln_instance = " KILN_TEMPLATE_CLASS "<void");
        write_each(", ", kiln_bytes_text(&names.types), code);
        write_each(", ", kiln_bytes_text(&names.values), code);
        kiln_bytes_printf(
            code, ">;%s",
            definition->fold.type ? " using __kiln_fold = __kiln_instance::__kiln_fold;" : "");
    } else {
        kiln_bytes_printf(code, "%s", kiln_bytes_text(&names.hidden));
    }
    code->failed |= names.inner.failed;
    kiln_local_names_free(&names);
    return status;
}

/* Closes a namespace. A GPU's worker names the kernels from outside it. */
static void export_kernels(const kiln_definition_ *definition, const char *space,
                           kiln_bytes *code) {
    kiln_bytes_printf(code, " } using %s::" KILN_MACRO_KERNEL_PREFIX "%s;", space,
                      definition->name);
    if (definition->fold.type)
        kiln_bytes_printf(code, " using %s::" KILN_MACRO_FINISHER ";", space);
}

static kiln_status write_definition(const kiln_definition_ *definition, kiln_macro_source *out) {
    kiln_bytes *code = &out->code;
    const kiln_cpp_kernel_ *local = kiln_local_kernel(definition);
    surroundings around = {0};
    kiln_status status = local ? write_local_start(local, &around, out) : KILN_OK;
    if (!local) around = enter(&definition->setting, true, code);
    write_place(definition->file, definition->line, out);
    if (definition->fold.type && !kiln_is_in_template(definition))
        write_fold(&definition->fold, code);
    (is_prefix(definition)   ? write_prefix
     : definition->fold.type ? write_reduction
                             : write_kernel)(definition, code);
    write_layout_checks(definition, code);
    if (local) export_kernels(definition, KILN_LOCAL_NAMESPACE, code);
    if (around.space.data) export_kernels(definition, around.space.data, code);
    around.space.size = 0;
    leave(&around, code);
    return status;
}

/* The first use of a name that has a meaning only in a block of threads. */
static kiln_token find_block_name(const char *text) {
    for (kiln_token token = kiln_text_token(text); token.length; token = kiln_text_after(token)) {
        if (token.length < strlen("gridDim")) continue;
        if (kiln_text_is_any(token, "threadIdx blockIdx blockDim gridDim __syncthreads"))
            return token;
        if (kiln_text_match(token, SHARED)) return kiln_text_token("__shared__");
    }
    return (kiln_token){0};
}

static kiln_status check(const kiln_definition_ *definition) {
    int index_count = kiln_macro_index_count(definition);
    bool selects = definition->fold.form == KILN_SELECTION_;
    const char *macro = selects                 ? "KILN_SELECT_IF"
                        : is_prefix(definition) ? "KILN_SCAN"
                        : definition->fold.type ? "KILN_REDUCE"
                                                : "KILN_FOR";
    if (is_prefix(definition) && index_count != 1)
        return kiln_fail(KILN_ERROR_COMPILE, "%s:%d: %s takes one index, not %d", definition->file,
                         definition->line, macro, index_count);
    if (definition->indices && (index_count < 1 || index_count > 3))
        return kiln_fail(KILN_ERROR_COMPILE, "%s:%d: %s takes one to three indices, not %d",
                         definition->file, definition->line, macro, index_count);
    if (!selects && definition->fold.size > KILN_MAX_REDUCED_BYTES)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s:%d: kernel \"%s\" folds values of %zu bytes; the limit is %d",
                         definition->file, definition->line, definition->name,
                         definition->fold.size, KILN_MAX_REDUCED_BYTES);
    kiln_token name = index_count ? find_block_name(definition->body) : (kiln_token){0};
    if (name.length)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s:%d: kernel \"%s\" uses %.*s, but %s has no blocks; use KILN_KERNEL",
                         definition->file, definition->line, definition->name, (int)name.length,
                         name.start, macro);
    if (definition->setting.traits & KILN_HAS_FLOAT_CONSTANTS_)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: a device's constants are doubles; compile without "
                         "-fsingle-precision-constant, and write 1.0f",
                         definition->file);
    if (definition->setting.traits & KILN_HAS_ODD_BIT_FIELDS_)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s: a device has the platform's usual bit-fields; compile without "
                         "-funsigned-bitfields and -mms-bitfields",
                         definition->file);
    return definition->has_lost_shared ? refuse_lost_shared(definition->file, definition->line)
                                       : KILN_OK;
}

kiln_status kiln_macro_source_write(const kiln_definition_ *definition, kiln_macro_source *out) {
    kiln_status status = check(definition);
    if (status) return status;
    out->host = KILN_HOST_TEXT | definition->setting.traits |
                (out->is_for_debugger ? KILN_HOST_WANTS_LINES : 0);
    kiln_bytes_printf(&out->name, "kernel %s", definition->name);
    kiln_bytes_printf(&out->code,
                      "#include \"kiln_host_macros.h\"\n#ifndef " KILN_MACRO_CONSTANTS
                      "\n#define " KILN_MACRO_CONSTANTS "\n#endif%s%s",
                      definition->fold.type ? "\n#include \"kiln_reduce.h\"" : "",
                      is_prefix(definition) ? "\n#include \"kiln_scan.h\"" : "");
    status = write_fragments(definition, out);
    if (!status) status = write_definition(definition, out);
    if (status) return status;
    kiln_bytes_add(&out->headers, &(kiln_header){0}, sizeof(kiln_header));
    bool failed = out->code.failed || out->name.failed || out->folder.failed || out->headers.failed;
    return failed ? kiln_out_of_memory() : KILN_OK;
}

void kiln_macro_source_free(kiln_macro_source *source) {
    kiln_bytes_free(&source->code);
    kiln_bytes_free(&source->name);
    kiln_bytes_free(&source->folder);
    kiln_bytes_free(&source->headers);
}
