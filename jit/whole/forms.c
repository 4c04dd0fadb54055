/* What is left of a declaration that kernels seem to reach, but that only the host can compile. Its
 * name stays, so that a real use is an error and cannot find another declaration. */
#include "jit/whole/headers.h"
#include "jit/whole/passes.h"

static void keep(whole_unit *unit, int from, int to) {
    for (int at = from; at < to; at++) unit->tokens[at].is_kept = true;
}

static void put_after(whole_unit *unit, int at, const char *text) {
    const char *before = unit->tokens[at].after;
    unit->tokens[at].after = before ? whole_format(&unit->owned, "%s%s", before, text) : text;
}

/* A variable's name becomes an incomplete class. A type's becomes a template, since a parameter of
 * an incomplete class would let a call choose another overload. */
static void stand_in_for(whole_unit *unit, const whole_declaration *d, int name) {
    const char *format = d->kind != WHOLE_ALIAS ? "struct"
                         : d->parent            ? "template <class> struct"
                                                : "extern \"C++\" template <class> struct";
    put_after(unit, name, whole_format(&unit->owned, " %s %s;", format, whole_text(unit, name)));
}

static void keep_names(whole_unit *unit, const whole_declaration *d) {
    bool has_head = d->kind == WHOLE_CLASS && d->tag;
    if (has_head) {
        int end = d->body ? d->body : d->end - 1;
        keep(unit, d->first, d->head);
        keep(unit, d->key, end);
        put_after(unit, end - 1, ";");
    }
    for (int at = d->head; at < d->end; at++) {
        const whole_token *token = &unit->tokens[at];
        if ((token->is_name || at == d->name) && &unit->declarations[token->declaration] == d &&
            !(has_head && token->symbol == unit->tokens[d->tag].symbol))
            stand_in_for(unit, d, at);
    }
}

static void keep_prototype(whole_unit *unit, const whole_declaration *d) {
    int end = d->body ? d->body : d->end;
    keep(unit, d->first, end);
    if (d->body) put_after(unit, end - 1, ";");
    if (d->form != WHOLE_RETYPED) return;
    for (int at = d->head; at < d->name; at++)
        unit->tokens[at].is_kept = whole_is(unit, at, "static friend virtual");
    put_after(unit, d->name - 1, " void ");
}

static void keep_scope(whole_unit *unit, const whole_declaration *d) {
    int open = whole_find(unit, d->body, d->end, "{");
    put_after(unit, d->key, " namespace ");
    keep(unit, d->tag, d->tag + 1);
    keep(unit, open, open + 1);
    keep(unit, unit->tokens[open].partner, unit->tokens[open].partner + 1);
}

/* A class that lost all its constructors could be laid out otherwise as a base. */
static void replace_constructor(whole_unit *unit, const whole_declaration *d) {
    if (d->kind != WHOLE_FUNCTION || !d->parent || !d->is_special ||
        whole_is(unit, d->name, "operator"))
        return;
    put_after(unit, d->name,
              whole_format(&unit->owned, " %s(void (&)(char (&)[%d]));", whole_text(unit, d->name),
                           d->name));
}

/* A constant expression may pass by a `throw`, which no device's compiler takes. */
static void replace_throws(whole_unit *unit, const whole_declaration *d) {
    for (int at = d->body; at < d->end; at++) {
        if (!whole_is(unit, at, "throw")) continue;
        put_after(unit, at, " __kiln_thrown()");
        unit->tokens[at].symbol->uses |= WHOLE_CALLED;
        for (int end = whole_find(unit, at, d->end, "; : , ) }"); at < end; at++)
            unit->tokens[at].is_kept = false;
    }
}

/* nvcc takes `cast<T>::run<N>(x)` without the `template` that C++ asks for. */
static void add_template_keywords(whole_unit *unit, const whole_declaration *d) {
    for (int at = d->body; at < d->end; at++)
        if (unit->tokens[at].symbol->names_member_template && whole_is(unit, at - 1, "::") &&
            whole_is(unit, at - 2, "> >>") && whole_is(unit, at + 1, "<"))
            put_after(unit, at - 1, "template ");
}

void whole_keep_form(whole_unit *unit, const whole_declaration *d) {
    if (d->form == WHOLE_OMITTED)
        replace_constructor(unit, d);
    else if (d->form == WHOLE_SCOPE)
        keep_scope(unit, d);
    else if (d->form)
        (d->kind == WHOLE_FUNCTION ? keep_prototype : keep_names)(unit, d);
    else
        for (int at = d->first; at < d->end; at++)
            unit->tokens[at].is_kept = &unit->declarations[unit->tokens[at].declaration] == d;
    if (d->form || !whole_has_body(d)) return;
    if (d->is_constant) replace_throws(unit, d);
    add_template_keywords(unit, d);
}

void whole_unlink_bodiless(whole_unit *unit) {
    WHOLE_EACH_DECLARATION (d, unit) {
        if (d->kind != WHOLE_FUNCTION || d->is_kernel || (d->body && !d->form)) continue;
        /* A class's table of virtual functions needs even those that nothing calls. */
        if (d->is_virtual && d->body && !d->is_special && d->form && d->form <= WHOLE_RETYPED &&
            !whole_name_of(unit, d)->uses)
            unit->tokens[d->body - 1].after = " { for (;;) __trap(); }";
        bool is_defined = whole_name_of(unit, d)->uses & WHOLE_DEFINED;
        for (int at = d->head; at < d->name; at++) {
            bool is_linkage = whole_is(unit, at, "inline __inline __inline__ __forceinline__") ||
                              whole_is(unit, at, d->parent ? "" : "static");
            if ((is_linkage && (d->body || !is_defined)) ||
                (d->body && whole_is(unit, at, "constexpr")) ||
                (!d->is_device && whole_is(unit, at, "__host__")))
                unit->tokens[at].is_kept = false;
        }
    }
}

bool whole_needs_host_argument(const whole_unit *unit, const whole_declaration *d) {
    if (d->kind != WHOLE_FUNCTION || d->is_device || d->is_kernel || d->is_virtual) return false;
    if (d->parent && whole_name_of(unit, d)->is_probed) return false;
    int close = unit->tokens[d->parameters].partner;
    return whole_has_host_type(unit, d->parameters,
                               whole_find(unit, d->parameters + 1, close, "="));
}

static whole_form lesser_function(const whole_unit *unit, const whole_declaration *d) {
    if (d->body && !d->form) return WHOLE_DECLARED;
    if (d->is_virtual) return d->form;
    bool is_called = d->is_special || d->is_specialisation ||
                     whole_name_of(unit, d)->uses & WHOLE_CALLED ||
                     whole_name_of(unit, d)->is_probed;
    bool is_repeat = d->owner && !d->is_specialisation;
    if (!is_called || is_repeat || whole_needs_host_argument(unit, d)) return WHOLE_OMITTED;
    return d->is_special || d->is_specialisation || d->name == d->head ? d->form : WHOLE_RETYPED;
}

static whole_form lesser_class(const whole_unit *unit, const whole_declaration *d) {
    if (d->form)
        return d->is_specialisation && whole_has_host_type(unit, d->tag, d->body) ? WHOLE_OMITTED
                                                                                  : d->form;
    /* With no tag, or with a name after its body, it is data of the class that it is in. */
    if (d->parent) return !d->is_typedef && (!d->tag || d->name) ? d->form : WHOLE_DECLARED;
    bool is_plain =
        d->key == d->first && d->tag && !d->name && !d->owner && whole_is(unit, d->body, "{");
    return is_plain && whole_name_of(unit, d)->uses & WHOLE_QUALIFIES ? WHOLE_SCOPE
                                                                      : WHOLE_DECLARED;
}

whole_form whole_lesser_form(const whole_unit *unit, const whole_declaration *d) {
    if (d->is_needed || d->is_kernel || (d->is_device && !unit->has_host_code)) return d->form;
    switch (d->kind) {
    case WHOLE_FUNCTION: return lesser_function(unit, d);
    case WHOLE_VARIABLE:
        if (d->is_device && whole_name_of(unit, d)->uses) return d->form;
        return d->parent && !d->is_static ? d->form : WHOLE_DECLARED;
    case WHOLE_ALIAS: return d->parent && d->owner ? WHOLE_OMITTED : WHOLE_DECLARED;
    case WHOLE_CLASS: return lesser_class(unit, d);
    case WHOLE_USING_NAMESPACE:
    case WHOLE_ASSERTION: return unit->has_host_code ? WHOLE_OMITTED : d->form;
    default: return d->form;
    }
}
