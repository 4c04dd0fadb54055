/* Cuts text into the preprocessor's tokens, and counts its lines. */
#include "jit/whole/preprocess.h"

#include <string.h>

static void move_to(whole_input *input, const char *to) {
    for (const char *at = input->at; (at = memchr(at, '\n', (size_t)(to - at)));) {
        input->line++;
        input->line_start = ++at;
    }
    input->at = to;
}

static size_t length_of_mark(const char *at) {
    if (!at[1] || !strchr("<>=&|+-#:.*", at[1])) return 1;
    if (at[2] && kiln_text_is_any((kiln_token){at, 3}, "<<< <<= >>= ... ->* <=>")) return 3;
    return 1 +
           (at[1] != ' ' &&
            kiln_text_is_any((kiln_token){at, 2},
                             ":: -> ## << >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^= .*"));
}

/* Joins what jit/text leaves apart: the marks of an operator, and a literal's prefix. */
static size_t length_of_token(const char *at) {
    kiln_token token = kiln_text_token(at);
    const char *end = at + token.length;
    if (token.length == 1 && !kiln_text_is_word(token)) return length_of_mark(at);
    if ((*end != '"' && *end != '\'') || !kiln_text_is_any(token, "L u U u8 LR uR UR u8R"))
        return token.length;
    kiln_token literal = kiln_text_token(end[-1] == 'R' ? end - 1 : end);
    return (size_t)(literal.start + literal.length - at);
}

whole_token whole_lex(whole_unit *unit, whole_input *input, bool within_line) {
    const char *gap = input->at, *at = kiln_text_skip_in_line(gap);
    input->is_line_start = !input->start;
    while (*at == '\n' && !within_line) {
        input->is_line_start = true;
        at = kiln_text_skip_in_line(at + 1);
    }
    if (!*at || *at == '\n') return (whole_token){0};
    move_to(input, at);
    input->gap = gap;
    input->start = at;
    input->start_line = input->line;
    kiln_token text = {at, length_of_token(at)};
    move_to(input, at + text.length);
    return (whole_token){.symbol = whole_intern(unit, text), .has_space = at > gap};
}

static void lex_all(whole_unit *unit, whole_input *input, bool within_line, kiln_bytes *out) {
    for (whole_token token; (token = whole_lex(unit, input, within_line)).symbol;)
        whole_append(out, &token, sizeof token);
    whole_append(out, "", 0);
}

void whole_lex_text(whole_unit *unit, const char *text, kiln_bytes *out) {
    lex_all(unit, &(whole_input){.at = text}, false, out);
}

void whole_lex_line(whole_reader *reader, kiln_bytes *out) {
    lex_all(reader->unit, reader->input, true, out);
    move_to(reader->input, kiln_text_skip_in_line(reader->input->at));
}

void whole_spell(const whole_token *tokens, int count, kiln_bytes *out) {
    for (int i = 0; i < count; i++) {
        whole_append(out, " ", i && tokens[i].has_space);
        whole_append(out, tokens[i].symbol->text.start, tokens[i].symbol->text.length);
    }
}
