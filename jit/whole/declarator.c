/* Reads one declaration: where it ends, what kind it is, and which names it gives. */
#include "jit/whole/passes.h"

#include <string.h>

#define ATTRIBUTES                                                                                 \
    "__attribute__ __attribute __declspec alignas __align__ __builtin_align__ __launch_bounds__ "  \
    "__cluster_dims__ __maxnreg__ decltype typeof __typeof__ __typeof noexcept throw asm __asm__ " \
    "_Pragma explicit requires __KILN_BLOCK_OF"

typedef struct reading {
    whole_unit *unit;
    whole_declaration *d;
    int end;
    int name;     /* of the current declarator, so far */
    bool is_done; /* the current declarator can have no other name */
} reading;

static bool is(const reading *r, int at, const char *choices) {
    return at < r->end && whole_is(r->unit, at, choices);
}

static int past_attributes(const reading *r, int at) {
    for (;;) {
        if (is(r, at, ATTRIBUTES) && is(r, at + 1, "("))
            at = whole_skip(r->unit, at + 1);
        else if (is(r, at, "[") && is(r, at + 1, "["))
            at = whole_skip(r->unit, at);
        else
            return at;
    }
}

static int past_angles(const reading *r, int at) {
    int past = is(r, at, "<") ? whole_past_angles(r->unit, at) : at;
    return past && past <= r->end ? past : at + 1;
}

/* The A of A::name or A<T>::name. */
static whole_symbol *owner_of(const reading *r, int name) {
    int at = name - 1 - is(r, name - 1, "~");
    if (at <= r->d->head || !is(r, at, "::")) return NULL;
    at--;
    for (int depth = 0; at > r->d->head && (depth > 0 || is(r, at, "> >>")); at--)
        depth += is(r, at, ">") + 2 * is(r, at, ">>") - is(r, at, "<");
    return whole_is_identifier(r->unit, at) ? r->unit->tokens[at].symbol : NULL;
}

static void settle_name(reading *r) {
    if (r->name && !r->is_done) {
        r->unit->tokens[r->name].is_name = true;
        if (!r->d->name && !r->d->tag) r->d->owner = owner_of(r, r->name);
        if (!r->d->name) r->d->name = r->name;
    }
    r->is_done = true;
}

static void read_specifier(const reading *r, int at) {
    whole_declaration *d = r->d;
    d->is_kernel |= is(r, at, "__global__ __KILN_INDEX_KERNEL");
    d->is_device |=
        d->is_kernel || is(r, at, "__device__ __constant__ __shared__ __managed__ __KILN_INLINE");
    d->is_static |= is(r, at, "static");
    d->is_extern |= is(r, at, "extern") && *whole_text(r->unit, at + 1) != '"';
    d->is_virtual |= is(r, at, "virtual override final");
    d->is_typedef |= is(r, at, "typedef");
    d->is_constant |= is(r, at, "constexpr consteval concept");
}

static void name_enumerators(const reading *r, int open) {
    int close = r->unit->tokens[open].partner;
    for (int at = open + 1; at < close; at = whole_end_of_item(r->unit, at, close) + 1)
        r->unit->tokens[at].is_name = true;
}

/* From `struct` or `enum`, to the end of its body or of its name. */
static int read_class(reading *r, int key) {
    whole_declaration *d = r->d;
    bool is_enum = is(r, key, "enum"), is_scoped = is_enum && is(r, key + 1, "class struct");
    int at = past_attributes(r, key + 1 + is_scoped), tag = 0;
    bool has_arguments = false;
    while (at < r->end && whole_is_identifier(r->unit, at)) {
        tag = at;
        has_arguments = is(r, at + 1, "<");
        at = past_angles(r, at + 1);
        if (!is(r, at, "::")) break;
        at++;
    }
    int body = at + is(r, at, "final");
    int open = is(r, body, ":") ? whole_find(r->unit, body, r->end, "{ ;") : body;
    if (!is(r, open, "{ ;") || d->key) return at;
    d->kind = is_enum ? WHOLE_ALIAS : WHOLE_CLASS;
    d->key = key;
    d->tag = tag;
    d->is_specialisation |= has_arguments;
    if (tag) d->owner = owner_of(r, tag);
    if (tag) r->unit->tokens[tag].is_name = true;
    r->name = 0;
    if (is(r, open, ";")) return open;
    d->body = at;
    if (is_enum && !is_scoped) name_enumerators(r, open);
    return whole_skip(r->unit, open);
}

/* Past a function's body, from its `{`, its `try` or its initialisers. */
static int past_body(const reading *r, int at) {
    while ((at = whole_find(r->unit, at, r->end, "{ ;")) < r->end && is(r, at, "{")) {
        at = whole_skip(r->unit, at);
        if (!is(r, at, ", { catch ...")) break;
    }
    return at;
}

/* Whether a word that cannot follow a function's parameters is here. What came before was then a
 * macro from a header that was not read. */
static bool follows_macro(const reading *r, int at) {
    if (at >= r->end || !whole_is_word(r->unit->tokens[at].symbol) ||
        is(r, at, "const volatile try override final restrict __restrict __restrict__ " ATTRIBUTES))
        return false;
    return !whole_is_identifier(r->unit, at) || !is(r, at + 1, "{ ; = : ( ->");
}

/* Such a macro on a line of its own is taken to be a declaration with no `;`. */
static int past_macro(reading *r, int after) {
    bool is_alone = r->name == r->d->first && whole_piece_of(r->unit, after)->line !=
                                                  whole_piece_of(r->unit, after - 1)->last_line;
    if (is_alone) r->end = after;
    r->name = 0;
    return after;
}

/* From the `(` of the parameters, to the end of the declaration, or to a `,` that continues it. */
static int read_function(reading *r, int open) {
    whole_declaration *d = r->d;
    int at = whole_skip(r->unit, open);
    if (follows_macro(r, at) && !r->d->is_special) return past_macro(r, at);
    settle_name(r);
    if (d->kind == WHOLE_OTHER && !d->is_typedef) {
        d->kind = WHOLE_FUNCTION;
        d->parameters = open;
    }
    while (at < r->end && !is(r, at, "; , = { : try")) {
        read_specifier(r, at);
        at = is(r, at, "<") ? past_angles(r, at) : whole_skip(r->unit, at);
    }
    if (!is(r, at, "{ : try")) return at;
    if (d->kind == WHOLE_FUNCTION) d->body = at;
    return r->end = past_body(r, at);
}

/* In `int (*name)(float)` and `T (name)(T)` the name is inside the parentheses. */
static bool has_inner_name(const reading *r, int open) {
    int close = r->unit->tokens[open].partner;
    return is(r, close + 1, "( [") && (is(r, open + 1, "* &") || close == open + 2 ||
                                       is(r, whole_find(r->unit, open + 1, close, "*") - 1, "::"));
}

static bool starts_value(const reading *r, int at) {
    return !whole_is_word(r->unit->tokens[at].symbol) && !is(r, at, ") ... :: [");
}

static int read_parentheses(reading *r, int open) {
    int close = r->unit->tokens[open].partner;
    if (!r->is_done && has_inner_name(r, open)) {
        for (int at = open + 1; at < close && !is(r, at, "( ["); at++)
            if (whole_is_identifier(r->unit, at)) r->name = at;
        int inner = whole_find(r->unit, open + 1, close, "(");
        if (inner < close) return read_function(r, close + 1);
        if (close != open + 2) settle_name(r);
    } else if (r->name && !r->is_done) {
        bool is_variable = starts_value(r, open + 1) && r->name != r->d->first;
        if (!is_variable) return read_function(r, open);
        settle_name(r);
    }
    return close + 1;
}

static int read_operator(reading *r, int at) {
    r->name = at;
    r->d->is_special = true;
    int open = whole_find(r->unit, is(r, at + 1, "(") ? whole_skip(r->unit, at + 1) : at + 1,
                          r->end, "( ;");
    return is(r, open, "(") ? read_function(r, open) : open;
}

static int past_initialiser(const reading *r, int at) {
    return whole_end_of_item(r->unit, at, whole_find(r->unit, at, r->end, ";"));
}

/* Reads the part of the declaration that starts here, and returns its end. */
static int read_part(reading *r, int at) {
    int past = past_attributes(r, at);
    if (past > at) {
        /* A variant's source spells __global__ as an attribute. */
        for (; at < past; at++) r->d->is_kernel |= is(r, at, "__global__");
        return past;
    }
    if (is(r, at, "struct class union enum")) return read_class(r, at);
    if (is(r, at, "operator")) return read_operator(r, at);
    if (is(r, at, "(")) return read_parentheses(r, at);
    if (is(r, at, "<")) return past_angles(r, at);
    if (is(r, at, ", = [ { :")) settle_name(r);
    if (is(r, at, "= :")) return past_initialiser(r, at + 1);
    if (is(r, at, ",")) *r = (reading){r->unit, r->d, r->end, 0, false};
    if (!r->is_done && whole_is_identifier(r->unit, at)) r->name = at;
    read_specifier(r, at);
    return whole_skip(r->unit, at);
}

static bool is_const_variable(const reading *r) {
    for (int at = r->d->name - 1; at >= r->d->head && !is(r, at, "*"); at--)
        if (is(r, at, "const __const__")) return true;
    return false;
}

static void read_ordinary(reading *r) {
    whole_declaration *d = r->d;
    int at = d->head;
    while (at < r->end && !is(r, at, ";")) at = read_part(r, at);
    d->end = at < r->end ? at + 1 : r->end;
    if (is(r, at, ";")) settle_name(r);
    if (d->kind == WHOLE_OTHER && d->name) d->kind = d->is_typedef ? WHOLE_ALIAS : WHOLE_VARIABLE;
    if (d->kind == WHOLE_VARIABLE) d->is_constant |= is_const_variable(r);
    whole_symbol *own_class =
        d->parent ? whole_name_of(r->unit, &r->unit->declarations[d->parent]) : d->owner;
    d->is_special |= d->kind == WHOLE_FUNCTION && r->unit->tokens[d->name].symbol == own_class;
    /* A macro that looks like a member function may declare data. */
    if (d->kind == WHOLE_FUNCTION && d->parent && d->name == d->first && !d->is_special)
        d->kind = WHOLE_OTHER;
}

/* `using a::b;`, `using a = b;` and `namespace a = b;` */
static void read_alias(reading *r) {
    whole_declaration *d = r->d;
    int end = whole_find(r->unit, d->head, r->end, ";");
    d->end = end + (end < r->end);
    d->kind = is(r, d->head + 1, "namespace") ? WHOLE_USING_NAMESPACE : WHOLE_ALIAS;
    if (d->kind == WHOLE_USING_NAMESPACE) return;
    int operator_word = whole_find(r->unit, d->head, end, "operator");
    d->is_special = operator_word < end;
    r->name = d->is_special                                 ? operator_word
              : is(r, past_attributes(r, d->head + 2), "=") ? d->head + 1
                                                            : end - 1;
    settle_name(r);
    if (d->owner) r->unit->tokens[d->name].is_name = false; /* it is a use of that name too */
}

void whole_read_declaration(whole_unit *unit, whole_declaration *d, int end) {
    reading r = {.unit = unit, .d = d, .end = end};
    int at = d->first;
    for (; is(&r, at, "template") && is(&r, at + 1, "<"); at = past_angles(&r, at + 1))
        d->is_specialisation = is(&r, at + 2, ">");
    d->head = at;
    if (is(&r, at, "using namespace")) {
        read_alias(&r);
    } else if (is(&r, at, "static_assert _Static_assert")) {
        d->kind = WHOLE_ASSERTION;
        d->end = whole_find(unit, at, end - 1, ";") + 1;
    } else {
        read_ordinary(&r);
        if (is(&r, at + is(&r, at, "extern"), "template")) d->kind = WHOLE_INSTANTIATION;
    }
    if (d->end <= d->first) d->end = d->first + 1;
    /* Even if the declaration was misread, a kernel in it must not be lost. */
    d->is_kernel |= whole_find(unit, d->first, d->end, "__global__") < d->end;
}
