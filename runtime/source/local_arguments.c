/* Declares the template arguments that a local kernel uses. gcc tells all about them. Clang lists
 * them under the names of any one declaration of the primary template, and leaves out the type of a
 * class's numbers. So for Clang the names and the types come from the host's file. */
#include "runtime/source/cpp_kernel.h"

#include <stdio.h>
#include <string.h>

#define SPELL(token) (int)(token).length, (token).start

enum { MOST_ARGUMENTS = 64 };

static const kiln_token none = {"", 0};

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }
static kiln_token skip(kiln_token token) { return kiln_text_next(kiln_text_closing(token)); }

/* An item of the compiler's list: "T = float", or from gcc also "int N = 3". */
typedef struct argument {
    kiln_token type, name, value;
} argument;

/* What stands for an argument in the host's file: a parameter's name, or a part of a
 * specialisation. */
typedef struct slot {
    kiln_token text, parameters; /* the second is the list of its `template <...>` */
    bool is_of_class, is_pattern;
} slot;

typedef struct reader {
    const kiln_cpp_kernel_ *kernel;
    kiln_local_names *names;
    argument arguments[MOST_ARGUMENTS];
    slot slots[MOST_ARGUMENTS];
    size_t count, slot_count;
    const slot *current;
} reader;

/* Takes no generic lambda's `auto:1`. */
static void read_arguments(kiln_token list, reader *work) {
    const char *end = list.start + list.length;
    for (kiln_token token = kiln_text_token(list.start);
         token.start < end && work->count < MOST_ARGUMENTS; token = kiln_text_after(token)) {
        const char *start = token.start, *sign = NULL;
        for (; token.start < end && !is(token, "; ,"); token = skip(token))
            if (!sign && is(token, "=")) sign = token.start;
        if (!sign || token.start > end || sign + 2 >= token.start) return;
        kiln_token name = kiln_declared_name(start);
        if (name.start[-1] == ':') continue;
        work->arguments[work->count++] = (argument){{start, (size_t)(name.start - start)},
                                                    name,
                                                    {sign + 2, (size_t)(token.start - sign - 2)}};
    }
}

static void want(reader *work, kiln_token text) {
    kiln_bytes copy = {0};
    kiln_bytes_printf(&copy, "%.*s", SPELL(text));
    kiln_local_want(kiln_bytes_text(&copy), "", &work->names->wanted);
    work->names->inner.failed |= copy.failed;
    kiln_bytes_free(&copy);
}

static bool is_wanted(const reader *work, kiln_token name) {
    return is(name, kiln_bytes_text(&work->names->wanted)) &&
           !is(name, kiln_bytes_text(&work->names->arguments));
}

/* A number gets `type`, unless that is empty. */
static void declare(reader *work, argument given, bool is_type) {
    if (!is_wanted(work, given.name) || !kiln_spelling_is_usable(work->kernel, given.value)) return;
    if (is_type)
        kiln_local_declare_type(given.name, "", given.value, work->names);
    else
        kiln_local_declare_value(given.name,
                                 kiln_spelling_is_number(given.value) ? given.type : none,
                                 given.value, work->names);
    kiln_bytes_printf(&work->names->arguments, "%.*s ", SPELL(given.name));
}

static bool is_deduced(kiln_token type) { return is(kiln_text_token(type.start), "auto decltype"); }

/* Types come first, since a value may have one of them: `T start`. */
static void declare_from_gcc(reader *work) {
    const argument *end = work->arguments + work->count;
    for (const argument *each = work->arguments; each < end; each++)
        if (is_wanted(work, each->name)) want(work, each->type);
    for (const argument *each = work->arguments; each < end; each++)
        if (!each->type.length) declare(work, *each, true);
    for (const argument *each = work->arguments; each < end; each++)
        if (each->type.length && !(is_deduced(each->type) && kiln_spelling_is_number(each->value)))
            declare(work, *each, false);
}

/* Clang, with the host's file */

/* What stands before the name in its declaration among the parameters; empty if it is not there. */
static kiln_token type_of(kiln_token parameters, kiln_token name) {
    for (kiln_token each; kiln_text_take_item(&parameters, &each);) {
        kiln_token own = kiln_scope_parameter_name(each);
        if (kiln_text_same(own, name))
            return (kiln_token){each.start, (size_t)(own.start - each.start)};
    }
    return none;
}

static bool is_for_types(kiln_token type) {
    kiln_token first = kiln_text_token(type.start);
    return is(first, "class typename") && kiln_text_next(first).start == type.start + type.length;
}

/* The start of the declared name, with its classes: "a<T>::f" in "typename b<T>::c a<T>::f()". */
static kiln_token qualified_name(kiln_token token) {
    kiln_token start = token;
    for (bool follows_mark = false; token.length && !is(token, "( { ; operator");
         token = skip(token)) {
        bool is_mark = !strncmp(token.start, "::", 2);
        if (is(token, ":") && !is_mark) break;
        if (kiln_text_is_name(token) && !follows_mark && !is(token, "final")) start = token;
        if (is_mark || is(token, KILN_TEXT_OPAQUE " requires")) token = kiln_text_next(token);
        follows_mark = is_mark || is(token, "~");
    }
    return start;
}

/* The arguments after the next class in a qualified name, which moves past them. */
static kiln_token take_pattern(kiln_token *name) {
    while (kiln_text_is_name(*name)) {
        kiln_token open = kiln_text_next(*name), after = is(open, "<") ? skip(open) : open;
        *name = strncmp(after.start, "::", 2) ? none : kiln_text_next((kiln_token){after.start, 2});
        if (is(open, "<")) return kiln_text_inside(open);
    }
    return none;
}

/* Each `template <...>` goes with the next class that has arguments, or else with what is declared.
 */
static void read_slots(kiln_token declaration, reader *work) {
    kiln_token rest = declaration;
    while (is(rest, "template")) rest = skip(kiln_text_next(rest));
    kiln_token name = qualified_name(rest), each;
    for (kiln_token head = declaration; is(head, "template"); head = skip(kiln_text_next(head))) {
        kiln_token parameters = kiln_text_inside(kiln_text_next(head)),
                   pattern = take_pattern(&name), list = pattern.length ? pattern : parameters;
        bool is_of_class = pattern.length || is(rest, "struct class union");
        while (parameters.length && work->slot_count < MOST_ARGUMENTS &&
               kiln_text_take_item(&list, &each)) {
            if (!pattern.length) each = kiln_scope_parameter_name(each);
            if (each.length)
                work->slots[work->slot_count++] =
                    (slot){each, parameters, is_of_class, pattern.length != 0};
        }
    }
}

/* The type to give a number. An int needs none, which keeps the source the same as without the
 * host's file. */
static kiln_token cast_for(const slot *place, kiln_token name) {
    kiln_token type = type_of(place->parameters, name), first = kiln_text_token(type.start);
    bool is_plain =
        is(first, "int bool") && kiln_text_next(first).start == type.start + type.length;
    return !place->is_of_class || is_plain || is_deduced(type) || is_for_types(type) ? none : type;
}

static void want_cast(void *state, kiln_token name, kiln_token value) {
    reader *work = state;
    if (is_wanted(work, name) && kiln_spelling_is_number(value))
        want(work, cast_for(work->current, name));
}

static void take_type(void *state, kiln_token name, kiln_token value) {
    reader *work = state;
    kiln_token type = type_of(work->current->parameters, name);
    if (type.length && (is_for_types(type) || kiln_spelling_is_type(value)))
        declare(work, (argument){none, name, value}, true);
}

static void take_value(void *state, kiln_token name, kiln_token value) {
    reader *work = state;
    kiln_token type = type_of(work->current->parameters, name);
    if (type.length && !is_for_types(type) && !is(kiln_text_token(type.start), "template"))
        declare(work, (argument){cast_for(work->current, name), name, value}, false);
}

/* Clang leaves out the arguments that have no name, and a function's inside a lambda. If it has
 * left out any, only those that kept their names and their places are sure. */
static void pair_up(reader *work, kiln_spelling_pair *pair) {
    for (size_t i = 0; i < work->count && i < work->slot_count; i++) {
        const slot *place = work->current = &work->slots[i];
        const argument *given = &work->arguments[i];
        if (work->count != work->slot_count &&
            (place->is_pattern || !kiln_text_same(place->text, given->name)))
            return;
        kiln_spelling_match(place->text, given->value, pair, work);
    }
}

static void declare_from_file(reader *work, const kiln_scope *scope) {
    for (int i = 0; i < scope->template_count; i++) read_slots(scope->templates[i], work);
    pair_up(work, want_cast);
    pair_up(work, take_type);
    pair_up(work, take_value);
}

/* Clang, without the file. The guess serves only to find a build from when the file was there. */

/* A mangled name has a class's name, but only an enumerator's number. */
static bool may_be_type(const reader *work, kiln_token value) {
    const char *mark = memrchr(value.start, ':', value.length),
               *start = mark ? mark + 1 : value.start;
    int length = (int)(value.start + value.length - start);
    char mangled[256];
    snprintf(mangled, sizeof mangled, "%d%.*s", length, length, start);
    return kiln_spelling_is_type(value) ||
           (kiln_text_is_name(value) && strstr(work->kernel->mangled, mangled));
}

static void guess(reader *work) {
    for (int is_type = 1; is_type >= 0; is_type--)
        for (size_t i = 0; i < work->count; i++)
            if (may_be_type(work, work->arguments[i].value) == is_type)
                declare(work, work->arguments[i], is_type);
}

void kiln_local_arguments_declare(const kiln_cpp_kernel_ *kernel, const kiln_scope *scope,
                                  kiln_local_names *out) {
    reader work = {.kernel = kernel, .names = out};
    kiln_bytes function = {0};
    kiln_spelling_plain(kernel->function, &function);
    read_arguments(kiln_spelling_arguments(kiln_bytes_text(&function)), &work);
    if (!kernel->mangled)
        declare_from_gcc(&work);
    else if (scope)
        declare_from_file(&work, scope);
    else
        guess(&work);
    out->inner.failed |= function.failed;
    kiln_bytes_free(&function);
}
