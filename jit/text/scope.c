#include "jit/text/scope.h"

#include <string.h>

#define NO_DECLARATION                                                                             \
    "return else do goto case default delete throw new friend if while for switch operator "       \
    "public private protected co_return co_yield co_await"
#define SPECIFIERS                                                                                 \
    "const constexpr consteval constinit static extern inline explicit virtual mutable volatile "  \
    "thread_local typedef typename final __restrict__ __restrict restrict"
#define RECORDS "struct class union enum"

enum { MOST_NESTING = 64, MOST_STEPS = 4096 };

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }
static bool is_scope_mark(kiln_token token) { return !strncmp(token.start, "::", 2); }

/* Takes `::` as one token. */
static kiln_token next(kiln_token token) {
    token = kiln_text_next(token);
    token.length += is_scope_mark(token);
    return token;
}
static kiln_token skip(kiln_token token) { return next(kiln_text_closing(token)); }
static kiln_token skip_brackets(kiln_token token) {
    return is(token, "<") ? next(token) : skip(token);
}
static bool goes_on(kiln_token token) { return token.length && !is(token, ") ] }"); }

static void report(kiln_scope *scope, kiln_token name, kiln_name_kind kind) {
    scope->count++;
    if (kind == KILN_NAME_FROM_STD &&
        strncmp(name.start - strlen("std::"), "std::", strlen("std::")) != 0)
        kind = KILN_NAME_OTHER;
    if (kiln_text_is_name(name)) scope->found(scope, name, kind);
}

static void report_all_in(kiln_scope *scope, kiln_token open) {
    const char *end = kiln_text_closing(open).start;
    for (kiln_token each = next(open); each.start < end; each = next(each))
        report(scope, each, KILN_NAME_OTHER);
}

/* Bounds the work on macros and classes that lead to each other. */
static bool enter(kiln_scope *scope) {
    bool may = scope->nesting < MOST_NESTING && ++scope->steps < MOST_STEPS;
    scope->is_unsure |= !may;
    scope->nesting += may;
    return may;
}

/* Declarations */

typedef struct declaration {
    kiln_token first, name; /* its first word that is no specifier, and its last so far */
    int words;              /* a qualified name is one */
    bool is_qualified, is_plain;
} declaration;

/* Reads the type and the first name, and returns the token after them. */
static kiln_token read_start(kiln_token token, declaration *out) {
    *out = (declaration){.first = {"", 0}, .is_plain = true};
    for (bool follows_mark = false;; follows_mark = is_scope_mark(token), token = skip(token)) {
        if (is(token, SPECIFIERS)) {
            out->is_plain = false;
        } else if (is(token, KILN_TEXT_OPAQUE)) {
            out->words += !is(token, "alignas __attribute __attribute__");
            token = next(token);
        } else if (kiln_text_is_name(token) && !is(token, NO_DECLARATION)) {
            out->words += !follows_mark || !out->words || is(out->name, "using");
            if (!out->first.length) out->first = token;
            out->name = token;
            out->is_qualified = follows_mark;
        } else if (!is(token, "* & ::") && !kiln_text_match(token, "[ [") &&
                   !(is(token, "<") && kiln_text_closing(token).start != token.start)) {
            return token;
        }
    }
}

static void read_enumerators(kiln_scope *scope, kiln_token brace) {
    for (kiln_token each = brace; goes_on(each);
         each = each.start == brace.start ? next(each) : skip_brackets(each))
        if (each.start == brace.start || is(each, ",")) report(scope, next(each), KILN_NAME_OTHER);
}

/* Reads the names after each comma, and after a class's or an enumeration's braces. */
static void read_rest(kiln_scope *scope, kiln_token token, const declaration *start,
                      kiln_name_kind kind) {
    bool is_record = is(start->first, RECORDS), may_have_body = is(token, "(");
    bool has_enumerators = is(start->first, "enum") && !is(next(start->first), "class struct");
    for (; goes_on(token) && !is(token, ";"); token = skip(token)) {
        if (may_have_body && is(token, "{ :")) return;
        if (has_enumerators && is(token, "{")) read_enumerators(scope, token);
        if (!is(token, ",") && !(is_record && is(token, "{"))) continue;
        declaration later;
        if (is(read_start(skip(token), &later), "= ; , [ ( { )") && later.words)
            report(scope, later.name, kind);
    }
}

static void read_declaration(kiln_scope *scope, kiln_token token) {
    if (is(token, "template")) token = skip(next(token));
    declaration start;
    token = read_start(token, &start);
    bool is_using = is(start.first, "using");
    scope->is_unsure |= is(token, "@") || kiln_text_match(start.first, "using enum");
    if (!start.words || (is_using && is(next(start.first), "namespace"))) return;
    kiln_name_kind kind = KILN_NAME_OTHER;
    if (start.is_plain && is(start.first, KILN_TEXT_NUMBERS " auto") && !is(token, "("))
        kind = KILN_NAME_VARIABLE;
    if (is_using && kiln_text_match(next(start.first), "std ::")) kind = KILN_NAME_FROM_STD;
    declaration inner;
    if (is(token, "[") && is(start.name, "auto"))
        report_all_in(scope, token);
    else if (is(token, "(") && is(next(token), "* &") && is(skip(token), "( [") &&
             read_start(next(token), &inner).length && inner.words)
        report(scope, inner.name, kind);
    else if (start.words > 1 && is(token, "= ; ( [ { , : )"))
        report(scope, start.is_qualified && !is_using ? token : start.name, kind);
    else if (!is(start.first, RECORDS))
        return;
    read_rest(scope, token, &start, kind);
}

/* Statements */

static void read_statements(kiln_scope *scope, kiln_token token, const char *end);

/* A macro that declares anything may declare its arguments. */
static void read_macro(kiln_scope *scope, kiln_token name, const kiln_bytes *defines) {
    for (size_t at = 0; at < defines->size; at += strlen(defines->data + at) + 1) {
        kiln_token defined = kiln_text_token(defines->data + at);
        if (!kiln_text_same(defined, name) || !enter(scope)) continue;
        bool has_arguments = defined.start[defined.length] == '(';
        int count = scope->count;
        kiln_token body = has_arguments ? skip(next(defined)) : next(defined);
        read_statements(scope, body, strchr(body.start, '\0'));
        if (has_arguments && (scope->count > count)) report_all_in(scope, next(name));
        scope->nesting--;
    }
}

static bool is_own_macro(kiln_token word) { return !strncmp(word.start, "KILN_", strlen("KILN_")); }

static bool looks_like_macro(kiln_token word) {
    return word.length > 1 && !is_own_macro(word) &&
           strspn(word.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") >= word.length;
}

static void read_statement(kiln_scope *scope, kiln_token token) {
    read_declaration(scope, token);
    read_macro(scope, token, &scope->file->defines);
    if (looks_like_macro(token)) read_macro(scope, token, &scope->headers(scope)->defines);
}

/* A statement may also start after a label, and after a macro's call that has no semicolon. */
static void read_statements(kiln_scope *scope, kiln_token token, const char *end) {
    for (bool starts = true; goes_on(token) && token.start < end; token = skip_brackets(token)) {
        if (starts) read_statement(scope, token);
        starts = is(token, "; { :") || (is(token, "(") && kiln_text_is_name(skip(token)));
    }
}

kiln_token kiln_scope_parameter_name(kiln_token parameter) {
    kiln_token name = {"", 0}, before = name;
    for (kiln_token each = next((kiln_token){parameter.start, 0});
         each.start < parameter.start + parameter.length && !is(each, "="); each = skip(each)) {
        bool is_last = is(next(each), ", > = ) ["), is_pointer = is(each, "(");
        if (is_pointer && is(next(each), "* &")) return next(next(each));
        if (is_last && before.length && !is(before, "::") && kiln_text_is_name(each) &&
            !is(each, KILN_TEXT_NUMBERS " class typename"))
            name = each;
        before = each;
    }
    return name;
}

static void read_template_parameters(kiln_scope *scope, kiln_token open) {
    kiln_token each;
    for (kiln_token rest = kiln_text_inside(open); kiln_text_take_item(&rest, &each);)
        report(scope, kiln_scope_parameter_name(each), KILN_NAME_PARAMETER);
}

/* What stands before a brace may declare names for it: a template's or a function's parameters, or
 * the variables of an `if` or a `for`. */
static void read_head(kiln_scope *scope, kiln_token token, const char *end) {
    for (bool is_template = false; token.length && token.start < end;
         token = skip_brackets(token)) {
        if (is(token, "template") && is(next(token), "<")) {
            if (!is_template && scope->template_count < KILN_MOST_TEMPLATES)
                scope->templates[scope->template_count++] = token;
            is_template = true;
            read_template_parameters(scope, next(token));
            token = kiln_text_closing(next(token));
        }
        if (is(token, "(")) read_declaration(scope, next(token));
    }
}

static bool opens_namespace(kiln_token head) {
    return is(head, "namespace") || (is(head, "extern") && is(next(next(head)), "{"));
}

/* Reads each level from the file down to `place`. Returns whether that is inside a block. */
static bool read_levels(kiln_scope *scope, kiln_token first, const char *place) {
    bool is_inside = false, is_block = false;
    for (kiln_token token = first, head = first; token.length && token.start < place;) {
        kiln_token after = skip_brackets(token);
        if (after.start <= place || !is(token, "( [ {")) {
            if (is(token, ";") || (is(token, "{") && !is(after, ", { else")) ||
                (is(token, "(") && is_own_macro(head)))
                head = after;
            if (opens_namespace(token)) head = token;
            token = after;
            continue;
        }
        if (is_block) read_statements(scope, first, token.start);
        if (is(token, "{")) read_head(scope, head, token.start);
        is_block = is(token, "{") && (is_inside || !opens_namespace(head));
        is_inside |= is_block;
        first = head = token = next(token);
    }
    if (is_block) read_statements(scope, first, place);
    return is_block;
}

static int count_lines(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) count += *from == '\n';
    return count;
}

/* gcc gives a macro call its first line, and Clang its last. */
static bool covers(const char *code, kiln_token macro, int line) {
    int first = 1 + count_lines(code, macro.start);
    return first <= line &&
           line <= first + count_lines(macro.start, kiln_text_closing(next(macro)).start);
}

/* The call of Kiln's macro, or else of one that may lead to it. Empty also if the branches of an
 * #if have left the brackets unpaired. */
static kiln_token find_kernel(const char *code, const char *name, int line) {
    kiln_token none = {"", 0}, own = none, other = none;
    int depth = 0;
    for (kiln_token token = next((kiln_token){code, 0}); token.length; token = next(token)) {
        depth += (*token.start == '{') - (*token.start == '}');
        if (is(token, KILN_TEXT_KERNEL_MACROS) && is(next(next(token)), name) &&
            covers(code, token, line))
            own = token;
        if (!other.length && looks_like_macro(token) && is(next(token), "(") &&
            covers(code, token, line))
            other = token;
    }
    return depth ? none : own.length ? own : other;
}

void kiln_scope_read_blocks(kiln_scope *scope, const char *kernel, int line) {
    const char *code = kiln_bytes_text(&scope->file->code);
    kiln_token macro = find_kernel(code, kernel, line);
    scope->has_kernel =
        macro.length && read_levels(scope, next((kiln_token){code, 0}), macro.start);
    scope->is_unsure |= !scope->has_kernel || !is_own_macro(macro);
}

/* Classes */

/* Of the standard library's bases, these have no member that a kernel could mean. */
#define PLAIN_BASES "enable_shared_from_this exception runtime_error logic_error"

static void read_class(kiln_scope *scope, kiln_token name, bool is_base);

/* `head` is the `<` of a template's parameters, or empty. */
static bool is_parameter(kiln_token head, kiln_token word) {
    kiln_token each;
    for (kiln_token rest = kiln_text_inside(head); kiln_text_take_item(&rest, &each);)
        if (kiln_text_same(kiln_scope_parameter_name(each), word)) return true;
    return false;
}

static bool is_in_specialisation(const kiln_scope *scope) {
    for (int i = 0; i < scope->template_count; i++)
        if (is(next(next(scope->templates[i])), ">")) return true;
    return false;
}

/* Reads one base, and returns the token after it. A template does not look for names in a base that
 * depends on its parameters, but a class that is derived from an instance of it does. */
static kiln_token read_base(kiln_scope *scope, kiln_token token, kiln_token head,
                            bool is_instance) {
    kiln_token first = token, name = {"", 0};
    bool is_standard = false, is_known = true, is_dependent = false;
    for (; goes_on(token) && !is(token, ", { ;"); token = skip(token)) {
        is_standard |= is(token, "std");
        is_known &= !is(token, "(") && !is_parameter(head, token);
        if (kiln_text_is_name(token)) name = token;
    }
    for (kiln_token each = first, before = head; each.start < token.start;
         before = each, each = next(each))
        is_dependent |= is_parameter(head, each) && !is(before, "::");
    if ((is_dependent && !is_instance) || (is_standard && is(name, PLAIN_BASES))) return token;
    if (is_known && !is_standard)
        read_class(scope, name, true);
    else
        scope->is_unsure = true;
    return token;
}

static bool read_classes_in(kiln_scope *scope, const kiln_scope_text *text, kiln_token name,
                            bool is_base) {
    bool has_it = false, is_instance = is_base || is_in_specialisation(scope);
    kiln_token none = {"", 0}, head = none;
    for (kiln_token token = next((kiln_token){kiln_bytes_text(&text->code), 0}); token.length;
         token = next(token)) {
        if (is(token, "; { }")) head = none;
        if (is(token, "template")) token = kiln_text_closing(head = next(token));
        if (is_base && is(token, "using") && kiln_text_same(next(token), name) &&
            is(next(next(token)), "=")) {
            read_base(scope, next(next(next(token))), head, true);
            has_it = true;
        }
        if (!is(token, "struct class union")) continue;
        declaration start;
        kiln_token brace = read_start(token, &start);
        if (!kiln_text_same(start.name, name) || !is(brace, "{ :")) continue;
        while (is(brace, ": ,")) brace = read_base(scope, next(brace), head, is_instance);
        if (!is(brace, "{")) continue;
        read_statements(scope, next(brace), kiln_text_closing(brace).start);
        has_it = true;
    }
    return has_it;
}

static void read_class(kiln_scope *scope, kiln_token name, bool is_base) {
    if (!enter(scope)) return;
    if (!read_classes_in(scope, scope->file, name, is_base) &&
        !read_classes_in(scope, scope->headers(scope), name, is_base))
        scope->is_unsure = true;
    scope->nesting--;
}

void kiln_scope_read_class(kiln_scope *scope, kiln_token name) { read_class(scope, name, false); }
