/* Tables of functions from a library that is opened at run time.
 *
 * A vendor's functions are listed once, as X(result, field, symbol, parameters). The list declares
 * the table with KILN_SYMBOL_FIELD, and a test compares it with the vendor's own header. */
#pragma once

#include <dlfcn.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the parameters are parts of a declaration. */
#define KILN_SYMBOL_FIELD(result, field, symbol, parameters) result(*field) parameters;

/* Stores the function's address in `*field`. If there is none, `*missing` becomes its name. */
static inline void kiln_symbol_load(void *library, const char *symbol, void *field,
                                    const char **missing) {
    void *address = dlsym(library, symbol);
    memcpy(field, (const void *)&address, sizeof address);
    if (!address) *missing = symbol;
}
