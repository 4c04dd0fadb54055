/* Objects that the user has let go of, but that queued work may still use. This is why a launch
 * needs no reference counts. */
#pragma once

#include <kiln/kiln.h>
#include <pthread.h>
#include <stdatomic.h>

/* The first member of such an object. Its owner sets `destroy` and `bytes`. */
typedef struct kiln_retired {
    void (*destroy)(kiln_context *context, struct kiln_retired *object);
    size_t bytes;
    void **events; /* one per queue */
    size_t event_count;
    struct kiln_retired *next;
} kiln_retired;

typedef struct kiln_retired_list {
    pthread_mutex_t lock;
    _Atomic(kiln_retired *) first; /* the oldest; read without the lock only to see if it is NULL */
    kiln_retired *last;
    kiln_retired *until_the_end; /* those whose events could not be recorded */
    atomic_size_t bytes;
} kiln_retired_list;

/* Has the object destroyed some time after the work queued so far, on every queue, is done. */
void kiln_retire(kiln_context *context, kiln_retired *object);

/* Destroys the objects whose work is done. With `wait`, that is all of them. */
void kiln_retired_collect(kiln_context *context, bool wait);

void kiln_retired_destroy_all(kiln_context *context);
