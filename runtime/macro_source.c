#include "runtime/macro_source.h"

#include "base/error.h"
#include "runtime/macro_text.h"

#include <limits.h>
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

static kiln_status write_include(const kiln_fragment_ *fragment, kiln_macro_source *out) {
    static const char unspellable[] = "\"\r\n";
    if (strpbrk(fragment->text, unspellable))
        return kiln_fail(KILN_ERROR_COMPILE, "%s:%d: KILN_INCLUDE needs a plain file name",
                         fragment->file, fragment->line);
    /* Fragments may come from several folders, so each names its own neighbour in full. */
    find_folder(fragment->file, &out->folder);
    kiln_bytes beside = {0};
    kiln_bytes_printf(&beside, "%s%s", kiln_bytes_text(&out->folder), fragment->text);
    const char *path = kiln_bytes_text(&beside);
    bool is_beside = *path == '/' && !strpbrk(path, unspellable) && !access(path, F_OK);
    kiln_bytes_printf(&out->code, "#include \"%s\"", is_beside ? path : fragment->text);
    kiln_bytes_free(&beside);
    return KILN_OK;
}

static kiln_status refuse_lost_shared(const char *file, int line) {
    return kiln_fail(KILN_ERROR_COMPILE,
                     "%s:%d: a header has defined __shared__ as nothing; include <kiln/dialect.h> "
                     "after it",
                     file, line);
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
    kiln_text_translate(fragment->text, fragment->line, &out->code);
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

static void write_kernel(const kiln_definition_ *definition, kiln_bytes *code) {
    int index_count = kiln_macro_index_count(definition);
    kiln_bytes_printf(code, "%s void " KILN_MACRO_KERNEL_PREFIX "%s(",
                      index_count ? "__KILN_INDEX_KERNEL" : "extern \"C\" __global__",
                      definition->name);
    for (size_t i = 0; definition->fields[i].text; i++)
        kiln_bytes_printf(code, "%s%s", i ? ", " : "", definition->fields[i].text);
    if (index_count) {
        kiln_bytes_printf(code, " __KILN_INDEX_RANGE(%s)) { __KILN_INDICES_%d(%s) ",
                          definition->fields->text ? "," : "", index_count, definition->indices);
    } else {
        kiln_bytes_printf(code, ") { ");
    }
    kiln_text_translate(definition->body, definition->line, code);
    kiln_bytes_printf(code, " }\n");
}

kiln_status kiln_macro_source_write(const kiln_definition_ *definition, kiln_macro_source *out) {
    int index_count = kiln_macro_index_count(definition);
    if (definition->indices && (index_count < 1 || index_count > 3))
        return kiln_fail(KILN_ERROR_COMPILE, "%s:%d: KILN_FOR takes one to three indices, not %d",
                         definition->file, definition->line, index_count);
    kiln_token name = index_count ? kiln_text_find_block_name(definition->body) : (kiln_token){0};
    if (name.length)
        return kiln_fail(
            KILN_ERROR_COMPILE,
            "%s:%d: kernel \"%s\" uses %.*s, but KILN_FOR has no blocks; use KILN_KERNEL",
            definition->file, definition->line, definition->name, (int)name.length, name.start);
    if (definition->has_lost_shared) return refuse_lost_shared(definition->file, definition->line);
    kiln_bytes_printf(&out->name, "kernel %s", definition->name);
    kiln_bytes_printf(&out->code, "#include \"kiln_host_macros.h\"");
    kiln_status status = write_fragments(definition, out);
    if (status) return status;
    kiln_bytes_line_directive(&out->code, definition->line, definition->file);
    write_layout_checks(definition, &out->code);
    kiln_bytes_line_directive(&out->code, definition->line, definition->file);
    write_kernel(definition, &out->code);
    bool failed = out->code.failed || out->name.failed || out->folder.failed;
    return failed ? kiln_out_of_memory() : KILN_OK;
}

void kiln_macro_source_free(kiln_macro_source *source) {
    kiln_bytes_free(&source->code);
    kiln_bytes_free(&source->name);
    kiln_bytes_free(&source->folder);
}
