/* A kernel's argument, as written on the command line. */
#pragma once

#include "tools/kiln/array.h"

typedef struct value {
    bool is_buffer;
    array contents; /* a buffer's numbers; for anything else, its bytes in `data` alone */
} value;

extern const char value_syntax[]; /* for --help */

/* Returns NULL, or what is wrong with the text; that lasts until the next call. Free
 * `contents.data` either way. */
const char *value_parse(const char *text, const kiln_param *param, uint64_t seed, value *out);
