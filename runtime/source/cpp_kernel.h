/* Single-source kernels from C++ files. A *local* kernel is one that stands inside a function. */
#pragma once

#include "runtime/source/source.h"

/* NULL if the kernel is not local. */
static inline const kiln_cpp_kernel_ *kiln_local_kernel(const kiln_definition_ *definition) {
    return definition->setting.traits & KILN_IS_LOCAL_ ? (const kiln_cpp_kernel_ *)definition
                                                       : NULL;
}

/* cpp_kernel.c. The type that a parameter's declaration starts with, before any `*` or `&`. */
const kiln_level_ *kiln_cpp_base_type(const kiln_level_ *type, const char *declaration);

/* local_names.c. What a local kernel's device source has for the names that belong to the function
 * and the classes round it. The lists of names have a space after each. */
typedef struct kiln_local_names {
    kiln_bytes outer;     /* declarations for the global namespace */
    kiln_bytes inner;     /* declarations for a namespace of the kernel's own */
    kiln_bytes wanted;    /* the words of the kernel's text that may be such names */
    kiln_bytes arguments; /* those of them that `inner` declares as template arguments */
} kiln_local_names;

/* Declares the names whose meaning the host compiler has told: the types of parameters, and
 * template arguments. `out` starts zeroed, and a lack of memory shows in `inner`. */
void kiln_local_names_find(const kiln_cpp_kernel_ *kernel, kiln_local_names *out);
void kiln_local_names_free(kiln_local_names *names);

/* Appends a compiler's name for something, without the namespaces that devices do not have. */
void kiln_local_plain_name(const char *name, kiln_bytes *out);

/* local_scope.c. Adds to `inner` an unusable declaration of each wanted name that the host's file
 * declares round the kernel, so that it cannot mean a global one. Returns false if there may be
 * others, because the file or a class's header cannot be read. */
bool kiln_local_names_hide(const kiln_cpp_kernel_ *kernel, kiln_local_names *names);
