/* Reads the names that __PRETTY_FUNCTION__ gives to types, values and functions. */
#include "runtime/source/cpp_kernel.h"

#include <stdio.h>
#include <string.h>

enum { MOST_DEPTH = 32 };

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }
static const char *end_of(kiln_token token) { return token.start + token.length; }

void kiln_spelling_plain(const char *name, kiln_bytes *out) {
    static const char *const dropped[] = {"{anonymous}::", "(anonymous namespace)::", "__1::"};
    for (const char *at = name; *at;) {
        size_t length = 0;
        for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++)
            if (!strncmp(at, dropped[i], strlen(dropped[i]))) length = strlen(dropped[i]);
        if (!length) kiln_bytes_add(out, at, length = *at == ' ' ? 1 : kiln_text_token(at).length);
        at += length;
    }
}

kiln_token kiln_spelling_arguments(const char *function) {
    for (const char *at = function; (at = strstr(at, " [")); at++) {
        kiln_token open = kiln_text_token(at), list = kiln_text_inside(open);
        if (strcmp(end_of(list), "]") != 0) continue;
        size_t skipped = strncmp(list.start, "with ", strlen("with ")) ? 0 : strlen("with ");
        return (kiln_token){list.start + skipped, list.length - skipped};
    }
    return (kiln_token){"", 0};
}

/* Whether Clang's name for a class may be that of a function's own. Its mangling is Z, the
 * function, E and the name. */
static bool may_be_local(const char *mangled, kiln_token word) {
    if (!mangled || is(word, KILN_TEXT_NUMBERS " void const volatile true false")) return false;
    char ending[256];
    snprintf(ending, sizeof ending, "E%zu%.*s", word.length, (int)word.length, word.start);
    const char *local = strchr(mangled + strspn(mangled, "FvPNKZ"), 'Z');
    return !*mangled || (local && strstr(local, ending));
}

/* Clang rounds a floating-point argument to seven digits. */
static bool is_rounded(const kiln_cpp_kernel_ *kernel, kiln_token word) {
    return kernel->mangled && kiln_text_is_word(word) && memchr(word.start, '.', word.length);
}

bool kiln_spelling_is_usable(const kiln_cpp_kernel_ *kernel, kiln_token text) {
    if (!text.length || strchr("{<", *text.start)) return false;
    for (kiln_token word = kiln_text_token(text.start); word.start < end_of(text);
         word = kiln_text_after(word))
        if (kiln_text_match(word, ") ::") || kiln_text_match(word, "( lambda at") ||
            kiln_text_match(word, "< lambda (") || kiln_text_match(word, "( unnamed") ||
            kiln_text_match(word, "< unnamed") || is(word, "__vector") ||
            is_rounded(kernel, word) ||
            (kiln_text_is_name(word) && may_be_local(kernel->mangled, word)))
            return false;
    return true;
}

bool kiln_spelling_is_number(kiln_token text) {
    return strchr("0123456789-", *text.start) || end_of(text)[-1] == '\'' || is(text, "true false");
}

bool kiln_spelling_is_type(kiln_token text) {
    kiln_token first = kiln_text_token(text.start);
    return !kiln_spelling_is_number(text) && !is(first, "( &") &&
           (is(first, KILN_TEXT_NUMBERS " void const volatile") ||
            strchr(">*&])", end_of(text)[-1]) || memchr(text.start, '*', text.length));
}

/* For "a::b<c, d>" gives "b", and "c, d" in `arguments`. Empty for any other kind of type. */
static kiln_token template_of(kiln_token type, kiln_token *arguments) {
    kiln_token name = {"", 0};
    for (kiln_token token = kiln_text_token(type.start); token.start < end_of(type);
         name = token, token = kiln_text_next(token)) {
        if (!is(token, "<")) continue;
        *arguments = kiln_text_inside(token);
        if (end_of(*arguments) + 1 == end_of(type)) return name;
        break;
    }
    return (kiln_token){"", 0};
}

static bool ends_in_star(kiln_token type) { return type.length > 1 && end_of(type)[-1] == '*'; }

static kiln_token without_last(kiln_token text) {
    do text.length--;
    while (text.length > 1 && end_of(text)[-1] == ' ');
    return text;
}

static void match(kiln_token written, kiln_token spelt, kiln_spelling_pair *pair, void *state,
                  int depth) {
    while (ends_in_star(written) && ends_in_star(spelt))
        written = without_last(written), spelt = without_last(spelt);
    if (kiln_text_is_name(written) && kiln_text_token(written.start).length == written.length) {
        pair(state, written, spelt);
        return;
    }
    kiln_token ours, theirs, name = template_of(written, &ours);
    if (!name.length || !kiln_text_same(name, template_of(spelt, &theirs))) return;
    /* A pack would put the later arguments out of step. */
    while (depth < MOST_DEPTH && kiln_text_take_item(&ours, &written) &&
           kiln_text_take_item(&theirs, &spelt) && written.length && end_of(written)[-1] != '.')
        match(written, spelt, pair, state, depth + 1);
}

void kiln_spelling_match(kiln_token written, kiln_token spelt, kiln_spelling_pair *pair,
                         void *state) {
    match(written, spelt, pair, state, 0);
}
