/* Which of a kernel's names are its own variables. */
#include "jit/text/scope.h"

#include <string.h>

#define NO_TYPE                                                                                    \
    "return else do case goto new delete throw sizeof const volatile typename struct and or not "  \
    "__extension__"

enum { MOST_DEPTH = 64 };

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }

/* `type` is the last token before it that is not `*` or `&`. */
static bool is_declared(kiln_token type, kiln_token before, kiln_token name) {
    kiln_token after = kiln_text_next(name);
    bool has_value = is(after, "=") && after.start[1] != '=';
    return is(type, KILN_TEXT_NUMBERS " auto") || (has_value && is(before, "* & > ,")) ||
           (kiln_text_is_name(before) && !is(before, NO_TYPE) &&
            strncmp(before.start, "__KILN", strlen("__KILN")) != 0 &&
            (has_value || is(after, "; , [ ( { )") || (is(after, ":") && after.start[1] != ':')));
}

/* A declaration in parentheses also reaches the statement or the body that follows them. */
static const char *end_of_reach(kiln_token open) {
    kiln_token token = kiln_text_closing(open);
    if (!is(open, "(")) return token.start;
    for (token = kiln_text_next(token); token.length && !is(token, "; { ) ] }");)
        token = kiln_text_next(is(token, "<") ? token : kiln_text_closing(token));
    return kiln_text_closing(token).start;
}

bool kiln_scope_binds(const char *code, kiln_token word) {
    kiln_token opens[MOST_DEPTH], type = {"", 0}, before = type;
    int depth = 0;
    for (kiln_token token = kiln_text_next((kiln_token){code, 0});
         token.length && token.start <= word.start; token = kiln_text_next(token)) {
        if (kiln_text_same(token, word) && is_declared(type, before, token) &&
            (!depth || word.start < end_of_reach(opens[depth - 1])))
            return true;
        if (is(token, "( [ {") && depth == MOST_DEPTH) return false;
        if (is(token, "( [ {")) opens[depth++] = token;
        if (is(token, ") ] }") && depth) depth--;
        if (!is(token, "* &")) type = token;
        before = token;
    }
    return false;
}
