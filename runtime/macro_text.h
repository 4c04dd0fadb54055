/* The text that the single-source macros quote: one line of C that the host compiler accepted, with
 * its macros expanded and no comments. */
#pragma once

#include "base/bytes.h"

typedef struct kiln_token {
    const char *start;
    size_t length; /* 0 at the end of the text */
} kiln_token;

/* The first word, number, quoted literal or other character after any spaces. */
kiln_token kiln_text_token(const char *text);

/* `choices` are tokens with spaces between them. */
bool kiln_text_is_any(kiln_token token, const char *choices);
bool kiln_text_is_word(kiln_token token);

/* Appends the text, with device spellings for the host's expansions of NULL, assert, KILN_UNROLL
 * and <tgmath.h>. Each statement gets a line of its own, numbered `line`, so that an error quotes
 * only that statement. Unless `file` is "", it is the text of the macro's file, and the statements
 * that are found there get their true numbers. */
void kiln_text_translate(const char *text, int line, const char *file, kiln_bytes *out);

/* The first use of a name that has a meaning only in a block of threads. */
kiln_token kiln_text_find_block_name(const char *text);

/* The name of the first variable that has static storage and is not const. */
kiln_token kiln_text_find_mutable(const char *text);
