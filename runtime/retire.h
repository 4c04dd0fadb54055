/* Objects that the user has let go of, but that queued work may still use. This is why a launch
 * needs no reference counts. An object waits on one lane after another, and is then ripe. */
#pragma once

#include "runtime/lane.h"

/* The first member of such an object. Its owner sets the two functions. */
typedef struct kiln_retired {
    void (*destroy)(kiln_context *context, struct kiln_retired *object);
    /* May be NULL. Takes the place of `destroy`, and is called with the context's lock. */
    void (*recycle)(kiln_context *context, struct kiln_retired *object);
    kiln_mark mark;   /* what it waits for now; no lane if nothing */
    kiln_mark *later; /* and then */
    size_t later_count;
    size_t holds; /* of graphs, which put kiln_retire off */
    bool is_put_off;
    STAILQ_ENTRY(kiln_retired) link;
} kiln_retired;

typedef struct kiln_retirement {
    kiln_retired_list ripe;
    atomic_size_t count; /* waiting or ripe */
} kiln_retirement;

/* Has the object destroyed some time after the work queued so far, on every queue, is done. */
void kiln_retire(kiln_context *context, kiln_retired *object);

/* Destroys the objects whose work is done. Where that would make the caller wait for a busy device,
 * it is put off. With `wait` it destroys all. */
void kiln_retired_collect(kiln_context *context, bool wait);

/* The rest need the context's lock. */

/* Gives up one of the object's holds. */
void kiln_retired_let_go(kiln_context *context, kiln_retired *object);
/* Adds the lane's work so far to what the object will wait for. */
void kiln_retired_depend(kiln_context *context, kiln_retired *object, kiln_lane *lane);
/* Starts the wait. */
void kiln_retired_enter(kiln_context *context, kiln_retired *object);
/* Moves objects on as far as they can go without blocking. */
void kiln_retired_advance(kiln_context *context);
/* Blocks, without the lock, until what is retired now has stopped waiting. */
void kiln_retired_await(kiln_context *context);
