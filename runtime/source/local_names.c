/* Gives a local kernel the names that it takes from its function, where the host compiler has said
 * what they mean. A name that cannot be spelt for a device is left undeclared. */
#include "runtime/source/cpp_kernel.h"
#include "runtime/source/macro_fragments.h"

#include <stdlib.h>
#include <string.h>

#define SPELL(token) (int)(token).length, (token).start

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }

void kiln_local_want(const char *text, const char *own, kiln_bytes *wanted) {
    kiln_token before = {"", 0};
    for (kiln_token token = kiln_text_token(text); token.length;
         before = token, token = kiln_text_after(token)) {
        const char *mark = before.start;
        bool is_second = before.length && mark > text;
        bool is_member =
            is(before, ".") || (is_second && !strncmp(mark - 1, "::", 2)) ||
            (is_second && !strncmp(mark - 1, "->", 2) && (mark - 1 == text || mark[-2] != '-'));
        if (kiln_text_is_word(token) && !is_member && !is(token, own) &&
            !is(token, kiln_bytes_text(wanted)) && !kiln_scope_binds(text, token))
            kiln_bytes_printf(wanted, "%.*s ", SPELL(token));
    }
}

static void find_wanted(const kiln_definition_ *definition, kiln_bytes *wanted) {
    kiln_bytes own = {0};
    kiln_local_want(definition->indices ? definition->indices : "", "", &own);
    if (definition->fold.type) {
        kiln_local_want(definition->fold.type, "", wanted);
        kiln_local_want(definition->fold.combine, "", wanted);
        kiln_local_want(definition->fold.identity, "", wanted);
    }
    for (const kiln_field_ *field = definition->fields; field->text; field++) {
        kiln_bytes_printf(&own, "%.*s ", SPELL(kiln_declared_name(field->text)));
        kiln_local_want(field->text, kiln_bytes_text(&own), wanted);
    }
    kiln_local_want(definition->body, kiln_bytes_text(&own), wanted);
    wanted->failed |= own.failed;
    kiln_bytes_free(&own);
}

static void stop_wanting(kiln_token name, kiln_bytes *wanted) {
    for (kiln_token each = kiln_text_token(kiln_bytes_text(wanted)); each.length;
         each = kiln_text_after(each))
        if (kiln_text_same(each, name))
            memset(wanted->data + (each.start - wanted->data), ' ', each.length);
}

/* The compiler's names start at the global namespace, so they are looked up there. */
void kiln_local_declare_type(kiln_token name, const char *prefix, kiln_token type,
                             kiln_local_names *out) {
    kiln_bytes_printf(&out->outer, "using __kiln_given_%.*s = %.*s; ", SPELL(name), SPELL(type));
    kiln_bytes_printf(&out->inner, "using %.*s = %s__kiln_given_%.*s; ", SPELL(name), prefix,
                      SPELL(name));
    kiln_bytes_printf(&out->types, "%.*s ", SPELL(name));
}

/* gcc writes a negative char as an int's octal digits. No literal has the type of the most negative
 * number, so a negative one with no other type is cast to the type that its suffix stands for. */
static void write_value(kiln_token value, bool has_type, kiln_bytes *out) {
    kiln_token digits = kiln_text_token(value.start + 1);
    if (!strncmp(value.start, "'\\3", 3) && value.length > strlen("'\\377'")) {
        kiln_bytes_printf(out, "(char)%d", (int)strtoul(value.start + 2, NULL, 8));
    } else if (*value.start == '-' && !has_type) {
        int count = (int)strspn(digits.start, "0123456789");
        kiln_bytes_printf(out, "(decltype(0%.*s))%.*s", (int)digits.length - count,
                          digits.start + count, SPELL(value));
    } else {
        kiln_bytes_add(out, value.start, value.length);
    }
}

void kiln_local_declare_value(kiln_token name, kiln_token type, kiln_token value,
                              kiln_local_names *out) {
    kiln_bytes_printf(&out->outer, "constexpr auto __kiln_given_%.*s = ", SPELL(name));
    write_value(value, type.length, &out->outer);
    kiln_bytes_printf(&out->outer, "; ");
    kiln_bytes_printf(&out->inner, "constexpr auto %.*s = %s%.*s%s__kiln_given_%.*s; ", SPELL(name),
                      type.length ? "(" : "", SPELL(type), type.length ? ")" : "", SPELL(name));
    kiln_bytes_printf(&out->values, "%.*s ", SPELL(name));
}

/* Takes the meaning of names from the type of one parameter. */
typedef struct reader {
    const kiln_cpp_kernel_ *kernel;
    const kiln_scope *scope;
    kiln_local_names *names;
    kiln_token whole;   /* the compiler's name for the type */
    const char *prefix; /* for an alias of the whole */
} reader;

static bool is_open(const reader *from, kiln_token name, kiln_token value) {
    return is(name, kiln_bytes_text(&from->names->wanted)) &&
           !is(name, kiln_bytes_text(&from->names->arguments)) &&
           !is(name, KILN_TEXT_NUMBERS " void true false") &&
           kiln_spelling_is_usable(from->kernel, value);
}

static bool mentions(const char *text, kiln_token name) {
    for (kiln_token word = kiln_text_token(text ? text : ""); word.length;
         word = kiln_text_after(word))
        if (kiln_text_same(word, name)) return true;
    return false;
}

/* Whether a type's name comes from outside the templates round the kernel. It must then not depend
 * on their parameters on the device either, since a call with it finds no later overload. Without
 * the file this guesses, and the worker refuses a wrong guess as it does any name that may be
 * hidden. */
static bool is_from_outside(const reader *from, kiln_token name, kiln_token value) {
    const kiln_definition_ *definition = &from->kernel->definition;
    if (!kiln_is_in_template(definition) || is(kiln_text_token(value.start), KILN_TEXT_NUMBERS) ||
        is(name, kiln_bytes_text(&from->names->declared)))
        return false;
    if (from->scope && !from->scope->is_unsure) return true;
    for (kiln_token word = kiln_text_token(kiln_spelling_arguments(from->kernel->function).start);
         word.length; word = kiln_text_after(word))
        if (kiln_text_same(word, name) && is(kiln_text_after(word), "=")) return false;
    bool is_shared = mentions(value.start, name);
    KILN_EACH_FRAGMENT (each, definition) is_shared |= mentions(each->text, name);
    return is_shared;
}

static void take_type(void *state, kiln_token name, kiln_token value) {
    const reader *from = state;
    bool is_whole = value.start == from->whole.start;
    if (!is_open(from, name, value) || !(is_whole || kiln_spelling_is_type(value)) ||
        is_from_outside(from, name, value))
        return;
    kiln_local_declare_type(name, is_whole ? from->prefix : "", value, from->names);
    stop_wanting(name, &from->names->wanted);
}

/* In `vec<float, dim>` the compiler tells the value of `dim` but not its type, so only the
 * parameters can use it. */
static void take_number(void *state, kiln_token name, kiln_token value) {
    const reader *from = state;
    const kiln_definition_ *definition = &from->kernel->definition;
    if (!is_open(from, name, value) || !kiln_spelling_is_number(value) ||
        mentions(definition->body, name) || mentions(definition->fold.combine, name) ||
        mentions(definition->fold.identity, name))
        return;
    kiln_local_declare_value(name, (kiln_token){"", 0}, value, from->names);
    stop_wanting(name, &from->names->wanted);
}

/* In `const real *x` the parameter's type tells what `real` is. A pointer with no `*` does not,
 * since it may have been an array. */
static void read_parameter(reader from, size_t index, kiln_spelling_pair *take) {
    const kiln_cpp_kernel_ *kernel = from.kernel;
    const char *text = kernel->fields[index].text, *name = kiln_declared_name(text).start;
    kiln_token written = kiln_text_token(text);
    if (is(written, "const")) written = kiln_text_after(written);
    kiln_token after = written;
    for (; after.start < name && !is(after, "const * & ("); after = kiln_text_after(after)) {
        after = kiln_text_closing(after);
        written.length = (size_t)(after.start + after.length - written.start);
    }
    const kiln_level_ *whole = kernel->parameters[index].type,
                      *base = kiln_cpp_base_type(whole, text);
    if (strstr(text, "volatile") || (base == whole && base->inner) ||
        (is(after, "(") && !is(kiln_text_after(after), "* &")))
        return;
    kiln_bytes function = {0};
    kiln_spelling_plain(base->name(), &function);
    kiln_token list = kiln_spelling_arguments(kiln_bytes_text(&function));
    const char *sign = memchr(list.start, '=', list.length);
    if (sign) {
        bool has_const = written.start != text || is(after, "const");
        from.whole = (kiln_token){sign + 2, list.length - (size_t)(sign + 2 - list.start)};
        from.prefix = base->is_const && !has_const ? "const " : "";
        kiln_spelling_match(written, from.whole, take, &from);
    }
    from.names->inner.failed |= function.failed;
    kiln_bytes_free(&function);
}

void kiln_local_names_find(const kiln_cpp_kernel_ *kernel, const kiln_scope *scope,
                           kiln_local_names *out) {
    const reader from = {.kernel = kernel, .scope = scope, .names = out};
    find_wanted(&kernel->definition, &out->wanted);
    for (size_t i = 0; i < kernel->count; i++) read_parameter(from, i, take_type);
    kiln_local_arguments_declare(kernel, scope, out);
    for (size_t i = 0; i < kernel->count; i++) read_parameter(from, i, take_number);
    out->inner.failed |= out->outer.failed || out->types.failed || out->values.failed ||
                         out->wanted.failed || out->declared.failed || out->arguments.failed;
}

void kiln_local_names_free(kiln_local_names *names) {
    kiln_bytes_free(&names->outer);
    kiln_bytes_free(&names->inner);
    kiln_bytes_free(&names->types);
    kiln_bytes_free(&names->values);
    kiln_bytes_free(&names->hidden);
    kiln_bytes_free(&names->wanted);
    kiln_bytes_free(&names->declared);
    kiln_bytes_free(&names->arguments);
}
