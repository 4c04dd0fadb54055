/* The names of a kernel's parameters. */
#include "base/file.h"
#include "runtime/source/source.h"

#include <string.h>

static kiln_token token_at(const char *text) { return kiln_text_token(kiln_text_skip_blank(text)); }
static kiln_token after(kiln_token token) { return token_at(token.start + token.length); }
static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }

/* Leaves `*token` at the `,` or `)` that ends the declaration. */
static kiln_token read_declaration(kiln_token *token) {
    kiln_token name = {token->start, 0};
    bool has_default = false;
    for (int depth = 0; token->length && (depth || !is(*token, ", )")); *token = after(*token)) {
        has_default |= is(*token, "=");
        /* In `float (*rows)[4]` the name is inside the first parentheses. */
        if (!depth && !has_default && is(*token, "(") && is(after(*token), "* &")) {
            kiln_token inner = after(*token);
            name = read_declaration(&inner);
        }
        if (!has_default && is(*token, "<")) *token = kiln_text_closing(*token);
        depth += is(*token, "( [ {") - is(*token, ") ] }");
        if (!depth && !has_default && kiln_text_is_word(*token) &&
            !is(*token, "__attribute__ __attribute"))
            name = *token;
    }
    return name;
}

kiln_token kiln_declared_name(const char *declaration) {
    return read_declaration(&(kiln_token[]){token_at(declaration)}[0]);
}

static void add_line(kiln_token name, kiln_bytes *out) {
    kiln_bytes_printf(out, "%.*s\n", (int)name.length, name.start);
}

/* Reads a parameter list, from its `(`. Returns true if it belongs to a definition and has `count`
 * parameters. */
static bool read_list(kiln_token token, size_t count, kiln_bytes *out) {
    size_t start = out->size, found = 0;
    do {
        token = after(token);
        add_line(read_declaration(&token), out);
        found++;
    } while (is(token, ","));
    if (found == count && is(after(token), "{")) return true;
    out->size = start;
    kiln_bytes_add(out, "", 0);
    return false;
}

static bool search_text(const char *text, kiln_token name, size_t count, kiln_bytes *out) {
    bool is_kernel = false;
    for (kiln_token token = token_at(text); token.length; token = after(token)) {
        is_kernel = is(token, "__global__") || (is_kernel && !is(token, "; {"));
        if (is_kernel && token.length == name.length &&
            !memcmp(token.start, name.start, name.length) && is(after(token), "(") &&
            read_list(after(token), count, out))
            return true;
    }
    return false;
}

/* A wrong guess costs only speed. The wrong parameter would become the constant, but its variant
 * would still be chosen and built by that same parameter's value. */
static bool search_program(const kiln_jit_request *request, const kiln_jit_result *built,
                           const kiln_jit_kernel *signature, kiln_bytes *out) {
    size_t count = signature->param_count;
    kiln_token name = token_at(signature->name);
    while (is(after(name), ":")) name = after(after(after(name)));

    bool found = search_text(request->source, name, count, out);
    for (const kiln_header *header = request->headers; !found && header->name; header++)
        found = search_text(header->text, name, count, out);
    for (size_t i = 0; !found && i < built->file_count; i++) {
        kiln_bytes text = {0};
        found = built->files[i].state == KILN_FILE_READ &&
                !kiln_file_read(built->files[i].path, KILN_MAX_SOURCE_BYTES, &text) &&
                search_text(kiln_bytes_text(&text), name, count, out);
        kiln_bytes_free(&text);
    }
    return found;
}

bool kiln_parameter_names(const kiln_definition_ *definition, const kiln_jit_request *request,
                          const kiln_jit_result *built, const kiln_jit_kernel *signature,
                          kiln_bytes *out) {
    if (definition) {
        for (const kiln_field_ *field = definition->fields; field->text; field++)
            add_line(kiln_declared_name(field->text), out);
        return true;
    }
    bool are_given = signature->param_count == 0;
    for (size_t i = 0; i < signature->param_count; i++)
        are_given |= *signature->params[i].name != 0;
    if (!are_given) return search_program(request, built, signature, out);
    for (size_t i = 0; i < signature->param_count; i++)
        kiln_bytes_printf(out, "%s\n", signature->params[i].name);
    return true;
}
