/* Learns from a failed compile. Names alone reach too much, so a declaration with an error is first
 * taken to be the host's, and is reduced. If the compiler then misses it, it comes back, and its
 * errors are the user's. */
#include "base/names.h"
#include "jit/text/messages.h"
#include "jit/whole/passes.h"

#include <stdlib.h>
#include <string.h>

typedef struct place {
    kiln_token file;
    long line;
} place;

typedef struct error {
    const char *words;  /* its first line, from after "error: " */
    const char *detail; /* all of it */
    place at;
} error;

/* The "file:12" or "file:12:5" with which a line starts, before `end`. */
static place read_place(const char *line, const char *end) {
    for (const char *at = line; (at = memchr(at, ':', (size_t)(end - at))); at++) {
        size_t length = strspn(at + 1, "0123456789");
        const char *rest = at + 1 + strspn(at + 1, "0123456789:");
        if (length && rest[-1] == ':' && *rest == ' ')
            return (place){{line, (size_t)(at - line)}, strtol(at + 1, NULL, 10)};
    }
    return (place){{"", 0}, 0};
}

/* Once NVRTC has skipped some text, its errors may be about what it skipped. */
static void read_errors(const char *log, kiln_bytes *owned, kiln_bytes *out) {
    const char *lost = strstr(log, "parsing restarts here");
    for (const char *line = log, *end; *line && (!lost || line < lost); line = end) {
        const char *words = kiln_message_read(line, &end);
        if (!words && whole_matches(line, "ptxas*"))
            words = memmem(line, (size_t)(end - line), "function '", strlen("function '")) ? line
                                                                                           : NULL;
        if (!words) continue;
        error found = {whole_format(owned, "%.*s", (int)strcspn(words, "\n"), words),
                       whole_format(owned, "%.*s", (int)(end - line), line),
                       read_place(line, words)};
        whole_append(out, &found, sizeof found);
    }
}

static bool is_file(kiln_token file, const char *name) {
    if (strlen(name) != file.length) return false;
    /* A #line cannot hold control characters. */
    for (size_t i = 0; i < file.length; i++)
        if (name[i] != file.start[i] && (unsigned char)name[i] >= ' ') return false;
    return true;
}

static bool says(const error *e, const char *text) { return strstr(e->words, text); }

static bool is_about_missing_body(const error *e) {
    return says(e, "never defined") || says(e, "but not defined") || says(e, "ptxas fatal") ||
           says(e, "undefined symbol") || says(e, "undefined hidden symbol");
}

/* If such a declaration were reduced, the error would go, and the kernel would be wrong. */
static bool is_final(const error *e, const whole_declaration *d) {
    if (d->kind == WHOLE_ASSERTION)
        return says(e, "assertion failed") || says(e, "static_assert failed");
    if (d->kind == WHOLE_USING_NAMESPACE || (d->kind == WHOLE_ALIAS && d->owner))
        return !kiln_message_is_about_unknown_name(e->words) && !says(e, "namespace name");
    return whole_has_body(d) && d->is_device &&
           (says(e, "redefinition") || says(e, "already been defined"));
}

/* The lower it is, the likelier it is that the declaration is the host's. */
static int rank_of(const whole_declaration *d) {
    if (whole_has_body(d) && !d->form) return d->is_device ? 2 : 0;
    return d->kind == WHOLE_CLASS ? 3 : d->is_device ? 2 : 1;
}

/* The declaration, or the class around it, that can be reduced; or NULL. */
static whole_declaration *reducible(const whole_unit *unit, int number, const error *e) {
    for (; number; number = unit->declarations[number].parent) {
        whole_declaration *d = &unit->declarations[number];
        if (d->is_needed || is_final(e, d)) return NULL;
        if (whole_lesser_form(unit, d) > d->form) return d;
    }
    return NULL;
}

/* Adds the numbers of the tokens on the line that the compiler got something for. */
static void find_on_line(const whole_unit *unit, place where, kiln_bytes *out) {
    WHOLE_EACH (const whole_piece, piece, unit->pieces) {
        if (where.line < piece->line || where.line > piece->last_line ||
            !is_file(where.file, piece->file))
            continue;
        for (int at = piece->first; at < piece->first + piece->count; at++)
            if (unit->tokens[at].is_kept || unit->tokens[at].after)
                whole_append(out, &at, sizeof at);
    }
}

/* Adds the numbers of the likeliest causes on the line, and returns whether there are any. */
static bool blame_line(const whole_unit *unit, place where, const error *e, kiln_bytes *out) {
    kiln_bytes present = {0};
    find_on_line(unit, where, &present);
    size_t before = out->size;
    for (int rank = 0; rank < 4 && out->size == before; rank++) {
        int last = 0;
        WHOLE_EACH (const int, at, present) {
            if (unit->tokens[*at].declaration == last) continue;
            last = unit->tokens[*at].declaration;
            const whole_declaration *d = reducible(unit, last, e);
            if (d && rank_of(d) == rank)
                whole_append(out, &(int){(int)(d - unit->declarations)}, sizeof(int));
        }
    }
    kiln_bytes_free(&present);
    return out->size > before;
}

/* Where the line says that a template was used, in NVRTC's words or in Clang's. */
static place read_use(const char *line) {
    const char *end = strchrnul(line, '\n');
    size_t length = (size_t)(end - line);
    const char *at = memmem(line, length, " at line ", strlen(" at line "));
    if (!at)
        return memmem(line, length, "requested here", strlen("requested here"))
                   ? read_place(line, end)
                   : (place){{"", 0}, 0};
    char *rest;
    long number = strtol(at + strlen(" at line "), &rest, 10);
    const char *file = strncmp(rest, " of ", strlen(" of ")) ? end : rest + strlen(" of ");
    return (place){{file, file < end ? (size_t)(end - file) : 0}, number};
}

/* An error in a template may be the fault of the code that uses it. */
static bool blame(const whole_unit *unit, const error *e, kiln_bytes *out) {
    if (is_about_missing_body(e)) return false;
    if (blame_line(unit, e->at, e, out)) return true;
    for (const char *line = e->detail; (line = strchr(line, '\n'));) {
        place use = read_use(++line);
        if (!use.file.length) use.file = e->at.file;
        if (use.line && blame_line(unit, use, e, out)) return true;
    }
    return false;
}

static void reduce(whole_unit *unit, whole_declaration *d) {
    d->reduced = whole_lesser_form(unit, d);
    /* A member may have been blamed only for being on the same line. */
    WHOLE_EACH_DECLARATION (member, unit)
        if (&unit->declarations[member->parent] == d) member->reduced = WHOLE_INTACT;
    if (d->kind != WHOLE_VARIABLE || d->parent) return;
    /* NVRTC would take an `extern` that is left alone for a variable whose value is zero. */
    WHOLE_EACH_DECLARATION (other, unit)
        if (other->kind == WHOLE_VARIABLE && !other->parent && !other->is_needed &&
            whole_name_of(unit, other) == whole_name_of(unit, d) && !strcmp(other->space, d->space))
            other->reduced = WHOLE_DECLARED;
}

/* Errors in device code may follow from others, so it is reduced last. If the build is sure to
 * fail, it is not reduced at all, and its errors stay in the log. */
static bool reduce_causes(whole_unit *unit, const kiln_bytes *errors) {
    kiln_bytes causes = {0};
    bool spares_device = false, has_reduced = false;
    WHOLE_EACH (const error, e, *errors) spares_device |= !blame(unit, e, &causes) && e->at.line;
    WHOLE_EACH (const int, number, causes) spares_device |= !unit->declarations[*number].is_device;
    WHOLE_EACH (const int, number, causes) {
        if (spares_device && unit->declarations[*number].is_device) continue;
        reduce(unit, &unit->declarations[*number]);
        has_reduced = true;
    }
    kiln_bytes_free(&causes);
    return has_reduced;
}

/* NVRTC's linker gives mangled names, in which a name follows its length. */
static bool mentions(const error *e, kiln_token name) {
    for (const char *at = e->words; name.length && (at = strstr(at, name.start)); at++) {
        bool is_first = at == e->words;
        if (!is_first && at[-1] >= '0' && at[-1] <= '9' && says(e, "_Z")) return true;
        if ((is_first || !kiln_is_word_character(at[-1])) &&
            !kiln_is_word_character(at[name.length]))
            return true;
    }
    return false;
}

/* Some of NVRTC's messages, such as "type name is not allowed", name nothing. They are then given
 * the names on their lines. */
static void add_names(const whole_unit *unit, kiln_bytes *owned, const kiln_bytes *errors) {
    WHOLE_EACH (error, e, *errors) {
        if (!says(e, "not allowed") || strpbrk(e->words, "\"'")) continue;
        kiln_bytes present = {0}, words = {0};
        find_on_line(unit, e->at, &present);
        kiln_bytes_printf(&words, "%s:", e->words);
        WHOLE_EACH (const int, at, present) kiln_bytes_printf(&words, " %s", whole_text(unit, *at));
        e->words = whole_keep(owned, &words);
        kiln_bytes_free(&present);
    }
}

static bool is_missed(const whole_unit *unit, const whole_declaration *d,
                      const kiln_bytes *errors) {
    WHOLE_EACH (const error, e, *errors) {
        if (mentions(e, whole_name_of(unit, d)->text) || (d->is_special && says(e, "_Z")))
            return true;
        for (int at = d->head; d->kind != WHOLE_FUNCTION && at < d->end; at++)
            if (unit->tokens[at].after && mentions(e, unit->tokens[at].symbol->text)) return true;
    }
    return false;
}

/* The first attempt gives the compiler only what nvcc would take for device code. */
static bool turn_to_dialect(whole_unit *unit, const kiln_bytes *errors) {
    bool is_wanted = false;
    WHOLE_EACH_DECLARATION (d, unit)
        is_wanted |= whole_is_withheld(unit, d) && !whole_needs_host_argument(unit, d) &&
                     is_missed(unit, d, errors);
    if (!is_wanted || unit->is_dialect) return false;
    WHOLE_EACH_DECLARATION (d, unit) d->reduced = WHOLE_INTACT;
    return unit->is_dialect = true;
}

static bool restore_missed(whole_unit *unit, const kiln_bytes *errors, bool is_device) {
    bool has_restored = false;
    WHOLE_EACH_DECLARATION (d, unit) {
        if (!d->reduced || !d->is_reached || d->is_device != is_device ||
            whole_needs_host_argument(unit, d) || !is_missed(unit, d, errors))
            continue;
        d->reduced = WHOLE_INTACT;
        d->is_needed = has_restored = true;
    }
    return has_restored;
}

/* With `all_guesses`, drops those whose arguments were worked out and not read. */
static bool drop_instances(whole_unit *unit, const kiln_bytes *errors, bool all_guesses) {
    bool has_dropped = false;
    long line = 1;
    WHOLE_EACH (whole_instance, instance, unit->instances) {
        bool is_wrong = all_guesses && instance->is_guess;
        WHOLE_EACH (const error, e, *errors)
            is_wrong |= e->at.line == line && is_file(e->at.file, WHOLE_INSTANCES_FILE);
        has_dropped |= is_wrong && !instance->is_dropped;
        instance->is_dropped |= is_wrong;
        line++;
    }
    return has_dropped;
}

/* Clang's error about a `throw()` names no function. Kiln's `pow` is `__kiln_pow`. */
static bool is_subject(const whole_unit *unit, const whole_declaration *d, const error *e) {
    if (says(e, "exception specification"))
        return whole_is(unit, whole_skip(unit, d->parameters), "throw noexcept");
    return mentions(e, whole_name_of(unit, d)->text) ||
           (whole_is(unit, d->name, "pow") && says(e, "__kiln_pow"));
}

/* The prototype that the error is about, or NULL if that is not sure. */
static whole_declaration *find_prototype(const whole_unit *unit, const error *e) {
    kiln_bytes present = {0};
    find_on_line(unit, e->at, &present);
    whole_declaration *found = NULL;
    int count = 0;
    WHOLE_EACH (const int, at, present) {
        whole_declaration *d = &unit->declarations[unit->tokens[*at].declaration];
        if (d->name != *at || d->kind != WHOLE_FUNCTION || !is_subject(unit, d, e)) continue;
        found = d;
        count++;
    }
    kiln_bytes_free(&present);
    return count == 1 && !found->body && !found->is_needed ? found : NULL;
}

/* Kiln's own functions, such as `sqrt`, have no `extern "C"` or `throw()`. A prototype that clashes
 * with one of them has the same parameters, so no call can miss it. */
static bool omit_prototypes_of_built_ins(whole_unit *unit, const kiln_bytes *errors) {
    bool has_omitted = false;
    WHOLE_EACH (const error, e, *errors) {
        if (!kiln_message_is_about_built_ins_prototype(e->detail)) continue;
        whole_declaration *d = find_prototype(unit, e);
        if (d) d->reduced = WHOLE_OMITTED;
        has_omitted |= d != NULL;
    }
    return has_omitted;
}

bool whole_react(whole_unit *unit, const char *log) {
    kiln_bytes owned = {0}, errors = {0};
    read_errors(log, &owned, &errors);
    add_names(unit, &owned, &errors);
    bool has_changed = omit_prototypes_of_built_ins(unit, &errors) ||
                       reduce_causes(unit, &errors) || drop_instances(unit, &errors, false) ||
                       restore_missed(unit, &errors, true) || turn_to_dialect(unit, &errors) ||
                       drop_instances(unit, &errors, true) || restore_missed(unit, &errors, false);
    kiln_bytes_free(&errors);
    whole_release(&owned);
    return has_changed;
}
