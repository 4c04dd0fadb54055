/* A context's single-source kernels. Each definition gets a slot number, the same in every context,
 * so that a launch finds its kernel with two loads and no lock. */
#pragma once

#include "runtime/source.h"

#include <pthread.h>
#include <stdatomic.h>

enum { KILN_SLOTS_PER_PAGE = 256, KILN_SLOT_PAGES = 1024 };

typedef struct kiln_macro_slot {
    _Atomic(kiln_kernel *) kernel;
    struct kiln_module *module;
    const kiln_definition_ *definition;
    bool is_building;
} kiln_macro_slot;

typedef struct kiln_macro_table {
    pthread_mutex_t lock; /* for every write; not held while a kernel builds */
    pthread_cond_t built;
    _Atomic(kiln_macro_slot *) pages[KILN_SLOT_PAGES];
} kiln_macro_table;

void kiln_macro_kernels_destroy(kiln_context *context);

/* The library's own kernels are definitions with no fields. Their `file` is one of
 * kernels/algorithms, and their `body` is a define for it. They ignore the context's options. */
static inline bool kiln_macro_is_built_in(const kiln_definition_ *definition) {
    return !definition->fields;
}

/* Calls `visit` for each definition in the process, built-in ones included, until one fails. */
kiln_status kiln_macro_each(kiln_status (*visit)(const kiln_definition_ *, void *state),
                            void *state);

/* What a context with these defaults builds as the general form. */
kiln_status kiln_macro_recipe(const kiln_definition_ *definition, const kiln_recipe *defaults,
                              const char *target, kiln_recipe *out);

/* Adds the likely cause to the error of such a build. Yields `status`. */
kiln_status kiln_macro_explain(const kiln_recipe *recipe, kiln_status status);

/* NULL for a program's kernel. */
const kiln_definition_ *kiln_macro_definition(const kiln_kernel *kernel);

/* The other kernel of a definition that has two. It is ready to launch. */
kiln_kernel *kiln_macro_companion(const kiln_kernel *kernel);
