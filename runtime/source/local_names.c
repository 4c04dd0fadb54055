/* Gives a local kernel the names that it takes from its function, where the host compiler has said
 * what they mean. A name that cannot be spelt for a device is left undeclared. */
#include "runtime/source/cpp_kernel.h"

#include "jit/text/scope.h"

#include <stdio.h>
#include <string.h>

#define SPELL(token) (int)(token).length, (token).start

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }

void kiln_local_plain_name(const char *name, kiln_bytes *out) {
    static const char *const dropped[] = {"{anonymous}::", "(anonymous namespace)::", "__1::"};
    for (const char *at = name; *at;) {
        size_t length = 0;
        for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++)
            if (!strncmp(at, dropped[i], strlen(dropped[i]))) length = strlen(dropped[i]);
        if (!length)
            kiln_bytes_add(out, at,
                           length = kiln_text_token(at).length * (*at != ' ') + (*at == ' '));
        at += length;
    }
}

/* Adds the names of `text` that are looked up from the kernel outwards. */
static void want(const char *text, const char *own, kiln_bytes *wanted) {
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
    want(definition->indices ? definition->indices : "", "", &own);
    if (definition->fold.type) {
        want(definition->fold.type, "", wanted);
        want(definition->fold.combine, "", wanted);
        want(definition->fold.identity, "", wanted);
    }
    for (const kiln_field_ *field = definition->fields; field->text; field++) {
        kiln_bytes_printf(&own, "%.*s ", SPELL(kiln_declared_name(field->text)));
        want(field->text, kiln_bytes_text(&own), wanted);
    }
    want(definition->body, kiln_bytes_text(&own), wanted);
    wanted->failed |= own.failed;
    kiln_bytes_free(&own);
}

static void stop_wanting(kiln_token name, kiln_bytes *wanted) {
    for (kiln_token each = kiln_text_token(kiln_bytes_text(wanted)); each.length;
         each = kiln_text_after(each))
        if (kiln_text_same(each, name))
            memset(wanted->data + (each.start - wanted->data), ' ', each.length);
}

/* The inside of the brackets that end a function's name: "T = float, N = 3". */
static kiln_token argument_list(const kiln_bytes *function) {
    const char *start = kiln_bytes_text(function), *end = start + function->size;
    if (end == start || *--end != ']') return (kiln_token){"", 0};
    const char *at = end;
    for (int depth = 1; depth && at > start;) at--, depth += (*at == ']') - (*at == '[');
    at += strncmp(at, "[with ", strlen("[with ")) ? 1 : strlen("[with ");
    return (kiln_token){at, (size_t)(end - at)};
}

/* Whether Clang's name for a class may be that of a function's own. Its mangling is Z, the
 * function, E and the name. */
static bool may_be_local(const char *mangled, kiln_token word) {
    if (!mangled || is(word, KILN_TEXT_NUMBERS " void const volatile true false")) return false;
    char ending[256];
    snprintf(ending, sizeof ending, "E%zu%.*s", word.length, SPELL(word));
    const char *local = strchr(mangled + strspn(mangled, "FvPNKZ"), 'Z');
    return !*mangled || (local && strstr(local, ending));
}

static bool can_be_spelt(const kiln_cpp_kernel_ *kernel, kiln_token text) {
    if (!text.length || strchr("{<", *text.start)) return false;
    for (kiln_token word = kiln_text_token(text.start); word.start < text.start + text.length;
         word = kiln_text_after(word))
        if (kiln_text_match(word, ") ::") || kiln_text_match(word, "( lambda at") ||
            kiln_text_match(word, "( unnamed") || kiln_text_match(word, "< unnamed") ||
            is(word, "__vector") ||
            (kiln_text_is_name(word) && may_be_local(kernel->mangled, word)))
            return false;
    return true;
}

/* The compiler's names start at the global namespace, so they are looked up there. */
static void declare_type(kiln_token name, const char *prefix, kiln_token type,
                         kiln_local_names *out) {
    kiln_bytes_printf(&out->outer, "using __kiln_given_%.*s = %.*s; ", SPELL(name), SPELL(type));
    kiln_bytes_printf(&out->inner, "using %.*s = %s__kiln_given_%.*s; ", SPELL(name), prefix,
                      SPELL(name));
}

static void declare_value(kiln_token name, kiln_token value, kiln_local_names *out) {
    kiln_bytes_printf(&out->outer, "constexpr auto __kiln_given_%.*s = %.*s; ", SPELL(name),
                      SPELL(value));
    kiln_bytes_printf(&out->inner, "constexpr auto %.*s = __kiln_given_%.*s; ", SPELL(name),
                      SPELL(name));
}

/* In `const real *x` the parameter's type tells what `real` is. A pointer with no `*` does not,
 * since it may have been an array. */
static void declare_base_type(const kiln_cpp_kernel_ *kernel, size_t index, kiln_local_names *out) {
    const char *text = kernel->fields[index].text;
    kiln_token name = kiln_text_token(text);
    if (is(name, "const")) name = kiln_text_after(name);
    kiln_token after = kiln_text_after(name);
    bool has_const = name.start != text || is(after, "const");
    if (is(after, "const")) after = kiln_text_after(after);
    const kiln_level_ *whole = kernel->parameters[index].type,
                      *base = kiln_cpp_base_type(whole, text);
    if (is(name, KILN_TEXT_NUMBERS " void") || !is(name, kiln_bytes_text(&out->wanted)) ||
        strstr(text, "volatile") ||
        !(is(after, "* &") || after.start == kiln_declared_name(text).start) ||
        (base == whole && base->inner))
        return;
    kiln_bytes function = {0};
    kiln_local_plain_name(base->name(), &function);
    kiln_token list = argument_list(&function), type = {"", 0};
    const char *sign = memchr(list.start, '=', list.length);
    if (sign) type = (kiln_token){sign + 2, list.length - (size_t)(sign + 2 - list.start)};
    if (can_be_spelt(kernel, type)) {
        declare_type(name, base->is_const && !has_const ? "const " : "", type, out);
        stop_wanting(name, &out->wanted);
    }
    out->inner.failed |= function.failed;
    kiln_bytes_free(&function);
}

/* One of a template's arguments: "T = float", or from gcc also "int N = 3". */
typedef struct argument {
    kiln_token declaration, name, value;
} argument;

static bool next_argument(kiln_token *list, argument *out) {
    const char *end = list->start + list->length;
    kiln_token token = kiln_text_token(list->start), sign = {0};
    *out = (argument){.declaration = token};
    for (; token.start < end && !is(token, "; ,");
         token = kiln_text_after(kiln_text_closing(token))) {
        if (!sign.length && is(token, "=")) sign = token;
    }
    if (!sign.length || token.start > end || sign.start + 2 > token.start) return false;
    out->declaration.length = (size_t)(sign.start - out->declaration.start);
    out->name = kiln_declared_name(out->declaration.start);
    out->value = (kiln_token){sign.start + 2, (size_t)(token.start - sign.start - 2)};
    const char *rest = token.start + (token.start < end);
    *list = (kiln_token){rest, (size_t)(end - rest)};
    return true;
}

static bool is_number(kiln_token value) { return strchr("0123456789-'", *value.start); }

/* gcc writes a value's type before its name, and never on a number. */
static bool declare_from_gcc(argument given, kiln_local_names *out) {
    if (given.name.start == given.declaration.start) {
        declare_type(given.name, "", given.value, out);
    } else if (given.name.start[-1] == ':' ||
               (is_number(given.value) &&
                is(kiln_text_token(given.declaration.start), "auto decltype"))) {
        return false;
    } else if (is_number(given.value)) {
        kiln_bytes_printf(&out->inner, "constexpr %.*s= %.*s; ", SPELL(given.declaration),
                          SPELL(given.value));
    } else {
        declare_value(given.name, given.value, out);
    }
    return true;
}

/* Clang writes a number with its type. A name may be a class or an enumerator, and only a macro can
 * stand for either. */
static bool declare_from_clang(argument given, kiln_local_names *out) {
    kiln_token first = kiln_text_token(given.value.start);
    const char *last = given.value.start + given.value.length - 1;
    if (given.name.start != given.declaration.start) return false;
    if (is_number(first) || is(first, "( & true false nullptr") || *last == '\'')
        declare_value(given.name, given.value, out);
    else if (is(first, KILN_TEXT_NUMBERS " void const volatile") || strchr(">*&])", *last) ||
             memchr(given.value.start, '*', given.value.length))
        declare_type(given.name, "", given.value, out);
    else
        kiln_bytes_printf(&out->inner, "\n#define %.*s ::%.*s\n", SPELL(given.name),
                          SPELL(given.value));
    return true;
}

/* Types come first, since a value may have one of them: `T start`. */
static void declare_arguments(const kiln_cpp_kernel_ *kernel, kiln_token list,
                              kiln_local_names *out) {
    argument each;
    for (kiln_token rest = list; next_argument(&rest, &each);) {
        kiln_token type = kiln_text_token(each.declaration.start);
        if (type.start != each.name.start && is(each.name, kiln_bytes_text(&out->wanted)))
            kiln_bytes_printf(&out->arguments, "%.*s ", SPELL(type));
    }
    kiln_bytes types = out->arguments;
    out->arguments = (kiln_bytes){.failed = types.failed};
    for (int values = 0; values < 2; values++)
        for (kiln_token rest = list; next_argument(&rest, &each);)
            if ((each.name.start != each.declaration.start) == values &&
                (is(each.name, kiln_bytes_text(&out->wanted)) ||
                 is(each.name, kiln_bytes_text(&types))) &&
                !is(each.name, kiln_bytes_text(&out->arguments)) &&
                can_be_spelt(kernel, each.value) &&
                (kernel->mangled ? declare_from_clang : declare_from_gcc)(each, out))
                kiln_bytes_printf(&out->arguments, "%.*s ", SPELL(each.name));
    kiln_bytes_free(&types);
}

void kiln_local_names_find(const kiln_cpp_kernel_ *kernel, kiln_local_names *out) {
    kiln_bytes function = {0};
    find_wanted(&kernel->definition, &out->wanted);
    for (size_t i = 0; i < kernel->count; i++) declare_base_type(kernel, i, out);
    kiln_local_plain_name(kernel->function, &function);
    declare_arguments(kernel, argument_list(&function), out);
    out->inner.failed |=
        function.failed || out->outer.failed || out->wanted.failed || out->arguments.failed;
    kiln_bytes_free(&function);
}

void kiln_local_names_free(kiln_local_names *names) {
    kiln_bytes_free(&names->outer);
    kiln_bytes_free(&names->inner);
    kiln_bytes_free(&names->wanted);
    kiln_bytes_free(&names->arguments);
}
