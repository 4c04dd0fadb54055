/* Finds where a function declares a name, from the tokens alone. It follows only plain
 * declarations. Anything else that may declare the name leaves its meaning in doubt. */
#include "jit/whole/passes.h"

static int before_declarator(const whole_unit *unit, int name) {
    int before = name - 1;
    while (whole_is(unit, before, "* & && restrict __restrict __restrict__")) before--;
    return before;
}

static bool is_plainly_declared(const whole_unit *unit, int at) {
    int before = before_declarator(unit, at);
    if (whole_is(unit, before, "struct class union enum")) return whole_is(unit, at + 1, "{ :");
    if (!whole_is(unit, at + 1, "= ; , ) [ { ( :")) return false;
    if (whole_is(unit, before, ",")) return before < at - 1 || whole_is(unit, at + 1, "= {");
    if (whole_is(unit, before, "::")) return whole_is(unit, at + 1, ";");
    return whole_is(unit, before, ">") ||
           (whole_is_word(unit->tokens[before].symbol) && !whole_is(unit, before, "return else"));
}

static bool is_body_of(const whole_unit *unit, int open, const char *keywords) {
    int at = open - 1;
    while (at && !whole_is(unit, at, "; { } )") && !whole_is(unit, at, keywords)) at--;
    return whole_is(unit, at, keywords);
}

int whole_start_of_local(const whole_unit *unit, const whole_declaration *function, int name) {
    int at = name;
    while (at > function->head &&
           !whole_is(unit, at - 1, name < function->body ? "( ," : "( ; { }"))
        at = whole_is(unit, at - 1, ") ]") ? unit->tokens[at - 1].partner : at - 1;
    return at;
}

/* The innermost bracket that is open at this token. */
static int enclosing(const whole_unit *unit, const whole_declaration *function, int name) {
    int at = name - 1;
    for (; at > function->head && !whole_is(unit, at, "( [ {"); at--)
        if (whole_is(unit, at, ") ] }") && unit->tokens[at].partner) at = unit->tokens[at].partner;
    return at;
}

/* As `b` in `int a{1}, b;`. */
static bool follows_declarator(const whole_unit *unit, int open, int name) {
    bool is_declaration = false;
    for (int at = open + 1; at < name; at = whole_skip(unit, at))
        is_declaration =
            !whole_is(unit, at, ";") &&
            (is_declaration || (whole_is_identifier(unit, at) && is_plainly_declared(unit, at)));
    return is_declaration;
}

/* As in `auto [a, b]`, `[b = 1]`, `decltype(a) b`, `struct {} b`, `v<v<T>> b` or `T (*b)[3]`. */
static bool may_be_declared(const whole_unit *unit, int open, int at) {
    if (whole_is(unit, open, "["))
        return whole_is(unit, before_declarator(unit, open), "auto") ||
               (whole_is(unit, before_declarator(unit, at), "[ ,") &&
                whole_is(unit, at + 1, "= { ("));
    if (!whole_is(unit, at + 1, "= ; , ) [ { ( :")) return false;
    int before = before_declarator(unit, at), partner = unit->tokens[before].partner;
    if (whole_is(unit, before, ")"))
        return partner && whole_is(unit, partner - 1, KILN_TEXT_OPAQUE);
    if (whole_is(unit, before, "}"))
        return partner && is_body_of(unit, partner, "struct class union enum");
    if (whole_is(unit, before, "("))
        return partner == at + 1 &&
               (whole_is(unit, at + 2, "[ ( = {") ||
                (whole_is(unit, at + 2, ";") && whole_is(unit, before - 1, KILN_TEXT_NUMBERS)));
    if (whole_is(unit, before, ","))
        return !is_plainly_declared(unit, at) && follows_declarator(unit, open, at);
    return whole_is(unit, before, ">>");
}

/* A name that a `for`, an `if` or a lambda declares in these parentheses surely holds within the
 * braces that follow them, or within a simple statement there. */
static bool surely_reaches(const whole_unit *unit, int open, int use) {
    int close = unit->tokens[open].partner;
    if (whole_is(unit, open - 1, "for if while") && use > close &&
        whole_find(unit, close + 1, use, "; {") == use)
        return true;
    return use < close || (whole_is(unit, close + 1, "{") && use < unit->tokens[close + 1].partner);
}

int whole_find_local(const whole_unit *unit, const whole_declaration *function, int use,
                     long *steps) {
    if ((*steps -= use - function->head) <= 0) return WHOLE_IN_DOUBT;
    for (int at = use - 1, enumeration = use; at > function->head; at--) {
        int closed = whole_is(unit, at, "}") ? unit->tokens[at].partner : 0;
        if (closed && is_body_of(unit, closed, "enum"))
            enumeration = closed; /* its names outlive its braces */
        else if (closed)
            at = closed;
        if (unit->tokens[at].symbol != unit->tokens[use].symbol) continue;
        if (at > enumeration) {
            if (whole_is(unit, at - 1, "{ ,")) return at;
            continue;
        }
        bool is_plain = is_plainly_declared(unit, at);
        bool needs_bracket = is_plain || whole_is(unit, before_declarator(unit, at), "[ ,");
        int open = needs_bracket ? enclosing(unit, function, at) : at;
        if ((*steps -= at - open) <= 0 || may_be_declared(unit, open, at)) return WHOLE_IN_DOUBT;
        if (!is_plain) continue;
        bool is_in_header = whole_is(unit, open, "(") && open != function->parameters;
        return !is_in_header || surely_reaches(unit, open, use) ? at : WHOLE_IN_DOUBT;
    }
    return 0;
}
