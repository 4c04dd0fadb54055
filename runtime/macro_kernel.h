/* A context's single-source kernels. Each definition gets a slot number, the same in every context,
 * so that a launch finds its kernel with two loads and no lock. */
#pragma once

#include <kiln/kiln.h>
#include <pthread.h>
#include <stdatomic.h>

enum { KILN_SLOTS_PER_PAGE = 256, KILN_SLOT_PAGES = 1024 };

typedef struct kiln_macro_slot {
    _Atomic(kiln_kernel *) kernel;
    struct kiln_module *module;
    bool is_building;
} kiln_macro_slot;

typedef struct kiln_macro_table {
    pthread_mutex_t lock; /* for every write; not held while a kernel builds */
    pthread_cond_t built;
    _Atomic(kiln_macro_slot *) pages[KILN_SLOT_PAGES];
} kiln_macro_table;

void kiln_macro_kernels_destroy(kiln_context *context);
