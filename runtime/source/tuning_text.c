#include "runtime/source/source.h"

#include "base/hash.h"
#include "jit/text/places.h"
#include "jit/text/respell.h"
#include "runtime/source/cpp_kernel.h"
#include "runtime/source/embedded.h"
#include "runtime/source/macro_fragments.h"
#include "runtime/source/macro_headers.h"

#include <string.h>

static void write_text(const char *text, int line, kiln_bytes *out) {
    char ending[32];
    size_t ending_size = (size_t)snprintf(ending, sizeof ending, "\n#line %d\n", line);
    int parentheses = 0;
    const char *copied = text, *end = text, *respelt = text;
    kiln_bytes spelling = {0};
    for (kiln_token token; (token = kiln_text_token(end)).length;) {
        end = token.start + token.length;
        const char *replaced = token.start < respelt ? NULL : kiln_respell(token, &spelling);
        if (replaced) {
            kiln_bytes_add(out, copied, (size_t)(token.start - copied));
            kiln_bytes_add(out, spelling.data, spelling.size);
            spelling.size = 0;
            copied = respelt = replaced;
        }
        parentheses += (*token.start == '(') - (*token.start == ')');
        bool ends_statement = *token.start == ';' || *token.start == '{' || *token.start == '}';
        if (!ends_statement || parentheses || token.start < respelt) continue;
        kiln_bytes_add(out, copied, (size_t)(end - copied));
        kiln_bytes_add(out, ending, ending_size);
        copied = end;
    }
    if (end > copied) kiln_bytes_add(out, copied, (size_t)(end - copied));
    out->failed |= spelling.failed;
    kiln_bytes_free(&spelling);
}

static void add_hashes(const kiln_embedded_file_ *file, kiln_bytes *hashes) {
    for (const kiln_header *header = file->headers; header->name; header++) {
        const char *contents = strchrnul(header->text, '\n'); /* past CMake's #line */
        contents += *contents != '\0';
        kiln_hash hash = kiln_hash_bytes(contents, strlen(contents));
        if (!memmem(kiln_bytes_text(hashes), hashes->size, &hash, sizeof hash))
            kiln_bytes_add(hashes, &hash, sizeof hash);
    }
}

static void write_include(const kiln_fragment_ *include, kiln_bytes *folder,
                          kiln_tuning_text *out) {
    const kiln_embedded_file_ *file = NULL;
    kiln_macro_embedded_file(include, &file);
    if (file && !kiln_embedded_is_automatic(include->embedded)) {
        kiln_bytes_printf(&out->source, "#include \"%s\"",
                          *file->name ? file->headers->name : include->text);
        return;
    }
    if (file) add_hashes(file, &out->header_hashes);
    char beside[PATH_MAX];
    kiln_place_by_executable("/proc/self", include->file, beside);
    kiln_macro_write_disk_include(include, beside, folder, &out->source);
}

static void write_parameters(const kiln_definition_ *definition, kiln_bytes *code) {
    kiln_bytes_printf(code, " void kiln_kernel_%s(", definition->name);
    for (size_t i = 0; definition->fields[i].text; i++)
        kiln_bytes_printf(code, "%s%s", i ? ", " : "", definition->fields[i].text);
}

static void write_kernel_head(const kiln_definition_ *definition, int axes, kiln_bytes *code) {
    kiln_bytes_printf(code, axes ? "__KILN_INDEX_KERNEL" : "extern \"C\" __global__");
    write_parameters(definition, code);
    if (axes)
        kiln_bytes_printf(code, " __KILN_INDEX_RANGE(%s)) { __KILN_INDICES_%d(%s)",
                          definition->fields->text ? "," : "", axes, definition->indices);
    else
        kiln_bytes_printf(code, ") {");
}

static void write_reduction_head(const kiln_definition_ *definition, int axes, kiln_bytes *code) {
    static const char kernel[] =
        "extern \"C\" __launch_bounds__(__kiln_reducer::__threads) __global__";
    const kiln_fold_ *fold = &definition->fold;
    kiln_bytes_printf(code,
                      "struct __kiln_fold { typedef %s __type; static __device__ __type "
                      "__identity() { __type kiln_a_ = ",
                      fold->type);
    write_text(fold->identity, definition->line, code);
    kiln_bytes_printf(code, "; return kiln_a_; } static __device__ __type "
                            "__combine(__type kiln_a_, __type kiln_b_) { return ");
    write_text(fold->combine, definition->line, code);
    kiln_bytes_printf(code,
                      "; } }; typedef __kiln_reduction<__kiln_fold, __KILN_REDUCE_THREADS(%d)> "
                      "__kiln_reducer;\n#line %d\n%s void kiln_finish(__kiln_fold::__type *__to, "
                      "const __kiln_fold::__type *__from, long __count) { "
                      "__kiln_reducer::__finish(__to, __from, __count); }\n#line %d\n%s",
                      kiln_reduction_gpu_threads(fold->size), definition->line, kernel,
                      definition->line, kernel);
    write_parameters(definition, code);
    kiln_bytes_printf(code,
                      ", __KILN_REDUCE_PLAN) { __kiln_reducer::__fold<%d>(kiln_result_, "
                      "__KILN_REDUCE_RANGE, [=",
                      axes);
    kiln_macro_write_captures(definition, code);
    kiln_bytes_printf(code, "](__KILN_REDUCE_INDICES_%d(%s)) mutable -> __kiln_fold::__type {",
                      axes, definition->indices);
}

/* Each instance of a template has tunings of its own. */
static void write_local_names(const kiln_cpp_kernel_ *kernel, kiln_bytes *code) {
    kiln_local_names names = {0};
    kiln_token arguments = kiln_spelling_arguments(kernel->function);
    kiln_local_names_find(kernel, NULL, &names);
    kiln_bytes_printf(code, "%.*s %s", (int)arguments.length, arguments.start,
                      kiln_bytes_text(&names.outer));
    code->failed |= names.inner.failed;
    kiln_local_names_free(&names);
}

void kiln_tuning_text_write(const kiln_definition_ *definition, kiln_tuning_text *out) {
    kiln_bytes *code = &out->source, folder = {0};
    bool is_reduction = definition->fold.type;
    kiln_bytes_printf(code,
                      "#include \"kiln_host_macros.h\"\n#ifndef __KILN_CONSTANTS\n"
                      "#define __KILN_CONSTANTS\n#endif%s",
                      is_reduction ? "\n#include \"kiln_reduce.h\"" : "");
    KILN_EACH_FRAGMENT (each, definition) {
        if (kiln_fragment_is_for_headers(each)) continue;
        kiln_bytes_line_directive(code, each->line, each->file);
        if (each->is_include)
            write_include(each, &folder, out);
        else
            write_text(each->text, each->line, code);
    }
    code->failed |= folder.failed || out->header_hashes.failed;
    kiln_bytes_free(&folder);
    kiln_bytes_line_directive(code, definition->line, definition->file);
    if (kiln_local_kernel(definition)) write_local_names(kiln_local_kernel(definition), code);
    (is_reduction ? write_reduction_head
                  : write_kernel_head)(definition, kiln_macro_index_count(definition), code);
    kiln_bytes_printf(code, " __KILN_CONSTANTS ");
    write_text(definition->body, definition->line, code);
    kiln_bytes_printf(code, is_reduction ? " __KILN_REDUCE_END }); }" : " }");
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

static bool has_namespace(const kiln_setting_ *setting, kiln_token name) {
    for (kiln_token word = kiln_text_token(setting->function ? setting->function : ""); word.length;
         word = kiln_text_after(word))
        if (word.length == name.length && !memcmp(word.start, name.start, name.length)) return true;
    return false;
}

void kiln_tuning_text_name(const kiln_definition_ *definition, const char *name, kiln_bytes *out) {
    for (kiln_token word = kiln_text_token(name); word.length; word = kiln_text_after(word)) {
        if (strncmp(word.start + word.length, "::", 2) != 0) continue;
        bool is_namespace = has_namespace(&definition->setting, word);
        KILN_EACH_FRAGMENT (each, definition) is_namespace |= has_namespace(&each->setting, word);
        if (!is_namespace) continue;
        kiln_bytes_add(out, name, (size_t)(word.start - name));
        name = word.start + word.length + 2;
    }
    kiln_bytes_add(out, name, strlen(name));
}

/* Returns the name that a compiler gives to the type `alias`. For `typedef enum tag {...} alias;`
 * that is the tag. For a typedef of anything else it is empty, and otherwise it is the alias
 * itself. */
static kiln_token enumeration_behind(const char *source, kiln_token alias) {
    kiln_token kind = {"", 0}, previous = kind;
    for (kiln_token token = kiln_text_token(source); token.length; token = kiln_text_after(token)) {
        if (kiln_text_is_any(token, "typedef")) kind = kiln_text_after(token);
        if (*token.start == ';' && kind.length && previous.length == alias.length &&
            !memcmp(previous.start, alias.start, alias.length)) {
            kiln_token tag = kiln_text_after(kind);
            if (!kiln_text_is_any(kind, "enum")) return (kiln_token){"", 0};
            return kiln_text_is_word(tag) ? tag : alias;
        }
        if (*token.start == ';') kind.length = 0;
        previous = token;
    }
    return alias;
}

static kiln_token enumeration_of(const kiln_tuning_text *text, const char *declaration) {
    kiln_token word = kiln_text_token(declaration);
    while (kiln_text_is_any(word, "const volatile")) word = kiln_text_after(word);
    if (kiln_text_is_any(word, "enum")) return kiln_text_after(word);
    if (kiln_text_is_any(word,
                         "int unsigned signed long short char size_t ptrdiff_t int8_t int16_t "
                         "int32_t int64_t uint8_t uint16_t uint32_t uint64_t"))
        return (kiln_token){"", 0};
    return enumeration_behind(kiln_bytes_text(&text->source), word);
}

void kiln_tuning_text_type(const kiln_definition_ *definition, const kiln_tuning_text *text,
                           const kiln_param *param, const char *declaration, bool names_enumeration,
                           kiln_bytes *out) {
    kiln_kind kind = param->kind == KILN_KIND_POINTER ? param->pointee_kind : param->kind;
    kiln_token name = {"", 0};
    if (names_enumeration && (kind == KILN_KIND_SIGNED || kind == KILN_KIND_UNSIGNED))
        name = enumeration_of(text, declaration);
    if (!name.length) {
        kiln_tuning_text_name(definition, param->type, out);
        return;
    }
    const char *stars = strstr(param->type, " *");
    kiln_bytes_printf(out, "%s%.*s%s", param->pointee_const ? "const " : "", (int)name.length,
                      name.start, stars ? stars : "");
}

static bool has_word(const char *text, const char *words) {
    for (kiln_token word = kiln_text_token(text); word.length; word = kiln_text_after(word))
        if (kiln_text_is_any(word, words)) return true;
    return false;
}

static bool is_fixed_width(const char *declaration, kiln_alias_guess *guess) {
    if (strstr(declaration, "64_t") || strstr(declaration, "_fast") ||
        has_word(declaration, "intptr_t uintptr_t intmax_t uintmax_t"))
        return true;
    if (has_word(declaration, "long size_t ptrdiff_t")) return false;
    kiln_token alias = kiln_text_token(declaration);
    while (kiln_text_is_any(alias, "const volatile") ||
           !strncmp(alias.start + alias.length, "::", 2) || *alias.start == ':')
        alias = kiln_text_after(alias);
    uint64_t hash = kiln_hash_bytes(alias.start, alias.length).low64;
    int number = 0;
    while (number < guess->count && guess->aliases[number] != hash) number++;
    if (number == KILN_MOST_ALIASES) return guess->fixed_width >> (number - 1) & 1;
    if (number == guess->count) guess->aliases[guess->count++] = hash;
    return guess->fixed_width >> number & 1;
}

void kiln_tuning_text_widen(const char *declaration, kiln_alias_guess *guess, kiln_bytes *type) {
    const char *text = kiln_bytes_text(type);
    if (!has_word(text, "long") || strstr(text, "long long") || !is_fixed_width(declaration, guess))
        return;
    kiln_bytes wide = {.failed = type->failed};
    for (kiln_token word = kiln_text_token(text); word.length; word = kiln_text_after(word)) {
        if (!kiln_text_is_any(word, "long")) continue;
        kiln_bytes_printf(&wide, "%.*slong ", (int)(word.start - text), text);
        text = word.start;
    }
    kiln_bytes_printf(&wide, "%s", text);
    kiln_bytes_free(type);
    *type = wide;
}
