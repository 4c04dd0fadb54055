/* Reads the source and its headers, piece by piece. */
#include "jit/whole/preprocess.h"

#include <string.h>

/* In bytes of tokens and text. The fuzzer lowers it. */
#ifndef WHOLE_MOST_WORK
#define WHOLE_MOST_WORK (1 << 30)
#endif

enum { EMPTY_TOKENS_AT_END = 4 };

void whole_fail(whole_reader *reader, const char *message) {
    whole_unit *unit = reader->unit;
    if (!unit->error)
        unit->error = whole_format(&unit->owned, "%s:%d: error: %s\n", reader->input->name,
                                   reader->input->line, message);
}

void whole_spend(whole_reader *reader, size_t bytes) {
    if (bytes > reader->work) whole_fail(reader, "the macros and headers expand to too much text");
    reader->work -= bytes < reader->work ? bytes : reader->work;
}

static whole_piece *add_piece(whole_unit *unit, const whole_piece *piece) {
    whole_append(&unit->pieces, piece, sizeof *piece);
    return (whole_piece *)(unit->pieces.data + unit->pieces.size) - 1;
}

whole_piece *whole_add_directive(whole_reader *reader, const whole_input *place, const char *text) {
    return add_piece(reader->unit,
                     &(whole_piece){.kind = WHOLE_DIRECTIVE,
                                    .start = text,
                                    .end = text + strlen(text),
                                    .file = place->name,
                                    .line = place->start_line,
                                    .first = WHOLE_COUNT(reader->unit->token_list, whole_token),
                                    .doubt = whole_open_doubt(reader)});
}

bool whole_guess(whole_reader *reader, const whole_input *place, const char *condition,
                 bool guess) {
    int number = reader->guesses++;
    /* A correction serves for the same condition later in the source too. */
    whole_symbol *asked = whole_named(reader->unit, condition);
    WHOLE_EACH (int, wrong, reader->unit->job->corrections) asked->is_misjudged ^= *wrong == number;
    guess ^= asked->is_misjudged;
    whole_add_directive(reader, place,
                        whole_format(&reader->unit->owned,
                                     "#if %s\n%s#error " WHOLE_WRONG_GUESS "%d\n#endif", condition,
                                     guess ? "#else\n" : "", number));
    return guess;
}

whole_token whole_read(whole_reader *reader) {
    while (!reader->unit->error) {
        whole_input *input = reader->input;
        whole_token token = whole_lex(reader->unit, input, false);
        if (token.symbol && !(input->is_line_start && whole_token_is(&token, "#"))) return token;
        reader->piece.is_scattered = true;
        if (token.symbol) {
            whole_doubt *doubt = reader->piece.doubt;
            whole_obey_directive(reader);
            reader->piece.doubt = doubt ? doubt : whole_open_doubt(reader);
        } else if (whole_open_groups(reader) > input->outer_groups) {
            whole_fail(reader, "an #if has no #endif");
        } else if (input->outer) {
            reader->input = input->outer;
        } else {
            break;
        }
    }
    return (whole_token){0};
}

static void read_piece(whole_reader *reader, whole_token token) {
    whole_unit *unit = reader->unit;
    const whole_input *input = reader->input;
    whole_piece *piece = &reader->piece;
    *piece = (whole_piece){.gap = input->gap,
                           .start = input->start,
                           .file = input->name,
                           .line = input->start_line,
                           .column = (int)(input->start - input->line_start),
                           .first = WHOLE_COUNT(unit->token_list, whole_token),
                           .doubt = whole_open_doubt(reader)};
    whole_expand_token(reader, token, &unit->token_list);
    piece->end = input->at;
    piece->last_line = input->line;
    piece->count = WHOLE_COUNT(unit->token_list, whole_token) - piece->first;
    for (int i = 0; i < piece->count; i++)
        ((whole_token *)unit->token_list.data)[piece->first + i].piece =
            WHOLE_COUNT(unit->pieces, whole_piece);
    add_piece(unit, piece);
}

static void add_empty_token(whole_unit *unit) {
    whole_append(&unit->token_list, &(whole_token){.symbol = whole_named(unit, "")},
                 sizeof(whole_token));
}

void whole_preprocess(whole_unit *unit) {
    const kiln_jit_request *request = unit->job->request;
    whole_input source = {.name = request->name,
                          .folder = request->folder,
                          .identity = "",
                          .at = request->source,
                          .line_start = request->source,
                          .line = 1};
    whole_reader reader = {.unit = unit, .input = &source, .work = WHOLE_MOST_WORK};
    whole_predefine(unit);
    add_empty_token(unit);
    whole_add_directive(&reader, &source, ""); /* the piece of the empty tokens */
    for (whole_token token; (token = whole_read(&reader)).symbol;) read_piece(&reader, token);
    unit->token_count = WHOLE_COUNT(unit->token_list, whole_token);
    for (int i = 0; i < EMPTY_TOKENS_AT_END; i++) add_empty_token(unit);
    unit->tokens = (whole_token *)unit->token_list.data;
    const whole_symbol *word = whole_named(unit, "restrict");
    for (int at = 1; at < unit->token_count; at++)
        unit->has_name_restrict |=
            unit->tokens[at].symbol == word && whole_is(unit, at + 1, "( <<< < = ;");
    kiln_bytes_free(&reader.contexts);
    kiln_bytes_free(&reader.groups);
    kiln_bytes_free(&reader.read_once);
}

void whole_expand_text(whole_unit *unit, const char *text, kiln_bytes *out) {
    whole_input nowhere = {.name = "<instances>", .line = 1};
    whole_reader reader = {.unit = unit, .input = &nowhere, .work = WHOLE_MOST_WORK};
    kiln_bytes tokens = {0};
    whole_lex_text(unit, text, &tokens);
    whole_expand_list(&reader, (const whole_token *)tokens.data, WHOLE_COUNT(tokens, whole_token),
                      out);
    kiln_bytes_free(&tokens);
    kiln_bytes_free(&reader.contexts);
}
