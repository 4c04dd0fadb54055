/* The words, numbers, literals and single marks of C text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct kiln_token {
    const char *start;
    size_t length; /* 0 at the end of the text */
} kiln_token;

/* The first token after any spaces. */
kiln_token kiln_text_token(const char *text);

static inline kiln_token kiln_text_after(kiln_token token) {
    return kiln_text_token(token.start + token.length);
}

/* Past white space, comments and the backslashes that join lines. */
const char *kiln_text_skip_blank(const char *text);
/* The same, but it stops at the newline that would end a directive. */
const char *kiln_text_skip_in_line(const char *text);

/* `choices` are tokens with spaces between them. */
bool kiln_text_is_any(kiln_token token, const char *choices);
bool kiln_text_is_word(kiln_token token);

/* The end of the text that matches `pattern` token by token, or NULL. */
const char *kiln_text_match(kiln_token token, const char *pattern);

/* For `(`, `[`, `{` or the `<` of a template's arguments, the token that closes it, or the end of
 * the text. Any other token gives itself. So does a `<` that nothing closes within its statement.
 */
kiln_token kiln_text_closing(kiln_token open);

/* All that lies between a bracket and the one that closes it, as one token. */
kiln_token kiln_text_inside(kiln_token open);

/* Takes the first item off a list with commas, without the blanks round it. False at the end. */
bool kiln_text_take_item(kiln_token *list, kiln_token *item);

/* The next token, past any blank. */
static inline kiln_token kiln_text_next(kiln_token token) {
    return kiln_text_token(kiln_text_skip_blank(token.start + token.length));
}

/* In a declaration, the parentheses after these words hold no part of the declarator. */
#define KILN_TEXT_OPAQUE "decltype typeof __typeof __typeof__ alignas __attribute __attribute__"

#define KILN_TEXT_KERNEL_MACROS "KILN_FOR KILN_KERNEL KILN_REDUCE KILN_SCAN KILN_SELECT_IF"
#define KILN_TEXT_NUMBERS "bool char short int long signed unsigned float double"

static inline bool kiln_text_is_name(kiln_token token) {
    return kiln_text_is_word(token) && (*token.start < '0' || *token.start > '9');
}

bool kiln_text_same(kiln_token a, kiln_token b);
