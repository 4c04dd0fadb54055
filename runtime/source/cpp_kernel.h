/* Single-source kernels from C++ files. A *local* kernel is one that stands inside a function. */
#pragma once

#include "jit/text/scope.h"
#include "runtime/source/source.h"

/* NULL if the kernel is not local. */
static inline const kiln_cpp_kernel_ *kiln_local_kernel(const kiln_definition_ *definition) {
    return definition->setting.traits & KILN_IS_LOCAL_ ? (const kiln_cpp_kernel_ *)definition
                                                       : NULL;
}

/* cpp_kernel.c. The type that a parameter's declaration starts with, before any `*` or `&`. */
const kiln_level_ *kiln_cpp_base_type(const kiln_level_ *type, const char *declaration);

/* Whether it is local to a template, or may be. */
bool kiln_is_in_template(const kiln_definition_ *definition);

/* What a local kernel's device source has for the names that belong to the function and the classes
 * round it. The lists of names have a space after each. */
typedef struct kiln_local_names {
    kiln_bytes outer;         /* declarations for the global namespace */
    kiln_bytes inner;         /* declarations for a namespace of the kernel's own */
    kiln_bytes types, values; /* the names that `inner` declares */
    kiln_bytes hidden;        /* more for that namespace, which comes before the kernel's text */
    kiln_bytes wanted;        /* the words of the kernel's text that may be such names */
    kiln_bytes declared;      /* all names that the host's file has round the kernel */
    kiln_bytes arguments;     /* those that `inner` declares as template arguments */
} kiln_local_names;

/* local_names.c. Declares the names whose meaning the host compiler has told: those in the types of
 * parameters, and template arguments. `scope` has the templates round the kernel, or is NULL if
 * they are not known. `out` starts zeroed but for `declared`, and a lack of memory shows in
 * `inner`. */
void kiln_local_names_find(const kiln_cpp_kernel_ *kernel, const kiln_scope *scope,
                           kiln_local_names *out);
void kiln_local_names_free(kiln_local_names *names);

/* Adds to `wanted` the names of the text that are looked up from the kernel outwards. */
void kiln_local_want(const char *text, const char *own, kiln_bytes *wanted);

/* `prefix` is "const " or "". */
void kiln_local_declare_type(kiln_token name, const char *prefix, kiln_token type,
                             kiln_local_names *out);
/* `type` may be empty, for that of the value. */
void kiln_local_declare_value(kiln_token name, kiln_token type, kiln_token value,
                              kiln_local_names *out);

/* spelling.c reads the compilers' names for types, values and functions. */

/* Appends the name without the namespaces that devices do not have. */
void kiln_spelling_plain(const char *name, kiln_bytes *out);
/* The inside of the brackets that end a function's name: "T = float, N = 3". */
kiln_token kiln_spelling_arguments(const char *function);
/* Whether a device can take the text for the same type or value. */
bool kiln_spelling_is_usable(const kiln_cpp_kernel_ *kernel, kiln_token text);
bool kiln_spelling_is_number(kiln_token text);
/* False for a plain name, which may also be an enumerator. */
bool kiln_spelling_is_type(kiln_token text);
/* Pairs the names in a type as the user wrote it with the parts of the compiler's name for it:
 * "vec<real, dim>" and "vec<float, 2>" give two pairs. */
typedef void kiln_spelling_pair(void *state, kiln_token name, kiln_token value);
void kiln_spelling_match(kiln_token written, kiln_token spelt, kiln_spelling_pair *pair,
                         void *state);

/* local_arguments.c. The part of kiln_local_names_find for template arguments. */
void kiln_local_arguments_declare(const kiln_cpp_kernel_ *kernel, const kiln_scope *scope,
                                  kiln_local_names *out);

/* local_scope.c. Calls kiln_local_names_find. Then adds to `hidden` an unusable declaration of each
 * other wanted name that the host's file declares round the kernel, so that it cannot mean a global
 * one. Returns the KILN_HOST_DOUBTS that remain. */
unsigned kiln_local_names_read(const kiln_cpp_kernel_ *kernel, kiln_local_names *names);
