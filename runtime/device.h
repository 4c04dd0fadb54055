/* Devices, for the rest of the runtime. */
#pragma once

#include "runtime/backend.h"

/* `selector` is a kiln_context_options' `device`, and may be NULL. */
kiln_status kiln_device_select(const char *selector, kiln_device **out);

/* The largest block of that kind. */
uint64_t kiln_device_limit(const kiln_device *device, kiln_memory_kind kind);
void kiln_device_set_limit(kiln_device *device, kiln_memory_kind kind, uint64_t bytes);
