/* Finds the scopes, and the declarations in them. It knows no types, and accepts any tokens. */
#include "jit/whole/headers.h"
#include "jit/whole/passes.h"

#include <string.h>

enum { MOST_DEPTH = 256 };

typedef struct scope {
    const char *space;
    int parent, depth;
} scope;

/* Returns false if some bracket has no partner. */
static bool match_brackets(whole_unit *unit) {
    kiln_bytes stack = {0};
    bool is_balanced = true;
    for (int at = 1; at < unit->token_count; at++) {
        if (whole_is(unit, at, "( [ {")) whole_append(&stack, &at, sizeof at);
        if (!whole_is(unit, at, ") ] }")) continue;
        int open = stack.size ? ((const int *)(stack.data + stack.size))[-1] : 0;
        if (!whole_is(unit, open,
                      whole_is(unit, at, ")")   ? "("
                      : whole_is(unit, at, "]") ? "["
                                                : "{")) {
            is_balanced = false;
            continue;
        }
        stack.size -= sizeof at;
        unit->tokens[open].partner = at;
        unit->tokens[at].partner = open;
    }
    is_balanced &= !stack.size;
    kiln_bytes_free(&stack);
    return is_balanced;
}

static int add(whole_unit *unit, const whole_declaration *declaration) {
    whole_append(&unit->declaration_list, declaration, sizeof *declaration);
    unit->declarations = (whole_declaration *)unit->declaration_list.data;
    for (int at = declaration->first; at < declaration->end; at++)
        unit->tokens[at].declaration = unit->declaration_count;
    return unit->declaration_count++;
}

/* A host class may have a member type that is a plain number. */
static bool gives_member_type(const whole_unit *unit, const whole_declaration *d) {
    for (int at = d->head; at < d->end; at++)
        if (whole_is(unit, at, "::") &&
            whole_matches(whole_text(unit, at + 1),
                          "value_type size_type difference_type result_type rep type"))
            return true;
    return false;
}

static void record_names(whole_unit *unit, int number) {
    const whole_declaration *d = &unit->declarations[number];
    whole_symbol *name = whole_name_of(unit, d);
    name->names_class |= d->kind == WHOLE_CLASS && !d->is_specialisation;
    name->names_kernel |= d->is_kernel && d->name;
    unit->has_kernel |= d->is_kernel;
    name->names_helper |= d->is_device && !d->is_kernel;
    if (whole_has_body(d) && d->head > d->first && !d->is_specialisation) {
        if (d->is_kernel)
            name->kernel_template = number;
        else if (!d->is_device)
            name->host_template = number;
    }
    name->names_member_template |= d->parent && d->kind == WHOLE_FUNCTION && d->head > d->first;
    name->is_declared_inside |= d->parent && (d->kind == WHOLE_CLASS || d->kind == WHOLE_ALIAS);
    for (int at = d->first + 1; at < d->head; at++)
        unit->tokens[at].symbol->is_declared_inside |= whole_is(unit, at - 1, "typename class ...");
    if (d->parent || d->is_specialisation || (d->kind == WHOLE_ALIAS && d->owner)) return;
    name->names_host_type = d->kind == WHOLE_ALIAS && !d->key && !name->is_declared &&
                            !gives_member_type(unit, d) &&
                            whole_has_host_type(unit, d->head, d->end);
    for (int at = d->first; at < d->end; at++)
        unit->tokens[at].symbol->is_declared |= unit->tokens[at].is_name;
    unit->has_host_code |= whole_has_body(d) && !d->is_kernel && whole_is(unit, d->name, "main");
}

static void read_scope(whole_unit *unit, int at, int end, scope where);

static int read_declaration(whole_unit *unit, int at, int end, scope where) {
    whole_declaration d = {.first = at, .parent = where.parent, .space = where.space};
    whole_read_declaration(unit, &d, end);
    int number = add(unit, &d);
    record_names(unit, number);
    int open = d.kind == WHOLE_CLASS && d.body ? whole_find(unit, d.body, d.end, "{") : 0;
    if (open && open < d.end && where.depth < MOST_DEPTH)
        read_scope(unit, open + 1, unit->tokens[open].partner,
                   (scope){where.space, number, where.depth + 1});
    return d.end;
}

/* The `{` of the namespace or the `extern "C"` block that starts here, or 0. */
static int start_of_block(const whole_unit *unit, int at, int end) {
    if (whole_is(unit, at, "extern") && *whole_text(unit, at + 1) == '"')
        return whole_is(unit, at + 2, "{") ? at + 2 : 0;
    if (!whole_is(unit, at + whole_is(unit, at, "inline"), "namespace")) return 0;
    int open = whole_find(unit, at, end, "{ = ;");
    return open < end && whole_is(unit, open, "{") ? open : 0;
}

static int read_block(whole_unit *unit, int at, int open, scope where) {
    for (; at < open; at++) {
        if (!whole_is(unit, at, "namespace ::") || !whole_is_identifier(unit, at + 1)) continue;
        unit->tokens[at + 1].symbol->is_declared_inside = true;
        where.space = whole_format(&unit->owned, "%s%s::", where.space, whole_text(unit, at + 1));
    }
    where.depth++;
    read_scope(unit, open + 1, unit->tokens[open].partner, where);
    return unit->tokens[open].partner + 1;
}

/* What lies between the declarations belongs to the scope. */
static void read_scope(whole_unit *unit, int at, int end, scope where) {
    while (at < end) {
        int open = where.parent || where.depth >= MOST_DEPTH ? 0 : start_of_block(unit, at, end);
        if (open)
            at = read_block(unit, at, open, where);
        else if (whole_is(unit, at, "public private protected") && whole_is(unit, at + 1, ":"))
            at += 2;
        else if (whole_is(unit, at, "_Pragma") && whole_is(unit, at + 1, "("))
            at = whole_skip(unit, at + 1);
        else
            at = read_declaration(unit, at, end, where);
    }
}

void whole_read_declarations(whole_unit *unit) {
    add(unit, &(whole_declaration){.space = ""});
    for (int at = 1; at < unit->token_count; at++)
        unit->has_host_code |= whole_is(unit, at, "<<<") && !whole_is(unit, at - 1, "operator");
    unit->is_balanced = match_brackets(unit);
    for (int at = 1, end = 0; at < unit->token_count; at++) {
        if (at >= end && whole_is(unit, at, "decltype")) end = whole_skip(unit, at + 1);
        unit->tokens[at].symbol->is_probed |= at < end && whole_is(unit, at - 1, ". -> ::");
    }
    if (unit->is_balanced) read_scope(unit, 1, unit->token_count, (scope){.space = ""});
}
