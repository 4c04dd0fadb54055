/* Forms of an index kernel that are compiled for what a launch shows: the bounds of its range, the
 * pointers that are not aliased, and the number of indices that each thread runs. */
#pragma once

#include "runtime/backend.h"

#include <pthread.h>
#include <stdatomic.h>

/* Of all a module's kernels. Launches read without the lock, so none is removed before the end. */
typedef struct kiln_specialized_list {
    pthread_mutex_t lock; /* held while a form builds */
    _Atomic(struct kiln_specialized *) first;
} kiln_specialized_list;

/* Gives an index kernel's resolved dispatch its geometry and form, which may be built now. The form
 * holds only for this range and these pointers. */
kiln_status kiln_specialize_dispatch(const kiln_kernel *kernel, kiln_dispatch *dispatch);

void kiln_specialized_destroy(kiln_specialized_list *list);
