/* Reading a directive, which is one token of a unit. */
#pragma once

#include "jit/translate/unit.h"

#define TEXT_IF "if ifdef ifndef"
#define TEXT_ELIF "elif elifdef elifndef"

/* The token after `token` in the directive; empty at its end. */
static inline kiln_token text_directive_next(kiln_token directive, kiln_token token) {
    const char *at = kiln_text_skip_blank(token.start + token.length);
    const char *end = directive.start + directive.length;
    return at < end ? kiln_text_token(at) : (kiln_token){end, 0};
}

static inline kiln_token text_directive_keyword(kiln_token directive) {
    return text_directive_next(directive, (kiln_token){directive.start, 1});
}

/* If the token is a directive with one of these keywords, returns the first token after the
 * keyword. */
kiln_token text_directive_subject(const text_unit *unit, int at, const char *keywords);

/* Returns a #line's number, or 0 for another directive. `*file` gets its quoted file, or an empty
 * token. */
int text_line_directive(kiln_token directive, kiln_token *file);

/* The file that a token is in, as messages name it. */
const char *text_file_of(const text_unit *unit, int at);

/* What an #include names, without its quotes or brackets; empty for any other token. */
kiln_token text_included_name(const text_unit *unit, int at);

/* The unit's first #define of the name, or 0. */
int text_find_define(const text_unit *unit, kiln_token name);

static inline bool text_same(kiln_token a, kiln_token b) { return kiln_text_same(a, b); }
