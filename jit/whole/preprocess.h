/* A preprocessor for the user's own files. No compiler of a GPU shows its preprocessor's output, so
 * Kiln has this one, to learn what each stretch of the source declares.
 *
 * It does not read Kiln's or the toolkit's headers, and so must guess at their macros. For each
 * guess it writes a test that fails if the compiler disagrees. */
#pragma once

#include "jit/whole/unit.h"

/* The words of that failure. The number of the guess follows them. */
#define WHOLE_WRONG_GUESS "__kiln_wrong_guess_"

/* Fills the unit's tokens, pieces and headers, or sets its error. */
void whole_preprocess(whole_unit *unit);

/* Appends the tokens that the text would expand to at the end of the source. */
void whole_expand_text(whole_unit *unit, const char *text, kiln_bytes *out);

/* The rest is shared by the preprocessor's own files. */

typedef struct whole_macro {
    const char *definition; /* the whole directive */
    const whole_token *parameters, *body;
    int parameter_count, body_count;
    bool is_function, is_variadic, is_active;
} whole_macro;

/* A file that is being read. */
typedef struct whole_input {
    struct whole_input *outer;
    const char *name;   /* in messages */
    const char *folder; /* for its quoted includes */
    const char *identity;
    int next_folder; /* where #include_next starts */
    int depth, outer_groups;
    const char *at, *line_start;
    const char *gap, *start; /* of the last token */
    int line, start_line;
    bool is_line_start;
} whole_input;

typedef struct whole_reader {
    whole_unit *unit;
    whole_input *input;
    kiln_bytes contexts;  /* macros.c's stack of expansions */
    kiln_bytes groups;    /* directives.c's stack of conditionals */
    kiln_bytes read_once; /* of identities */
    whole_piece piece;    /* the code that is being expanded */
    int guesses, counter, depth;
    size_t work;
    bool is_in_condition;
} whole_reader;

/* lexer.c. At the end of the line, if `within_line`, or of the text, the token has no symbol. */
whole_token whole_lex(whole_unit *unit, whole_input *input, bool within_line);
/* Appends the tokens of a text, or of the rest of the line. */
void whole_lex_text(whole_unit *unit, const char *text, kiln_bytes *out);
void whole_lex_line(whole_reader *reader, kiln_bytes *out);
/* Appends the tokens' text, with a space wherever the source had one. */
void whole_spell(const whole_token *tokens, int count, kiln_bytes *out);

static inline bool whole_token_is(const whole_token *token, const char *choices) {
    return token->symbol && kiln_text_is_any(token->symbol->text, choices);
}

/* preprocess.c. The next token of the files, after any directives. */
whole_token whole_read(whole_reader *reader);
/* Ends the reading with an error at the current line. */
void whole_fail(whole_reader *reader, const char *message);
/* Counts work, since a few lines can expand to more than any memory holds. */
void whole_spend(whole_reader *reader, size_t bytes);
/* Adds a piece with this text, for the directive at `place`. */
whole_piece *whole_add_directive(whole_reader *reader, const whole_input *place, const char *text);
/* Returns the guess, or its opposite if the compiler has contradicted it, and adds the test. */
bool whole_guess(whole_reader *reader, const whole_input *place, const char *condition, bool guess);

/* macros.c. `line` has the tokens after `#define`. */
void whole_define(whole_unit *unit, const whole_token *line, int count, const char *definition);
/* Appends what a token of the files expands to, with any arguments that follow it. */
void whole_expand_token(whole_reader *reader, whole_token token, kiln_bytes *out);
void whole_expand_list(whole_reader *reader, const whole_token *tokens, int count, kiln_bytes *out);

/* directives.c. Obeys the directive whose `#` was just read. */
void whole_obey_directive(whole_reader *reader);
/* The doubt about the conditionals that are open, or NULL. */
whole_doubt *whole_open_doubt(const whole_reader *reader);
int whole_open_groups(const whole_reader *reader);

/* conditions.c. Evaluates an #if, and sets `*doubt` if it is the first that arises. */
bool whole_evaluate(whole_reader *reader, const whole_input *place, const whole_token *line,
                    int count, whole_doubt **doubt);
/* Defines the request's macros, and those of the platform. */
void whole_predefine(whole_unit *unit);

/* includes.c. */
typedef struct whole_file {
    const char *path, *folder, *name;
    const char *identity; /* the same for all paths to it */
    const char *text;     /* NULL if it is not there */
    const char *problem;
    int next_folder;
} whole_file;

void whole_list_folders(whole_job *job);
/* Looks for a header of the user's, first in `own_folder` unless that is "". */
whole_file whole_find_file(whole_job *job, const char *name, const char *own_folder);
/* The name in the quotes or brackets that start here, or NULL if a macro gives it. */
const char *whole_included_name(whole_job *job, const char *at);
/* Here a header's name is given with its quotes or brackets. */
void whole_include(whole_reader *reader, const whole_input *place, const char *header,
                   bool is_next);
/* Whether the header is the user's, Kiln's or the host's. Only the compiler knows the toolkit's. */
bool whole_has_include(whole_reader *reader, const char *header);
