#include "runtime/macro_source.h"

#include "base/error.h"
#include "base/file.h"
#include "base/statement.h"
#include "jit/request.h"
#include "runtime/embedded.h"
#include "runtime/macro_text.h"
#include "runtime/parameter_names.h"
#include "runtime/reduction.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int kiln_macro_index_count(const kiln_definition_ *definition) {
    if (!definition->indices || !*definition->indices) return 0;
    int count = 1;
    for (const char *c = definition->indices; *c; c++) count += *c == ',';
    return count;
}

/* The folder of a __FILE__. A relative one is taken from the executable's folder, which unlike the
 * working directory is the same at every run. */
static void find_folder(const char *file, kiln_bytes *folder) {
    char executable[PATH_MAX] = "";
    kiln_bytes_free(folder);
    if (*file != '/' && readlink("/proc/self/exe", executable, sizeof executable - 1) <= 0) return;
    const char *slash = strrchr(executable, '/');
    if (slash) kiln_bytes_add(folder, executable, (size_t)(slash - executable) + 1);
    slash = strrchr(file, '/');
    if (slash) kiln_bytes_add(folder, file, (size_t)(slash - file) + 1);
}

static kiln_status write_embedded_include(const kiln_fragment_ *fragment, kiln_macro_source *out) {
    const kiln_embedded_file_ *file;
    kiln_status status =
        kiln_embedded_find_include(fragment->embedded, fragment->text, fragment->file, &file);
    if (status) return status;
    for (const kiln_header *header = file->headers; header->name; header++)
        kiln_bytes_add(&out->headers, header, sizeof *header);
    out->include_dirs = fragment->embedded->include_dirs_;
    if (!out->folder.size) kiln_bytes_printf(&out->folder, "%s", fragment->embedded->all_.folder);
    kiln_bytes_printf(&out->code, "#include \"%s\"",
                      *file->name ? file->headers->name : fragment->text);
    return KILN_OK;
}

static kiln_status write_include(const kiln_fragment_ *fragment, kiln_macro_source *out) {
    static const char unspellable[] = "\"\r\n";
    if (strpbrk(fragment->text, unspellable))
        return kiln_fail(KILN_ERROR_COMPILE, "%s:%d: KILN_INCLUDE needs a plain file name",
                         fragment->file, fragment->line);
    if (fragment->embedded) return write_embedded_include(fragment, out);
    /* The source stands in the first include's folder. One from elsewhere is named in full. */
    kiln_bytes beside = {0};
    if (!out->folder.size) find_folder(fragment->file, &out->folder);
    find_folder(fragment->file, &beside);
    bool is_elsewhere = strcmp(kiln_bytes_text(&beside), kiln_bytes_text(&out->folder)) != 0;
    kiln_bytes_printf(&beside, "%s", fragment->text);
    const char *path = kiln_bytes_text(&beside);
    bool needs_path =
        is_elsewhere && *path == '/' && !strpbrk(path, unspellable) && !access(path, F_OK);
    kiln_bytes_printf(&out->code, "#include \"%s\"", needs_path ? path : fragment->text);
    kiln_bytes_free(&beside);
    return KILN_OK;
}

static kiln_status refuse_lost_shared(const char *file, int line) {
    return kiln_fail(KILN_ERROR_COMPILE,
                     "%s:%d: a header has defined __shared__ as nothing; include <kiln/dialect.h> "
                     "after it",
                     file, line);
}

/* Only a debugger needs true lines. Any other build must not depend on the file being there. */
static void write_text(const char *text, const char *path, int line, const char *opening,
                       kiln_macro_source *out) {
    kiln_bytes file = {0};
    if (out->is_for_debugger) kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &file);
    /* Clang gives a macro its last line, which may be nearer to the next kernel's statements. */
    line =
        (int)kiln_statement_line(kiln_bytes_text(&file), opening, strlen(opening), (uint64_t)line);
    kiln_text_translate(text, line, kiln_bytes_text(&file), &out->code);
    kiln_bytes_free(&file);
}

static kiln_status write_fragment(const kiln_fragment_ *fragment, kiln_macro_source *out) {
    kiln_bytes_line_directive(&out->code, fragment->line, fragment->file);
    if (fragment->is_include) return write_include(fragment, out);
    if (fragment->has_lost_shared) return refuse_lost_shared(fragment->file, fragment->line);
    kiln_token variable = kiln_text_find_mutable(fragment->text);
    if (variable.length)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s:%d: KILN_COMMON has the mutable variable \"%.*s\", of which the host "
                         "and the device would each have a copy; make it const, or pass it as a "
                         "parameter",
                         fragment->file, fragment->line, (int)variable.length, variable.start);
    write_text(fragment->text, fragment->file, fragment->line, "", out);
    return KILN_OK;
}

/* The list is in the order that constructors ran, which nothing fixes. */
static kiln_status write_fragments(const kiln_definition_ *definition, kiln_macro_source *out) {
    for (int written = -1;;) {
        const kiln_fragment_ *next = NULL;
        for (const kiln_fragment_ *each = *definition->fragments; each; each = each->next)
            if (each->order > written && each->order < (next ? next->order : definition->order))
                next = each;
        if (!next) return KILN_OK;
        kiln_status status = write_fragment(next, out);
        if (status) return status;
        written = next->order;
    }
}

static void write_layout_checks(const kiln_definition_ *definition, kiln_bytes *code) {
    for (size_t i = 0; definition->fields[i].text; i++) {
        const kiln_field_ *field = &definition->fields[i];
        kiln_bytes_printf(code,
                          "\n#line %d\nstruct __kiln_base%zu { %s, *__kiln_base; }; "
                          "static_assert(__kiln_base_size((decltype(__kiln_base%zu::__kiln_base))0)"
                          " == %zu, \"the type of parameter %zu has %zu bytes on the host, but "
                          "another layout on the device; is #pragma pack in force?\"); ",
                          definition->line, i, field->text, i, field->base_size, i + 1,
                          field->base_size);
    }
}

static void write_parameters(const kiln_definition_ *definition, kiln_bytes *code) {
    kiln_bytes_printf(code, " void " KILN_MACRO_KERNEL_PREFIX "%s(", definition->name);
    for (size_t i = 0; definition->fields[i].text; i++)
        kiln_bytes_printf(code, "%s%s", i ? ", " : "", definition->fields[i].text);
}

static void write_body(const kiln_definition_ *definition, kiln_macro_source *out) {
    kiln_bytes_printf(&out->code, " " KILN_MACRO_CONSTANTS " ");
    char opening[64];
    snprintf(opening, sizeof opening, "(%s,", definition->name);
    write_text(definition->body, definition->file, definition->line, opening, out);
}

static void write_kernel(const kiln_definition_ *definition, kiln_macro_source *out) {
    kiln_bytes *code = &out->code;
    int index_count = kiln_macro_index_count(definition);
    kiln_bytes_printf(code, index_count ? "__KILN_INDEX_KERNEL" : "extern \"C\" __global__");
    write_parameters(definition, code);
    if (index_count) {
        kiln_bytes_printf(code, " __KILN_INDEX_RANGE(%s)) { __KILN_INDICES_%d(%s)",
                          definition->fields->text ? "," : "", index_count, definition->indices);
    } else {
        kiln_bytes_printf(code, ") {");
    }
    write_body(definition, out);
    kiln_bytes_printf(code, " }");
}

static void write_fold(const kiln_definition_ *definition, kiln_bytes *code) {
    const kiln_fold_ *fold = &definition->fold;
    kiln_bytes_printf(code,
                      "struct __kiln_fold { typedef %s __type; static __device__ __type "
                      "__identity() { __type kiln_a_ = ",
                      fold->type);
    kiln_text_translate(fold->identity, definition->line, "", code);
    kiln_bytes_printf(code, "; return kiln_a_; } static __device__ __type "
                            "__combine(__type kiln_a_, __type kiln_b_) { return ");
    kiln_text_translate(fold->combine, definition->line, "", code);
    kiln_bytes_printf(code,
                      "; } }; typedef __kiln_reduction<__kiln_fold, __KILN_REDUCE_THREADS(%d)> "
                      "__kiln_reducer;\n#line %d\n",
                      kiln_reduction_gpu_threads(fold->size), definition->line);
}

/* No index can change such a parameter, so none needs a copy of its own. */
static bool is_constant_struct(const kiln_field_ *field) {
    kiln_token token = kiln_text_token(field->text);
    while (token.length && !kiln_text_is_any(token, "const"))
        token = kiln_text_token(token.start + token.length);
    return token.length && field->size > sizeof(void *);
}

static void write_reduction(const kiln_definition_ *definition, kiln_macro_source *out) {
    kiln_bytes *code = &out->code;
    static const char kernel[] =
        "extern \"C\" __launch_bounds__(__kiln_reducer::__threads) __global__";
    write_fold(definition, code);
    kiln_bytes_printf(code,
                      "%s void kiln_finish(__kiln_fold::__type *__to, const __kiln_fold::__type "
                      "*__from, long __count) { __kiln_reducer::__finish(__to, __from, __count); }"
                      "\n#line %d\n%s",
                      kernel, definition->line, kernel);
    write_parameters(definition, code);
    int axes = kiln_macro_index_count(definition);
    kiln_bytes_printf(code,
                      ", __KILN_REDUCE_PLAN) { __kiln_reducer::__fold<%d>(kiln_result_, "
                      "__KILN_REDUCE_RANGE, [=",
                      axes);
    for (const kiln_field_ *field = definition->fields; field->text; field++) {
        kiln_token name = kiln_declared_name(field->text);
        if (is_constant_struct(field))
            kiln_bytes_printf(code, ", &%.*s", (int)name.length, name.start);
    }
    kiln_bytes_printf(code, "](__KILN_REDUCE_INDICES_%d(%s)) mutable -> __kiln_fold::__type {",
                      axes, definition->indices);
    write_body(definition, out);
    kiln_bytes_printf(code, " __KILN_REDUCE_END }); }");
}

kiln_status kiln_macro_source_write(const kiln_definition_ *definition, kiln_macro_source *out) {
    int index_count = kiln_macro_index_count(definition);
    const char *macro = definition->fold.type ? "KILN_REDUCE" : "KILN_FOR";
    if (definition->indices && (index_count < 1 || index_count > 3))
        return kiln_fail(KILN_ERROR_COMPILE, "%s:%d: %s takes one to three indices, not %d",
                         definition->file, definition->line, macro, index_count);
    if (definition->fold.size > KILN_MAX_REDUCED_BYTES)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s:%d: kernel \"%s\" folds values of %zu bytes; the limit is %d",
                         definition->file, definition->line, definition->name,
                         definition->fold.size, KILN_MAX_REDUCED_BYTES);
    kiln_token name = index_count ? kiln_text_find_block_name(definition->body) : (kiln_token){0};
    if (name.length)
        return kiln_fail(KILN_ERROR_COMPILE,
                         "%s:%d: kernel \"%s\" uses %.*s, but %s has no blocks; use KILN_KERNEL",
                         definition->file, definition->line, definition->name, (int)name.length,
                         name.start, macro);
    if (definition->has_lost_shared) return refuse_lost_shared(definition->file, definition->line);
    kiln_bytes_printf(&out->name, "kernel %s", definition->name);
    kiln_bytes_printf(&out->code, "#include \"kiln_host_macros.h\"\n"
                                  "#ifndef " KILN_MACRO_CONSTANTS "\n"
                                  "#define " KILN_MACRO_CONSTANTS "\n#endif");
    if (definition->fold.type) kiln_bytes_printf(&out->code, "\n#include \"kiln_reduce.h\"");
    kiln_status status = write_fragments(definition, out);
    if (status) return status;
    kiln_bytes_line_directive(&out->code, definition->line, definition->file);
    (definition->fold.type ? write_reduction : write_kernel)(definition, out);
    write_layout_checks(definition, &out->code);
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
