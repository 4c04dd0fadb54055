#include "runtime/contexts.h"

#include "base/error.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

/* Nothing is locked while it is held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, kiln_context) contexts;
static atomic_size_t count;

atomic_uint kiln_host_calls;
static _Thread_local bool is_in_host_call;

static void lock_list(void) { pthread_mutex_lock(&lock); }
static void unlock_list(void) { pthread_mutex_unlock(&lock); }

/* Their threads are gone, and their locks may be held. */
static void disown_in_child(void) {
    kiln_context *context;
    LIST_FOREACH(context, &contexts, link) {
        context->refusal = KILN_REFUSAL_FORK;
        context->device->context_count = 0;
    }
    kiln_host_calls = is_in_host_call;
    unlock_list();
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock_list, unlock_list, disown_in_child);
}

void kiln_contexts_add(kiln_context *context) {
    lock_list();
    LIST_INSERT_HEAD(&contexts, context, link);
    count++;
    context->device->context_count++;
    unlock_list();
}

void kiln_contexts_remove(kiln_context *context) {
    lock_list();
    LIST_REMOVE(context, link);
    count--;
    context->device->context_count -= !context->refusal;
    unlock_list();
}

size_t kiln_contexts_count(void) { return count; }

kiln_context *kiln_contexts_next(const kiln_device *device, kiln_context *previous) {
    lock_list();
    kiln_context *next = previous ? LIST_NEXT(previous, link) : LIST_FIRST(&contexts);
    while (next && (next->refusal || (device && next->device != device) ||
                    !kiln_retain_if_alive(&next->references)))
        next = LIST_NEXT(next, link);
    unlock_list();
    kiln_context_release(previous);
    return next;
}

void kiln_host_call_starts(void) {
    is_in_host_call = true;
    kiln_host_calls++;
}

void kiln_host_call_ends(void) {
    kiln_host_calls--;
    is_in_host_call = false;
}

kiln_status kiln_device_lose(const kiln_device *device) {
    char *none = NULL, *cause = strdup(kiln_last_error());
    if (!atomic_compare_exchange_strong(&((kiln_device *)device)->fault, &none, cause)) free(cause);
    return none ? kiln_fail(KILN_ERROR_KERNEL, "%s", none) : KILN_ERROR_KERNEL;
}

static kiln_status refuse_child(const kiln_device *device) {
    return kiln_fail(KILN_ERROR_DEVICE, "%s was opened before a fork, by this process's parent; %s",
                     device->selector,
                     device->backend->survives_fork ? "make a new context" : "fork first, or exec");
}

kiln_status kiln_device_check(const kiln_device *device) {
    if (device->is_parents) return refuse_child(device);
    const char *fault = device->fault;
    return fault ? kiln_fail(KILN_ERROR_KERNEL, "%s", fault) : KILN_OK;
}

kiln_status kiln_context_objection(const kiln_context *context) {
    if (is_in_host_call)
        return kiln_fail(KILN_ERROR_ARGUMENT, "a queued host function must not call Kiln");
    if (context->refusal == KILN_REFUSAL_FORK) return refuse_child(context->device);
    if (context->refusal)
        return kiln_fail(KILN_ERROR_DEVICE, "%s was reset since this context was made",
                         context->device->selector);
    return kiln_device_check(context->device);
}

static kiln_status wait_for(void *context) { return kiln_context_wait(context); }

kiln_status kiln_device_reset(kiln_device *device, kiln_reset_scope scope) {
    if (!device) return kiln_null(device);
    if ((unsigned)scope > KILN_RESET_PRIMARY_CONTEXT)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %d is not a kiln_reset_scope", __func__,
                         (int)scope);
    if (device->is_parents) return refuse_child(device);
    const kiln_backend *backend = device->backend;
    for (kiln_context *context = NULL; (context = kiln_contexts_next(device, context));) {
        if (!device->fault)
            kiln_warn_if_failing("a device was reset with an error that no wait had returned",
                                 wait_for, context);
        if (backend->flush_profiler) backend->flush_profiler(context->native);
        kiln_context_close(context);
        context->refusal = KILN_REFUSAL_RESET;
        device->context_count--;
    }
    if (scope == KILN_RESET_OWN || !backend->reset) return KILN_OK;
    kiln_status status = backend->reset(device);
    if (!status) free(atomic_exchange(&device->fault, NULL));
    return status;
}
