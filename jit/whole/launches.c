/* Finds the instances of template kernels that the host code launches. It follows constants and
 * typedefs, the host's own templates, and arguments from which a type is deduced. An instance that
 * is missed is built when it is asked for. A wrong one could run in the right one's place, so a
 * name whose meaning is in doubt makes a miss, and after a miss the kernel's bare name is refused.
 */
#include "jit/whole/passes.h"

#include <string.h>

enum { MOST_PARAMETERS = 16, MOST_DEPTH = 6, MOST_STEPS = 1 << 22, LONGEST_NAME = 400 };
/* More than these are left to be built on demand, if the program allows that. */
enum { MOST_INSTANCES = 16, MOST_INSTANCES_WITH_VARIABLES = 256 };

/* A function of the host's, with the arguments of its template. */
typedef struct frame {
    whole_unit *unit;
    const whole_declaration *function;
    const whole_symbol *parameters[MOST_PARAMETERS];
    const char *arguments[MOST_PARAMETERS]; /* NULL where it is not known */
    int count, depth;
    bool is_guess;
    bool is_doubtful; /* another overload or specialisation may be the one that is called */
    long *steps;
} frame;

static bool has_steps(const frame *f, long count) { return (*f->steps -= count) > 0; }

/* What must stand before a name that is not local, for it to mean the same outside the function.
 * NULL if that is not known. */
static const char *qualifier_of(const frame *f, const whole_symbol *name) {
    whole_unit *unit = f->unit;
    const whole_declaration *function = f->function, *class = &unit->declarations[function->parent];
    for (const whole_declaration *d = class; d > unit->declarations;
         d = &unit->declarations[d->parent])
        if (whole_find(unit, d->first + 2, d->head, name->text.start) < d->head) return NULL;
    const whole_symbol *owner = function->parent ? whole_name_of(unit, class) : function->owner;
    const char *space = "";
    bool is_of_another_class = false;
    for (int at = name->last_name; at; at = unit->tokens[at].earlier_name) {
        const whole_declaration *d = &unit->declarations[unit->tokens[at].declaration];
        if (!has_steps(f, 1)) return NULL;
        if (owner && d->parent && whole_name_of(unit, &unit->declarations[d->parent]) == owner)
            return whole_format(&unit->owned, "%s%s::", function->space, owner->text.start);
        is_of_another_class |= owner && (d->parent || (*d->space && !owner->names_class));
        if (!d->parent && strlen(d->space) > strlen(space) &&
            !strncmp(d->space, function->space, strlen(d->space)))
            space = d->space;
    }
    return is_of_another_class ? NULL : space;
}

static void add_word(kiln_bytes *out, const char *text) {
    if (out->size && *text && !strchr("<:(", out->data[out->size - 1]) && !strchr("<>:,)", *text))
        whole_append(out, " ", 1);
    whole_append(out, text, strlen(text));
}

static bool spell(const frame *f, int from, int to, int depth, kiln_bytes *out);

static bool spell_local(const frame *f, int name, int depth, kiln_bytes *out) {
    const whole_unit *unit = f->unit;
    int start = whole_start_of_local(unit, f->function, name),
        end = whole_find(unit, name, f->function->end, ";");
    if (whole_is(unit, start, "typedef"))
        return end == name + 1 && whole_end_of_item(unit, start, name) == name &&
               spell(f, start + 1, name, depth, out);
    if (!whole_is(unit, name + 1, "=") ||
        whole_find(unit, start, name, "const constexpr using") == name)
        return false;
    end = whole_end_of_item(unit, name + 2, end);
    /* A narrower type, or a floating one, would change the value. */
    for (int at = start; at < name && !whole_is(unit, at + 1, "= ,"); at++)
        if (!whole_is(unit, at,
                      "const constexpr static auto bool int unsigned long std :: size_t "
                      "int32_t uint32_t int64_t uint64_t uint using"))
            return false;
    bool is_compound = end > name + 3 && !whole_is(unit, start, "using");
    add_word(out, is_compound ? "(" : "");
    bool ok = spell(f, name + 2, end, depth, out);
    add_word(out, is_compound ? ")" : "");
    return ok;
}

/* Whether the text that replaces a name keeps its meaning beside other tokens. */
static bool is_closed(const char *text) {
    text += *text == ' ';
    return *text == '(' || !strpbrk(text, "+-*/%&|^?!=[(");
}

/* Appends the tokens as they would be written outside the function, if they can be. */
static bool spell(const frame *f, int from, int to, int depth, kiln_bytes *out) {
    const whole_unit *unit = f->unit;
    for (int at = from; at < to; at++) {
        if (depth > MOST_DEPTH || out->size > LONGEST_NAME) return false;
        int number = 0;
        while (number < f->count && f->parameters[number] != unit->tokens[at].symbol) number++;
        bool is_free = whole_is_identifier(unit, at) && !whole_is(unit, at - 1, ":: .");
        bool is_parameter = is_free && number < f->count;
        int local =
            is_free && !is_parameter ? whole_find_local(unit, f->function, at, f->steps) : 0;
        if (local == WHOLE_IN_DOUBT) return false;
        const char *first = local          ? ""
                            : is_parameter ? f->arguments[number]
                            : is_free      ? qualifier_of(f, unit->tokens[at].symbol)
                                           : "";
        size_t start = out->size;
        if (!first || (local && !spell_local(f, local, depth + 1, out))) return false;
        add_word(out, first);
        if (!local && !is_parameter) add_word(out, whole_text(unit, at));
        if ((local || is_parameter) && to > from + 1 && !is_closed(kiln_bytes_text(out) + start))
            return false;
    }
    return from < to;
}

static int count_stars(const whole_unit *unit, int from, int to) {
    int count = 0;
    for (int at = from; at < to; at++) count += whole_is(unit, at, "* [");
    return count;
}

/* The type of a plain decimal number, or NULL. */
static const char *type_of_number(const char *text) {
    const char *suffix = text + strspn(text, "0123456789.");
    if (suffix == text) return NULL;
    if (strchr(text, '.'))
        return !*suffix ? "double" : whole_matches(suffix, "f F") ? "float" : NULL;
    return *suffix || suffix > text + strlen("999999999") ? NULL : "int";
}

/* The type of an argument that is a number, a cast or a local variable, less its `stars` and its
 * const. */
static bool spell_base_type(const frame *f, int at, int end, int stars, kiln_bytes *out) {
    const whole_unit *unit = f->unit;
    const char *number = at + 1 == end && !stars ? type_of_number(whole_text(unit, at)) : NULL;
    if (number) {
        add_word(out, number);
        return true;
    }
    int start = at + 1, last = unit->tokens[at].partner, first_star = start;
    if (whole_is(unit, at, "(")) {
        /* In a sum, only a pointer keeps its type. */
        if (!stars && whole_skip(unit, last + 1) != end) return false;
    } else {
        last = at + 1 == end || (stars && whole_is(unit, at + 1, "+"))
                   ? whole_find_local(unit, f->function, at, f->steps)
                   : 0;
        if (!last || last == WHOLE_IN_DOUBT) return false;
        start = whole_start_of_local(unit, f->function, last);
        for (first_star = last;
             whole_is(unit, first_star - 1, "* const restrict __restrict __restrict__");)
            first_star--;
    }
    while (whole_is(unit, start, "const static constexpr")) start++;
    int stop = start;
    while (stop < last && !whole_is(unit, stop, "* & const") && !whole_is(unit, stop + 1, ", = ["))
        stop++;
    return count_stars(unit, first_star, last) == stars && !whole_is(unit, start, "auto") &&
           spell(f, start, stop, 0, out);
}

/* Looks for a parameter such as `const T *p`. `open` is the `(` of the call. */
static bool deduce(const frame *f, const whole_declaration *callee, const whole_symbol *type,
                   int open, kiln_bytes *out) {
    const whole_unit *unit = f->unit;
    int close = unit->tokens[callee->parameters].partner, last = unit->tokens[open].partner;
    for (int at = callee->parameters + 1, given = open + 1; at < close && given < last;) {
        int end = whole_end_of_item(unit, at, close),
            given_end = whole_end_of_item(unit, given, last);
        out->size = 0;
        if (unit->tokens[at + whole_is(unit, at, "const")].symbol == type &&
            spell_base_type(f, given, given_end, count_stars(unit, at, end), out))
            return true;
        at = end + 1;
        given = given_end + 1;
    }
    return false;
}

/* The token after a name and any template arguments, or 0. */
static int past_arguments(const whole_unit *unit, int name) {
    return whole_is(unit, name + 1, "<") ? whole_past_angles(unit, name + 1) : name + 1;
}

static bool is_deduced(const whole_unit *unit, const whole_declaration *callee, int parameter) {
    for (int at = callee->parameters; at < unit->tokens[callee->parameters].partner; at++)
        if (unit->tokens[at].symbol == unit->tokens[parameter].symbol) return true;
    return false;
}

/* Works out the template's arguments for the use of its name at `use`, or for no use if that is 0.
 * Returns whether it knows them all. */
static bool bind_arguments(const frame *f, int use, frame *called) {
    whole_unit *unit = f->unit;
    const whole_declaration *callee = called->function;
    int past = past_arguments(unit, use);
    bool knows_all = past;
    int open =
        whole_is(unit, past, "<<<") ? whole_find(unit, past, f->function->end, ">>") : past - 2;
    while (past && whole_is(unit, open + 2, ">")) open++;
    open += 2;
    for (int at = callee->first + 2, given = use + 2; at < callee->head - 1; called->count++) {
        int end = whole_end_of_item(unit, at, callee->head - 1),
            name = whole_find(unit, at, end, "=") - 1;
        if (called->count == MOST_PARAMETERS) return false;
        kiln_bytes text = {0};
        bool is_given = given < past - 1, ok;
        if (!is_given && name + 1 < end && callee->is_kernel && !is_deduced(unit, callee, name))
            break; /* it has a default */
        if (is_given) {
            int given_end = whole_end_of_item(unit, given, past - 1);
            bool is_compound = !callee->is_kernel && given_end > given + 1 &&
                               !whole_is(unit, at, "typename class template");
            add_word(&text, is_compound ? "(" : "");
            ok = spell(f, given, given_end, 0, &text);
            /* One token may end both this list and the last argument's. */
            if (given_end == past - 1 && whole_is(unit, given_end, ">>")) add_word(&text, ">");
            add_word(&text, is_compound ? ")" : "");
            given = given_end + 1;
        } else {
            ok = use && past && whole_is(unit, open, "(") &&
                 deduce(f, callee, unit->tokens[name].symbol, open, &text);
            called->is_guess |= ok;
        }
        called->parameters[called->count] = unit->tokens[name].symbol;
        const char *argument = whole_keep(&unit->owned, &text);
        called->arguments[called->count] = ok ? argument : NULL;
        knows_all &= ok;
        at = end + 1;
    }
    return knows_all;
}

static void add_instance(const frame *kernel) {
    whole_unit *unit = kernel->unit;
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, "%s%s<", kernel->function->space,
                      whole_text(unit, kernel->function->name));
    for (int i = 0; i < kernel->count; i++)
        kiln_bytes_printf(&text, i ? ", %s" : "%s", kernel->arguments[i]);
    whole_append(&text, ">", 1);
    whole_instance instance = {whole_keep(&unit->owned, &text),
                               whole_name_of(unit, kernel->function), .is_guess = kernel->is_guess};
    WHOLE_EACH (whole_instance, each, unit->instances) {
        if (strcmp(each->name, instance.name) != 0) continue;
        each->is_guess &= instance.is_guess;
        return;
    }
    if (WHOLE_COUNT(unit->instances, whole_instance) < MOST_INSTANCES_WITH_VARIABLES)
        whole_append(&unit->instances, &instance, sizeof instance);
}

static bool has_rival(const whole_unit *unit, const whole_declaration *function) {
    for (int at = whole_name_of(unit, function)->last_name; at;
         at = unit->tokens[at].earlier_name) {
        const whole_declaration *other = &unit->declarations[unit->tokens[at].declaration];
        if (other != function && whole_has_body(other) && !other->is_kernel) return true;
    }
    return false;
}

static void visit(const frame *f) {
    whole_unit *unit = f->unit;
    const whole_declaration *d = f->function;
    if (f->depth > MOST_DEPTH || !has_steps(f, d->end - d->head)) return;
    unit->declarations[d - unit->declarations].is_visited = true;
    for (int at = d->body ? d->body : d->head; at < d->end; at++) {
        whole_symbol *name = unit->tokens[at].symbol;
        /* A kernel may share its name with the function that launches it. */
        bool is_call = name->host_template && !whole_is(unit, past_arguments(unit, at), "<<<");
        int template = is_call ? name->host_template : name->kernel_template;
        if (!template || !whole_is(unit, at + 1, "< <<< (")) continue;
        frame used = {unit, &unit->declarations[template], .depth = f->depth + 1,
                      .is_guess = f->depth > 0, .steps = f->steps};
        bool knows_all = bind_arguments(f, at, &used);
        used.is_doubtful = f->is_doubtful || (is_call && has_rival(unit, used.function));
        if (is_call) visit(&used);
        if (!is_call && knows_all) add_instance(&used);
        name->has_missed_instance |= !is_call && (!knows_all || f->is_doubtful);
    }
}

static void link_names(whole_unit *unit) {
    for (int at = 1; at < unit->token_count; at++) {
        const whole_declaration *d = &unit->declarations[unit->tokens[at].declaration];
        if (!unit->tokens[at].is_name && at != d->name) continue;
        unit->tokens[at].earlier_name = unit->tokens[at].symbol->last_name;
        unit->tokens[at].symbol->last_name = at;
    }
}

/* A program with such a variable cannot have an instance built later. */
static bool has_device_variable(const whole_unit *unit) {
    WHOLE_EACH_DECLARATION (d, unit)
        if (d->kind == WHOLE_VARIABLE && d->is_device && !d->is_constant &&
            whole_find(unit, d->first, d->end, "__shared__") == d->end)
            return true;
    return false;
}

void whole_find_instances(whole_unit *unit) {
    bool has_variable = has_device_variable(unit);
    /* A variant's source makes plain functions of the kernels. */
    if (whole_named(unit, "__global__")->macro || (*unit->job->request->instances && !has_variable))
        return;
    link_names(unit);
    long steps = MOST_STEPS;
    WHOLE_EACH_DECLARATION (d, unit)
        if (((whole_has_body(d) && (d->head == d->first || d->is_specialisation)) ||
             (d->kind == WHOLE_INSTANTIATION && !whole_name_of(unit, d)->names_kernel)) &&
            !d->is_device)
            visit(&(frame){unit, d, .steps = &steps});
    WHOLE_EACH_DECLARATION (d, unit) {
        if (!whole_has_body(d) || d->is_device || d->is_visited) continue;
        frame uncalled = {unit, d, .depth = 1, .steps = &steps};
        bind_arguments(&uncalled, 0, &uncalled);
        visit(&uncalled);
    }
    if (!has_variable && WHOLE_COUNT(unit->instances, whole_instance) > MOST_INSTANCES)
        unit->instances.size = 0;
}
