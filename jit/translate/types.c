/* Rewrites the types and variables that a device's compiler would lay out or store differently from
 * the host's. */
#include "jit/translate/passes.h"
#include "jit/wire/request.h"

#include <string.h>

static bool is_long_double_constant(kiln_token number) {
    char first = *number.start, last = number.start[number.length - 1];
    if ((first != '.' && (first < '0' || first > '9')) || (last != 'l' && last != 'L'))
        return false;
    bool is_hexadecimal = number.length > 1 && (number.start[1] | ' ') == 'x';
    for (size_t i = 0; i < number.length; i++)
        if (strchr(is_hexadecimal ? "pP" : ".eE", number.start[i])) return true;
    return false;
}

/* gcc writes DBL_MAX as ((double)1.79e308L). */
static bool is_narrowed_at_once(const text_unit *unit, int at) {
    if (text_is(unit, at - 1, "- +")) at--;
    return at > 2 && text_is(unit, at - 1, "( )") && text_is(unit, at - 2, "double float") &&
           !text_is(unit, at - 3, "long");
}

void text_refuse_odd_types(text_unit *unit) {
    static const char no_long_double[] =
        "a device has no long double, and would compute in double; write double, and constants "
        "without an L";
    for (int at = 1; at < unit->count - 1; at++) {
        const text_token *token = &unit->tokens[at];
        if (token->is_directive) continue;
        int other = text_next(unit, at);
        while (text_is(unit, other, "const volatile")) other = text_next(unit, other);
        if (text_is(unit, at, "long") ? text_is(unit, other, "double")
                                      : text_is(unit, at, "double") && text_is(unit, other, "long"))
            text_refuse(unit, at, other, no_long_double);
        else if (is_long_double_constant(token->text) && !is_narrowed_at_once(unit, at))
            text_refuse(unit, at, at, no_long_double);
        else if (unit->job->host & KILN_HAS_SHORT_WCHAR_ && text_is(unit, at, "wchar_t"))
            text_refuse(unit, at, at,
                        "a device's wchar_t has four bytes; write uint16_t, or compile without "
                        "-fshort-wchar");
        else if (unit->is_c && token->role == TEXT_RECORD && token->partner == at + 1)
            text_put_after(unit, at,
                           text_format(unit->job, "%s __none;",
                                       text_refusal(unit->job, "an empty struct has no size in C, "
                                                               "but has one on a device; give it "
                                                               "a member")));
    }
}

/* The end of an attribute, or of a header's macro that must stand for one. */
static int trailing_attribute_end(const text_unit *unit, const text_unit *file, int at) {
    int end = text_attribute_end(unit, at);
    if (end || unit->kind == TEXT_SOURCE || !text_is_name(unit, at) ||
        text_is(unit, at, "const volatile static typedef constexpr"))
        return end;
    int next = text_next(unit, at);
    end = text_is(unit, next, "(") && unit->tokens[next].partner ? unit->tokens[next].partner : at;
    kiln_token define = file->tokens[text_find_define(file, unit->tokens[at].text)].text;
    next = text_next(unit, end);
    bool precedes_name =
        text_is_name(unit, next) && text_is(unit, text_next(unit, next), "; , [ =");
    bool is_known = memmem(define.start, define.length, "__attribute", strlen("__attribute"));
    return is_known || (precedes_name && !text_find_define(file, unit->tokens[next].text)) ? end
                                                                                           : 0;
}

static int trailing_attributes_end(const text_unit *unit, const text_unit *file, int close) {
    int last = close;
    for (int end; (end = trailing_attribute_end(unit, file, text_next(unit, last)));) last = end;
    return last;
}

/* NVRTC ignores `struct {...} __attribute__((packed))`, but not the same after the keyword. */
void text_move_attributes(text_unit *unit, const text_unit *file) {
    for (int at = 1; at < unit->count - 1; at++) {
        const text_token *token = &unit->tokens[at];
        if (!token->partner ||
            (token->role != TEXT_RECORD && (token->role != TEXT_ENUM || unit->is_c)))
            continue;
        int close = token->partner, last = trailing_attributes_end(unit, file, close);
        if (last == close || text_is(unit, close + 1, "_Alignas alignas")) continue;
        text_put_after(unit, text_keyword_of(unit, at),
                       text_format(unit->job, TEXT_SPAN, close + 1, last));
        text_replace(unit, close, last, "}");
        unit->tokens[close].is_respelt = true;
    }
}

static bool mentions_packing(const text_unit *unit, int first, int last) {
    for (int at = first; at <= last; at++)
        if (text_is(unit, at, "packed __packed__")) return true;
    return false;
}

/* In a macro's body the name may be a parameter. */
static const char *name_from(text_unit *unit, const char *prefix, int at) {
    return text_format(unit->job, "%s%s%.*s", prefix, unit->is_macro_body ? "##" : "",
                       TEXT_SPELL(unit, at));
}

/* In C an enumeration is an integer type, unsigned unless a constant is negative, and its constants
 * are ints. So the constants are declared apart from the type. The type is chosen from two probe
 * copies of the enumeration. One needs more than 32 bits only if a constant is negative, which
 * gives the sign. The other is as small as the constants allow, which gives the size. */
static void define_as_integer(text_unit *unit, int keyword, int open) {
    int close = unit->tokens[open].partner, last = close, tag = text_previous(unit, open);
    for (int end; (end = text_attribute_end(unit, text_next(unit, last)));) last = end;
    bool has_tag = tag != keyword && text_is_name(unit, tag);
    int follower = text_next(unit, last);
    if (!has_tag && text_is(unit, follower, ";") && unit->tokens[keyword].statement == keyword)
        return;
    const char *type = text_format(unit->job, "__kiln_enum_%d_%d", unit->number, keyword);
    if (has_tag || (unit->is_macro_body && text_is_name(unit, follower)))
        type =
            name_from(unit, has_tag ? "__kiln_enum_" : "__kiln_enum_of_", has_tag ? tag : follower);
    bool is_small = unit->job->host & KILN_HAS_SHORT_ENUMS_ ||
                    mentions_packing(unit, keyword, open) || mentions_packing(unit, close, last);
    const char *body = text_format(unit->job, TEXT_SPAN, open + 1, close - 1);
    const char *probe = text_format(unit->job, "__KILN_PASTE(%s, _probe)", type);
    text_hoist(
        unit, keyword,
        text_format(unit->job,
                    "struct %s { enum __signs { __top = ~0u, __zero = 0, %s }; struct __in { "
                    "enum %s __sizes { %s }; }; }; enum { %s }; typedef "
                    "__kiln::__enumeration<%s> %s; ",
                    probe, body, is_small ? "__attribute__((__packed__))" : "", body, body, probe,
                    type));
    text_replace(unit, keyword, last, text_is(unit, follower, ";") ? "" : type);
    unit->needs_helpers = true;
}

static bool is_inside_enumeration(const text_unit *unit, int at) {
    while ((at = unit->tokens[at].parent))
        if (unit->tokens[at].role == TEXT_ENUM) return true;
    return false;
}

void text_type_enumerations(text_unit *unit) {
    for (int at = 1; at < unit->count - 1; at++) {
        if (!text_is(unit, at, "enum") || is_inside_enumeration(unit, at)) continue;
        int head = text_next(unit, at);
        for (int end; (end = text_attribute_end(unit, head));) head = text_next(unit, end);
        int open = text_is_name(unit, head) ? text_next(unit, head) : head;
        bool is_definition = unit->tokens[open].role == TEXT_ENUM && unit->tokens[open].partner;
        if (text_is(unit, head, "class struct") || text_is(unit, open, "##")) continue;
        if (!unit->is_c) {
            if (is_definition && unit->job->host & KILN_HAS_SHORT_ENUMS_)
                text_put_after(unit, at, "__attribute__((__packed__))");
        } else if (is_definition) {
            define_as_integer(unit, at, open);
        } else if (open != head && !(text_is(unit, open, ":") && text_is_name(unit, open + 1))) {
            text_replace(unit, at, head, name_from(unit, "__kiln_enum_", head));
        }
    }
}

/* A static variable in the kernel's own body is allowed, since it has one copy, as it would on the
 * host. */
static bool is_in_kernel(const text_unit *unit, int at) {
    while (unit->tokens[at].is_in_block) at = unit->tokens[at].parent;
    for (int head = unit->tokens[at].statement; head < at; head++)
        if (text_is(unit, head, "__global__ __KILN_INDEX_KERNEL " KILN_TEMPLATE_BODY)) return true;
    return false;
}

/* The name that the declarator from `at` declares, or 0 if it is a function's. */
static int declared_name(const text_unit *unit, int at, int end) {
    int name = 0;
    while (at < end && !text_is(unit, at, "= [")) {
        int attribute = text_attribute_end(unit, at), inner = text_next(unit, at);
        if (text_is(unit, at, "(") && text_is(unit, inner, "*"))
            return declared_name(unit, inner, unit->tokens[at].partner);
        if (text_is(unit, at, "(") && !text_is(unit, name, "__typeof__ typeof decltype")) return 0;
        if (!attribute && text_is_name(unit, at)) name = at;
        at = attribute ? text_next(unit, attribute) : text_skip(unit, at);
    }
    return name;
}

static bool is_shared(const text_unit *unit, int first, int end) {
    for (int at = first; at < end; at++)
        if (text_is(unit, at, "__shared__") ||
            kiln_text_match(unit->tokens[at].text, "__attribute((, unused))"))
            return true;
    return false;
}

/* Checks that helpers' static variables are const. The compiler's reply tells that only for
 * variables at file scope. */
void text_check_statics(text_unit *unit) {
    for (int at = 1; at < unit->count - 1; at++) {
        const text_token *token = &unit->tokens[at];
        bool is_local = unit->tokens[token->parent].role == TEXT_BLOCK ||
                        (unit->is_macro_body && !token->parent);
        if (!is_local || !text_is(unit, at, "static") || is_in_kernel(unit, at)) continue;
        int end = text_find_end(unit, at, ";");
        if (!text_is(unit, end, ";") || is_shared(unit, token->statement, end)) continue;
        for (int first = at, comma; first < end; first = text_next(unit, comma)) {
            comma = text_find_end(unit, first, unit->is_c ? ", ;" : ";");
            int name = declared_name(unit, first, comma);
            if (!name || text_is(unit, name - 1, "##")) break;
            const char *message =
                text_format(unit->job, TEXT_MUTABLE_VARIABLE, TEXT_SPELL(unit, name));
            text_put_after(
                unit, end,
                text_format(unit->job,
                            "static_assert(__kiln::__is_constant<decltype(%.*s)>, \"%s\");",
                            TEXT_SPELL(unit, name), text_refusal(unit->job, message)));
            unit->needs_helpers = true;
        }
    }
}
