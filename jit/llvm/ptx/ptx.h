/* Translates inline PTX into C++ that uses kernels/cpu/ptx. This folder needs no LLVM. */
#pragma once

#include "base/bytes.h"

/* The variables that hold the carry flag, and the registers that one statement declares for
 * others. */
#define PTX_REGISTER_PREFIX "__kiln_ptx_register_"

/* What the statements of one source have in common. It starts as zeros, but for the warp size. */
typedef struct ptx_source {
    unsigned warp_size;
    bool has_short_floats; /* the C++ needs short_floats.h */
    kiln_bytes registers;  /* the names of the common ones, each with a NUL; the owner frees it */
} ptx_source;

typedef struct ptx_operand {
    enum { PTX_INPUT, PTX_OUTPUT, PTX_NUMBER } kind;
    unsigned bits; /* 8, 16, 32 or 64, or 0 for a pointer */
    int64_t number;
} ptx_operand;

typedef struct ptx_statement {
    const char *text; /* as LLVM spells it, with $0 for the first operand */
    const ptx_operand *operands;
    unsigned operand_count;
    bool clobbers_memory;
} ptx_statement;

/* Appends the parameters and the body of a function that does what the statement does. It takes
 * each output by reference and each input by value; numbers are compiled in. On failure this
 * appends the reason instead.
 *
 * A statement may use a register that another declares, so translate all of them twice. */
bool ptx_translate(ptx_source *source, const ptx_statement *statement, kiln_bytes *out);
