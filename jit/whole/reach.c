/* Decides what the kernels reach. It goes by names alone: a name that is used keeps all that has
 * that name, in every namespace, so no overload or specialisation is missed. */
#include "jit/whole/headers.h"
#include "jit/whole/passes.h"
#include "jit/whole/preprocess.h"

#include <string.h>

static void use(const whole_token *token) {
    bool is_member = whole_token_is(token - 1, ". ->");
    token->symbol->uses |= WHOLE_USED | (is_member ? 0 : WHOLE_USED_ALONE) |
                           (whole_token_is(token + 1, "( <") ? WHOLE_CALLED : 0);
    if (whole_token_is(token + 1, "::") && !token[2].is_name)
        token->symbol->uses |= WHOLE_QUALIFIES;
    if (whole_token_is(token - 1, "::") && whole_token_is(token - 2, "thrust"))
        token->symbol->uses |= WHOLE_OF_THRUST;
}

static void use_text(whole_unit *unit, const char *text) {
    kiln_bytes tokens = {0};
    whole_expand_text(unit, text, &tokens);
    WHOLE_EACH (const whole_token, token, tokens)
        token->symbol->uses |= WHOLE_USED | WHOLE_USED_ALONE;
    kiln_bytes_free(&tokens);
}

static bool is_own(const whole_unit *unit, const whole_declaration *d, int at) {
    return &unit->declarations[unit->tokens[at].declaration] == d;
}

static bool has_used_name(const whole_unit *unit, const whole_declaration *d) {
    unsigned use = d->parent || (d->owner && d->owner->names_class) ? WHOLE_USED : WHOLE_USED_ALONE;
    if (whole_name_of(unit, d)->uses & use) return true;
    int end = whole_has_body(d) ? d->first : d->end;
    for (int at = d->head; at < end;
         at = d->kind == WHOLE_ALIAS || whole_is(unit, at, "(") ? at + 1 : whole_skip(unit, at))
        if (unit->tokens[at].is_name && unit->tokens[at].symbol->uses & use) return true;
    return false;
}

/* Counts the user's classes that the declaration's head names: those that are used, or all. */
static int count_classes(const whole_unit *unit, const whole_declaration *d, bool only_used) {
    int count = 0;
    for (int at = d->head; at < (d->body ? d->body : d->end); at++) {
        const whole_symbol *symbol = unit->tokens[at].symbol;
        count += symbol->names_class && (!only_used || symbol->names_class_in_use);
    }
    return count;
}

/* The language or a library can use these with no mention of their names. */
static bool is_implicit(const whole_unit *unit, const whole_declaration *d) {
    if (d->is_specialisation && !whole_name_of(unit, d)->is_declared)
        return !whole_is(unit, d->tag, "hash");
    return d->is_special ||
           (d->kind == WHOLE_FUNCTION && whole_is(unit, d->name, "begin end get swap"));
}

static bool is_used_implicitly(const whole_unit *unit, const whole_declaration *d) {
    if (is_implicit(unit, d)) return count_classes(unit, d, true) || !count_classes(unit, d, false);
    return unit->has_library && d->kind == WHOLE_FUNCTION && d->is_device &&
           count_classes(unit, d, true);
}

/* Without a __device__ a member function is most likely the host's. */
static bool is_member_wanted(const whole_unit *unit, const whole_declaration *d) {
    return d->kind != WHOLE_FUNCTION || d->is_device || d->is_constant || d->is_special ||
           d->is_virtual || unit->is_dialect || has_used_name(unit, d);
}

/* The host may write a device variable that no kernel names. Where nothing shows that a file has
 * host code, all of its device code is compiled. */
static bool is_root(const whole_unit *unit, const whole_declaration *d) {
    if (d->is_kernel || d->kind == WHOLE_ASSERTION) return true;
    /* The namespaces within std are all the host's. */
    if (d->kind == WHOLE_USING_NAMESPACE)
        return !whole_is(unit, d->head + 2, "std") || !whole_is(unit, d->head + 3, "::");
    if (!unit->has_host_code && (d->is_device || d->kind == WHOLE_OTHER)) return true;
    if (d->is_specialisation || d->kind == WHOLE_INSTANTIATION)
        return whole_name_of(unit, d)->names_kernel;
    return d->is_device && (d->kind == WHOLE_VARIABLE || d->kind == WHOLE_CLASS) && !d->is_extern &&
           d->head == d->first && whole_find(unit, d->first, d->end, "__shared__") == d->end;
}

static bool needs_no_object(const whole_declaration *d) {
    if (d->kind == WHOLE_CLASS || d->kind == WHOLE_ALIAS)
        return !d->key || !d->name || d->is_typedef;
    return d->is_static && (d->kind == WHOLE_FUNCTION || d->is_constant);
}

static bool is_reached(const whole_unit *unit, const whole_declaration *d) {
    whole_form outer = unit->declarations[d->parent].form;
    if (d->parent)
        return (outer == WHOLE_INTACT || (outer == WHOLE_SCOPE && needs_no_object(d))) &&
               is_member_wanted(unit, d);
    if (d->kind == WHOLE_CLASS && !d->body && whole_name_of(unit, d)->names_scope) return false;
    if (is_root(unit, d)) return true;
    if (d->kind == WHOLE_INSTANTIATION || d->kind == WHOLE_OTHER ||
        d->kind == WHOLE_USING_NAMESPACE)
        return false;
    if (d->owner && d->owner->names_class && d->kind != WHOLE_ALIAS)
        return d->owner->names_class_in_use && is_member_wanted(unit, d);
    return (!d->is_special && has_used_name(unit, d)) || is_used_implicitly(unit, d);
}

/* If such a function stayed, the kernel's address would be ambiguous. */
static bool launches_its_namesake(const whole_unit *unit, const whole_declaration *d) {
    const whole_symbol *name = whole_name_of(unit, d);
    return d->kind == WHOLE_FUNCTION && !d->parent && name->names_kernel && !name->names_helper;
}

static bool lacks_device(const whole_unit *unit, const whole_declaration *d) {
    if (unit->is_dialect || d->is_device || d->is_kernel) return false;
    if (d->kind == WHOLE_VARIABLE && !d->parent && whole_has_host_type(unit, d->head, d->end))
        return true;
    if (d->is_constant || (d->is_specialisation && whole_name_of(unit, d)->names_kernel))
        return false;
    return whole_has_body(d) || (d->kind == WHOLE_VARIABLE && !d->parent) ||
           launches_its_namesake(unit, d);
}

bool whole_is_withheld(const whole_unit *unit, const whole_declaration *d) {
    if (d->is_reached) return lacks_device(unit, d);
    return d->parent && unit->declarations[d->parent].form == WHOLE_INTACT;
}

static whole_form form_of(const whole_unit *unit, const whole_declaration *d) {
    if (whole_needs_host_argument(unit, d) ||
        (lacks_device(unit, d) && launches_its_namesake(unit, d)))
        return WHOLE_OMITTED;
    whole_form form = !d->reduced && lacks_device(unit, d) ? WHOLE_DECLARED : d->reduced;
    if (d->is_virtual && !d->is_device && !d->is_special &&
        whole_has_host_type(unit, d->head, d->name))
        form = WHOLE_RETYPED;
    /* Its class or its namespace has declared it already. */
    bool is_repeat = d->owner && !d->is_specialisation && d->kind != WHOLE_ALIAS;
    return form && is_repeat ? WHOLE_OMITTED : form;
}

static void take(whole_unit *unit, whole_declaration *d) {
    d->is_reached = true;
    d->form = form_of(unit, d);
    whole_keep_form(unit, d);
    if (d->kind == WHOLE_CLASS && d->body && !d->form)
        whole_name_of(unit, d)->names_class_in_use = true;
    if (whole_has_body(d) && !d->form) whole_name_of(unit, d)->uses |= WHOLE_DEFINED;
    for (int at = d->first; at < d->end; at++)
        if (unit->tokens[at].is_kept && !unit->tokens[at].is_name && is_own(unit, d, at))
            use(&unit->tokens[at]);
}

static void start_again(whole_unit *unit) {
    WHOLE_EACH (whole_symbol *, each, unit->symbols) {
        (*each)->uses = 0;
        (*each)->names_class_in_use = (*each)->names_scope = false;
    }
    WHOLE_EACH_DECLARATION (d, unit) {
        d->is_reached = false;
        d->form = WHOLE_OMITTED;
        whole_name_of(unit, d)->names_scope |= d->reduced == WHOLE_SCOPE;
    }
    for (int at = 1; at < unit->token_count; at++) {
        unit->tokens[at].is_kept = !unit->tokens[at].declaration;
        unit->tokens[at].after = NULL;
    }
    for (const char *const *name = unit->job->request->instances; *name; name++)
        use_text(unit, *name);
    WHOLE_EACH (const whole_instance, instance, unit->instances)
        if (!instance->is_dropped) use_text(unit, instance->name);
}

void whole_select(whole_unit *unit) {
    start_again(unit);
    /* Most uses follow their declarations, but members follow their class. */
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 1 - unit->declaration_count; i < unit->declaration_count; i++) {
            whole_declaration *d = &unit->declarations[i < 0 ? -i : i];
            if (!i || d->is_reached || !is_reached(unit, d)) continue;
            take(unit, d);
            has_grown = true;
        }
    }
    whole_unlink_bodiless(unit);
}

bool whole_wants_library(const whole_unit *unit, const whole_piece *include) {
    WHOLE_EACH (whole_symbol *const, each, unit->symbols)
        if (((*each)->uses || (*each)->is_tested) &&
            whole_matches((*each)->text.start, include->signs))
            return true;
    return false;
}
