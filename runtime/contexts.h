/* The process's contexts, and what makes one unusable: a fork, a reset or a lost device. */
#pragma once

#include "runtime/backend.h"

void kiln_contexts_add(kiln_context *context);
void kiln_contexts_remove(kiln_context *context);
size_t kiln_contexts_count(void);

/* Steps through the usable contexts of a device, or of all if it is NULL. Start with NULL and go on
 * until NULL: each step retains the next context and releases `previous`. */
kiln_context *kiln_contexts_next(const kiln_device *device, kiln_context *previous);

/* Fails if the device was lost, or is this process's parent's. */
kiln_status kiln_device_check(const kiln_device *device);

/* Around a queued host function, which must not call Kiln. The count is of all threads. */
extern __attribute__((visibility("hidden"))) atomic_uint kiln_host_calls;
void kiln_host_call_starts(void);
void kiln_host_call_ends(void);

/* The slow half of kiln_context_check. */
kiln_status kiln_context_objection(const kiln_context *context);
