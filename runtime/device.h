/* The back ends, their devices and their compilers. Each is looked for once, when first needed. */
#pragma once

#include "runtime/backend.h"

/* `selector` is a kiln_context_options' `device`, and may be NULL. */
kiln_status kiln_device_select(const char *selector, kiln_device **out);

kiln_status kiln_backend_compiler(const kiln_backend *backend, const kiln_compiler **out);

/* The back end that owns a name such as "sm_90", and the target for its requests. */
kiln_status kiln_backend_for_target(const char *name, const kiln_backend **backend,
                                    const char **target);
