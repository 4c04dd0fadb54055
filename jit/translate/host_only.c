#include "jit/translate/host_only.h"

#include "base/hash.h"
#include "jit/translate/declarations.h"

#include <string.h>

/* `body` includes a constructor's initialisers. Each is 0 if there is none. */
typedef struct function {
    int name, open, body, last;
} function;

static function read_function(const text_unit *unit, int start) {
    function found = {.name = text_declared_name(unit, start)};
    int at = text_next(unit, found.name);
    if (text_is(unit, found.name, "operator"))
        at = text_find_end(unit, text_skip(unit, at), "(");
    else if (text_is(unit, at, "<"))
        at = text_past_angles(unit, at);
    if (!found.name || !text_is(unit, at, "(")) return (function){0};
    found.open = at;
    found.body = at = text_find_end(unit, at, "; = : {");
    while (text_is(unit, found.body, ":") && text_is(unit, at, ": { ,") &&
           !(text_is(unit, at, "{") && text_is(unit, text_previous(unit, at), ") }")))
        at = text_find_end(unit, text_skip(unit, at), "{");
    found.last = text_is(unit, at, "{") ? unit->tokens[at].partner : 0;
    if (!found.last) found.body = 0;
    return found;
}

static bool has_lost_body(const text_unit *unit, function which) {
    return which.body && unit->tokens[which.body].through == which.last;
}

/* The `{` of the class that the declaration defines, or 0. */
static int class_body(const text_unit *unit, int start) {
    int at = text_past_template(unit, start);
    if (text_is(unit, at, "typedef")) at = text_next(unit, at);
    if (!text_is(unit, at, "struct class union") || read_function(unit, start).open) return 0;
    at = text_find_end(unit, at, "; = {");
    return text_is(unit, at, "{") ? at : 0;
}

/* The start of the innermost member of a class that holds the token, or else `start` itself. */
static int member_of(const text_unit *unit, int start, int target) {
    int open = class_body(unit, start);
    if (!open || target <= open || target >= unit->tokens[open].partner) return start;
    for (int first = text_next(unit, open), last;; first = text_next(unit, last)) {
        if (text_is(unit, first, "public protected private"))
            last = text_next(unit, first);
        else if (!(last = read_function(unit, first).last))
            last = text_find_end(unit, first, ";");
        if (last >= target) return member_of(unit, first, target);
    }
}

static bool is_qualified(const text_unit *unit, int name) {
    int previous = text_previous(unit, name);
    return text_is(unit, text_is(unit, previous, "~") ? text_previous(unit, previous) : previous,
                   "::");
}

/* Puts a type that no kernel has in place of a name such as std::vector<T>. The same spelling gives
 * the same type, so that overloads stay apart and overrides still match. */
static bool replace_type(text_unit *unit, int at) {
    int first = at, last = at;
    while (text_is(unit, first - 1, "::") && text_is_name(unit, first - 2)) first -= 2;
    while (last < unit->count - 3 && text_is(unit, last + 1, ":: <"))
        last = text_is(unit, last + 1, "<") ? text_past_angles(unit, last + 1) - 1 : last + 2;
    bool is_parameters_name =
        text_is(unit, last + 1, ", ) =") && !text_is(unit, first - 1, "( , = < const");
    if (is_parameters_name || unit->tokens[first].instead || last >= unit->count - 1) return false;
    text_unit_at(unit->job, 0)->needs_helpers = true;
    if (text_is(unit, first - 1, "=")) {
        text_replace(unit, first, text_find_end(unit, first, ",") - 1, "__kiln::__host_value()");
        return true;
    }
    kiln_hash hash = {0};
    for (int each = first; each <= last; each++)
        hash =
            kiln_hash_extend(hash, unit->tokens[each].text.start, unit->tokens[each].text.length);
    if (text_is(unit, first - 1, "typename")) first--;
    text_replace(unit, first, last,
                 text_format(unit->job, "__kiln::__host_type<%uu> ", (unsigned)hash.low64));
    return true;
}

/* Of the standard library's types, devices have only these and the traits. */
static bool is_host_type(const text_unit *unit, int at) {
    kiln_token name = unit->tokens[at].text;
    return text_is(unit, at - 1, "::") && text_is(unit, at - 2, "std") &&
           !text_is(unit, at,
                    "pair initializer_list numeric_limits enable_if conditional decay common_type "
                    "declval array tuple complex") &&
           strncmp(name.start, "is_", 3) != 0 && strncmp(name.start, "remove_", 7) != 0 &&
           !kiln_text_is_any((kiln_token){name.start + name.length - 2, 2}, "_t _v");
}

/* A C++ function keeps its declaration, so that calls choose the same overload as on the host. */
static bool keep_declaration(text_error error, int start, function failed) {
    text_unit *unit = error.unit;
    int end = failed.body ? failed.body : unit->tokens[failed.open].partner;
    bool has_changed = false;
    for (int at = start + 2; at < end; at++)
        if (is_host_type(unit, at)) has_changed |= replace_type(unit, at);
    if (error.at < end && text_is_about_unknown_name(&error) && text_is_name(unit, error.at))
        has_changed = has_changed || replace_type(unit, error.at);
    if (!failed.body || has_lost_body(unit, failed) || (!has_changed && error.at < end))
        return has_changed;
    text_replace(unit, failed.body, failed.last, ";");
    return true;
}

/* A member that has no part in its class's layout. */
static bool drop_member(text_unit *unit, int start) {
    int first = text_past_template(unit, start);
    if (text_is(unit, first, "inline")) first = text_next(unit, first);
    if (!text_is(unit, first, "using typedef static") || unit->tokens[start].instead) return false;
    text_replace(unit, start, text_find_end(unit, start, ";"), "");
    return true;
}

static bool drop_declaration(text_unit *unit, int start, int name) {
    bool is_function = read_function(unit, start).open, is_member = is_qualified(unit, name);
    /* Without a specialisation or one of its overloads, the compiler would choose another. */
    bool has_others = text_is(unit, text_next(unit, start + 1), ">") ||
                      text_is(unit, name + 1, "<") ||
                      (is_function && !is_member && text_is(unit, name, "operator"));
    /* What starts with its name is a macro's call, and may well be an assertion. */
    if (name == start || unit->tokens[start].poison ||
        (has_others && (is_function || text_is(unit, start, "template"))))
        return false;
    bool may_be_overloaded = text_is(unit, start, "using") ? is_member : is_function && !is_member;
    unit->tokens[start].poison =
        may_be_overloaded
            ? text_format(unit->job, "#undef %.*s\n#define %.*s(...) " TEXT_WITHOUT "%.*s\n",
                          TEXT_SPELL(unit, name), TEXT_SPELL(unit, name), TEXT_SPELL(unit, name))
            : "";
    return true;
}

static bool must_stay(const text_unit *unit, int start, int name) {
    int end = text_find_end(unit, start, "; { __global__ __KILN_INDEX_KERNEL");
    return !name || !strncmp(unit->tokens[name].text.start, "__kiln", strlen("__kiln")) ||
           unit->tokens[end].role == TEXT_SCOPE ||
           text_is(unit, end, "__global__ __KILN_INDEX_KERNEL");
}

text_omission text_leave_out(text_error error, bool takes_all) {
    text_unit *unit = error.unit;
    int start = text_declaration_of(unit, error.at);
    if (!start || must_stay(unit, start, text_declared_name(unit, start)))
        return (text_omission){0};
    int part = takes_all || unit->is_c ? start : member_of(unit, start, error.at);
    int name = text_declared_name(unit, part);
    function failed = read_function(unit, part);
    bool is_declared = failed.open && !is_qualified(unit, name) && !takes_all && !unit->is_c;
    bool has_changed = is_declared     ? keep_declaration(error, part, failed)
                       : part == start ? drop_declaration(unit, start, name)
                                       : drop_member(unit, part);
    return has_changed ? (text_omission){error, unit->tokens[name].text, is_declared}
                       : (text_omission){0};
}
