#include "jit/text/token.h"

#include "base/names.h"

#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static const char *past_quoted(const char *at) {
    const char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        if (*at == '\\' && at[1]) at += 1 + (at[1] == '\r' && at[2] == '\n');
    return at + (*at == quote);
}

/* From the quote of C++'s R"mark(...)mark". */
static const char *past_raw(const char *quote) {
    size_t length = strcspn(quote + 1, "( \n");
    if (quote[1 + length] != '(') return past_quoted(quote);
    for (const char *at = quote + 2 + length; (at = strchr(at, ')')); at++)
        if (!strncmp(at + 1, quote + 1, length) && at[1 + length] == '"') return at + length + 2;
    return past_quoted(quote);
}

static const char *past_number(const char *at) {
    for (at++;; at++) {
        bool is_sign = (*at == '+' || *at == '-') && strchr("eEpP", at[-1]);
        bool is_separator = *at == '\'' && kiln_is_word_character(at[1]);
        if (!is_sign && !is_separator && *at != '.' && !kiln_is_word_character(*at)) return at;
    }
}

kiln_token kiln_text_token(const char *text) {
    while (*text == ' ') text++;
    const char *end = text;
    if (*text == '"' || *text == '\'') {
        end = past_quoted(text);
    } else if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) {
        end = past_number(text);
    } else if (*text == 'R' && text[1] == '"') {
        end = past_raw(text + 1);
    } else {
        while (kiln_is_word_character(*end)) end++;
        end += end == text && *text;
    }
    return (kiln_token){text, (size_t)(end - text)};
}

const char *kiln_text_skip_in_line(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\f\v");
        if (*text == '\\' && (text[1] == '\n' || text[1] == '\r')) {
            text += 2 + (text[1] == '\r' && text[2] == '\n');
        } else if (*text == '/' && text[1] == '/') {
            for (; *text && *text != '\n'; text++)
                if (*text == '\\') text += text[1] == '\n' ? 1 : !strncmp(text, "\\\r\n", 3) * 2;
        } else if (*text == '/' && text[1] == '*') {
            const char *end = strstr(text + 2, "*/");
            text = end ? end + 2 : strchr(text, '\0');
        } else {
            return text;
        }
    }
}

const char *kiln_text_skip_blank(const char *text) {
    while (*(text = kiln_text_skip_in_line(text)) == '\n') text++;
    return text;
}

bool kiln_text_is_any(kiln_token token, const char *choices) {
    if (!token.length) return false;
    for (const char *at = choices; (at = strchr(at, *token.start)); at++)
        if ((at == choices || at[-1] == ' ') && !strncmp(at, token.start, token.length) &&
            (at[token.length] == ' ' || !at[token.length]))
            return true;
    return false;
}

bool kiln_text_is_word(kiln_token token) { return kiln_is_word_character(*token.start); }

const char *kiln_text_match(kiln_token token, const char *pattern) {
    if (*token.start != *pattern) return NULL;
    const char *end = NULL;
    for (kiln_token want = kiln_text_token(pattern); want.length; want = kiln_text_after(want)) {
        if (want.length != token.length || memcmp(want.start, token.start, want.length) != 0)
            return NULL;
        end = token.start + token.length;
        token = kiln_text_after(token);
    }
    return end;
}

static kiln_token closing_bracket(kiln_token token) {
    for (int depth = 0; token.length; token = kiln_text_next(token)) {
        depth += kiln_text_is_any(token, "( [ {") - kiln_text_is_any(token, ") ] }");
        if (depth <= 0) break;
    }
    return token;
}

kiln_token kiln_text_closing(kiln_token open) {
    if (*open.start != '<') return closing_bracket(open);
    int depth = 0;
    for (kiln_token token = open; token.length && !kiln_text_is_any(token, "; { ) ] }");
         token = kiln_text_next(closing_bracket(token))) {
        if (*token.start == '<' && (token.start[1] == '<' || token.start[1] == '='))
            token.length++;
        else
            depth += (*token.start == '<') - (*token.start == '>');
        if (!depth) return token.length == 1 ? token : open;
    }
    return open;
}

kiln_token kiln_text_inside(kiln_token open) {
    const char *start = open.start + open.length, *end = kiln_text_closing(open).start;
    return (kiln_token){start, end > start ? (size_t)(end - start) : 0};
}

bool kiln_text_take_item(kiln_token *list, kiln_token *item) {
    const char *end = list->start + list->length;
    kiln_token token = kiln_text_next((kiln_token){list->start, 0});
    if (token.start >= end) return false;
    *item = (kiln_token){token.start, 0};
    for (; token.start < end && *token.start != ','; token = kiln_text_next(token)) {
        token = kiln_text_closing(token);
        item->length = (size_t)(token.start + token.length - item->start);
    }
    const char *rest = token.start < end ? token.start + 1 : end;
    *list = (kiln_token){rest, (size_t)(end - rest)};
    return true;
}

bool kiln_text_same(kiln_token a, kiln_token b) {
    return a.length == b.length && !memcmp(a.start, b.start, a.length);
}
