/* Finds the names that C++ text declares round a place in a function, without preprocessing it. In
 * doubt it reports a name. */
#pragma once

#include "base/bytes.h"
#include "jit/text/token.h"

/* C++ text with its directives taken out. Each #include leaves "@;" behind. */
typedef struct kiln_scope_text {
    kiln_bytes code;     /* has the lines of the original */
    kiln_bytes defines;  /* what follows each #define, and a NUL */
    kiln_bytes includes; /* each included name, and a NUL */
} kiln_scope_text;

void kiln_scope_text_add(kiln_scope_text *to, const char *text);
void kiln_scope_text_free(kiln_scope_text *text);

typedef enum kiln_name_kind {
    KILN_NAME_VARIABLE,  /* not const or static, so a kernel can only ask for its size or type */
    KILN_NAME_PARAMETER, /* of a template */
    KILN_NAME_FROM_STD,  /* using std::name */
    KILN_NAME_OTHER,
} kiln_name_kind;

enum { KILN_MOST_TEMPLATES = 16 };

typedef struct kiln_scope {
    const kiln_scope_text *file;
    const kiln_scope_text *(*headers)(struct kiln_scope *); /* the file's, read on demand */
    void (*found)(struct kiln_scope *, kiln_token name, kiln_name_kind);
    bool is_unsure; /* there may be names that it could not see */

    /* Set by kiln_scope_read_blocks: whether it found the kernel, and the first token of each
     * template's declaration round it, from the outermost. */
    bool has_kernel;
    kiln_token templates[KILN_MOST_TEMPLATES];
    int template_count;

    int steps, nesting, count; /* private */
} kiln_scope;

/* Reports the names of the blocks and the templates round the kernel of that name and line. */
void kiln_scope_read_blocks(kiln_scope *scope, const char *kernel, int line);

/* The name of one of a template's parameters; empty if it has none. */
kiln_token kiln_scope_parameter_name(kiln_token parameter);

/* Whether the statements in `code` declare this word of theirs, at it or so that they reach it.
 * `code` has no comments. In doubt it is false. */
bool kiln_scope_binds(const char *code, kiln_token word);

/* Reports the members of each class of that name, and of the bases that a name is looked up in.
 * Call kiln_scope_read_blocks first. */
void kiln_scope_read_class(kiln_scope *scope, kiln_token name);
