/* A context: a device, its memory, and the options that builds start from. */
#pragma once

#include "base/lock.h"
#include "jit/jit.h"
#include "runtime/memory/memory.h"
#include "runtime/source/source.h"

/* State that a higher folder attaches to a context or a module starts with this member. So the
 * owner can destroy the state without knowing its type. */
typedef struct kiln_attachment {
    void (*destroy)(struct kiln_attachment *attachment);
    struct kiln_attachment *next;
} kiln_attachment;

/* A back-end object, such as an event, that is held by one of the user's objects. The context lists
 * these, so that a device reset can destroy them. It starts as {0}. */
typedef struct kiln_holding {
    void (*give_back)(kiln_context *context, void *object);
    void *object;
    LIST_ENTRY(kiln_holding) link;
} kiln_holding;

typedef enum kiln_refusal { KILN_USABLE, KILN_REFUSAL_RESET, KILN_REFUSAL_FORK } kiln_refusal;

/* KILN_AUTO_VARIANTS */
typedef enum kiln_auto_variants {
    KILN_AUTO_OFF,
    KILN_AUTO_WHEN_IT_PAYS,
    KILN_AUTO_AT_ONCE
} kiln_auto_variants;

struct kiln_context {
    atomic_size_t references; /* the user's, and one per queue, event, graph and program */
    _Atomic kiln_refusal refusal;
    kiln_device *device;
    const kiln_backend *backend;
    void *native;
    kiln_memory *memory;
    kiln_jit jit;
    kiln_recipe defaults; /* the options that every build starts from */
    kiln_geometry_function *geometry;
    void *geometry_user;
    kiln_auto_variants auto_variants;
    /* Each is NULL until program/ or watch/ first needs it. */
    _Atomic(kiln_attachment *) macro_kernels, stopwatch;

    struct { /* for holdings.c alone */
        kiln_lock lock;
        LIST_HEAD(, kiln_holding) list;
    } holdings;
    struct { /* for raster/raster.c alone */
        kiln_lock lock;
        void *by_handle; /* a tree */
        atomic_size_t count;
    } views;
    struct { /* for queue/queue.c alone */
        kiln_lock lock;
        TAILQ_HEAD(, kiln_queue) list;
        atomic_size_t made;
    } queues;
    LIST_ENTRY(kiln_context) link; /* for registry.c alone */
};

/* context.c. Destroys all of the context's back-end objects. No work may be left. */
void kiln_context_close(kiln_context *context);

kiln_status kiln_context_objection(const kiln_context *context);

/* Fails if the context is unusable after a fork, a reset or a fault, or if the caller is a host
 * function. Call it first in every public call that would reach the back end or take a lock. */
static inline kiln_status kiln_context_check(const kiln_context *context) {
    return context->refusal || context->device->fault || kiln_host_calls
               ? kiln_context_objection(context)
               : KILN_OK;
}

/* holdings.c */
void kiln_holding_start(kiln_context *context, kiln_holding *holding,
                        void (*give_back)(kiln_context *context, void *object), void *object);
/* Calls `give_back`, unless the holding never started or has ended. */
void kiln_holding_end(kiln_context *context, kiln_holding *holding);
/* Ends them all, the newest first. */
void kiln_holdings_end(kiln_context *context);

/* registry.c. The process's contexts. */
void kiln_registry_add(kiln_context *context);
void kiln_registry_remove(kiln_context *context);
size_t kiln_registry_count(void);
/* Steps through the usable contexts of a device, or of all if it is NULL. Start with NULL and go on
 * until NULL: each step retains the next context and releases `previous`. */
kiln_context *kiln_context_next(const kiln_device *device, kiln_context *previous);

/* Takes a reference unless the count is already 0. It is for an object that was found in a list,
 * which another thread may be destroying. */
static inline bool kiln_retain_if_alive(atomic_size_t *references) {
    size_t seen = *references;
    while (seen && !atomic_compare_exchange_weak(references, &seen, seen + 1)) continue;
    return seen;
}

/* pointer.c. Checks that work may use `bytes` at `pointer`, and sets `*is_foreign` if they are in
 * none of the context's allocations. `role` names them in the error. */
kiln_status kiln_context_check_bytes(kiln_context *context, const char *role, const void *pointer,
                                     size_t bytes, bool *is_foreign);
