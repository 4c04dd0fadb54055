/* A *unit* is a file, or a macro's body, as tokens that know their brackets and statements. A pass
 * rewrites it by attaching text to tokens. So passes do not disturb each other, and errors can be
 * traced to their tokens. */
#pragma once

#include "base/bytes.h"
#include "jit/text/token.h"

/* What the units of one compile share. Only workers have a job, so running out of memory just ends
 * the process. */
typedef struct text_job {
    unsigned host;              /* the request's */
    const char *const *defines; /* the request's */
    /* Whether a header's tests of the platform get the host's answers, and whether one has. */
    bool answers_as_host, has_answered;
    kiln_bytes strings, units, refusals;
} text_job;

/* What a `{` opens. */
typedef enum text_role {
    TEXT_NO_BRACE,
    TEXT_BLOCK,
    TEXT_SCOPE, /* a namespace, or extern "C" */
    TEXT_RECORD,
    TEXT_ENUM,
    TEXT_LIST, /* an initialiser */
} text_role;

/* A whole directive is one token. Links are indices, and 0 is none. */
typedef struct text_token {
    kiln_token text;
    int line, marker; /* `marker` is the last #line that named a file */
    int parent, partner, statement;
    int depth;
    text_role role;
    bool is_directive, is_spaced, is_in_block;
    bool has_true_lines; /* of a marker: see text_find_lines */

    const char *heading; /* directives to go before its declaration */
    const char *hoisted, *before, *after;
    const char *instead; /* of the tokens from this one to `through` */
    int through;
    bool is_respelt;    /* `instead` is the user's own text in other words */
    const char *poison; /* its declaration is left out, and this stands there */
} text_token;

typedef enum text_kind { TEXT_SOURCE, TEXT_HEADER, TEXT_HOST_FILE } text_kind;

typedef struct text_unit {
    text_job *job;
    const char *name;
    text_kind kind;
    bool is_macro_body, is_c, needs_helpers, needs_std, opens_std;
    text_token *tokens; /* the first and the last are empty */
    int count, number;
    kiln_bytes origins; /* for each line of a traced output, its token */
} text_unit;

/* The job owns the unit, and the unit a copy of the text. It lists the source and the headers. */
text_unit *text_read(text_job *job, const char *name, text_kind kind, const char *text,
                     size_t size);
text_unit *text_read_macro_body(const text_unit *file, const char *text);
text_unit *text_unit_at(const text_job *job, size_t index);
void text_job_free(text_job *job);

/* The job owns these strings. text_keep empties the buffer. */
const char *text_format(text_job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
const char *text_keep(text_job *job, kiln_bytes *bytes);

/* Makes a name that no compiler knows, so that using it is an error. That error is reported as
 * `message`. */
#define TEXT_REFUSAL "__kiln_refusal_"
const char *text_refusal(text_job *job, const char *message);

/* The neighbours that are not directives. They stop at the empty ends. */
int text_next(const text_unit *unit, int at);
int text_previous(const text_unit *unit, int at);

/* The token after this one, or after the bracket that closes it. */
int text_skip(const text_unit *unit, int at);

/* The first token from `at` on that is one of `ends`, or closes the bracket that `at` is in. */
int text_find_end(const text_unit *unit, int at, const char *ends);

/* Whether `at` is inside the bracket `open`, at any depth. Everything is inside 0. */
bool text_encloses(const text_unit *unit, int open, int at);

bool text_is(const text_unit *unit, int at, const char *choices);
bool text_is_name(const text_unit *unit, int at);

/* A name that is not one of the keywords that an expression can follow. */
bool text_ends_operand(const text_unit *unit, int at);

/* Whether `at` starts an attribute, and if so its last token. */
int text_attribute_end(const text_unit *unit, int at);

/* From the `{` of a record or an enumeration to its keyword; 0 if it has none. */
int text_keyword_of(const text_unit *unit, int brace);

/* The `(` of the compound literal whose `{` this is, or 0. */
int text_literal_of(const text_unit *unit, int brace);

#define TEXT_SPELL(unit, at) (int)(unit)->tokens[at].text.length, (unit)->tokens[at].text.start

/* Attached text may contain spans. A span stands for a range of tokens, with all that is attached
 * to them. */
#define TEXT_SPAN "\1%d-%d\2"
void text_put_before(text_unit *unit, int at, const char *text);
void text_put_after(text_unit *unit, int at, const char *text);
void text_replace(text_unit *unit, int first, int last, const char *text);
void text_refuse(text_unit *unit, int first, int last, const char *message);

/* Inserts a declaration before the innermost statement around `at` that can have one before it. */
void text_hoist(text_unit *unit, int at, const char *declaration);
