/* What read.c finds, table.c looks up and write.c turns into C++. */
#pragma once

#include "ptx.h"

enum { MAX_WORDS = 12, MAX_TYPES = 4, MAX_ARGUMENTS = 6, MAX_ELEMENTS = 8, NAME_BYTES = 128 };

/* A register or a number, as a C++ expression. It is "" for the sink `_`. */
typedef struct value {
    char code[NAME_BYTES];
    bool is_register, is_predicate;
} value;

typedef struct argument {
    enum { PLAIN, LIST, PAIR, ADDRESS } form; /* a, {a, b}, a|b or [a + offset] */
    value values[MAX_ELEMENTS];
    unsigned count;
    int64_t offset;
} argument;

typedef struct type {
    const char *name, *code; /* in PTX, and of one part in C++ */
    unsigned bits, parts;    /* f16x2 has 32 bits in two parts */
} type;

typedef struct instruction {
    char name[NAME_BYTES], pieces[NAME_BYTES];
    const char *words[MAX_WORDS]; /* the operation and its modifiers; they point into `pieces` */
    const type *types[MAX_TYPES];
    unsigned word_count, type_count;
    unsigned elements; /* 4 for .v4, and 0 for no vector */
    value guard;
    argument arguments[MAX_ARGUMENTS];
    unsigned argument_count;
} instruction;

/* One form of an instruction; see table.c. */
typedef struct rule {
    const char *name, *types, *modifiers, *arguments, *code;
} rule;

/* table.c. Each gives NULL if there is none. */
const type *ptx_type_named(const char *name);
const char *ptx_special_register(const char *name);
const rule *ptx_rule_for(const instruction *i);
bool ptx_has_word(const instruction *i, const char *word);
/* Whether a rule has this name and these types, whatever its arguments are. */
bool ptx_knows(const instruction *i);

/* write.c. Returns false if the arguments do not suit the rule. */
bool ptx_write(const instruction *i, const rule *how, kiln_bytes *out);
