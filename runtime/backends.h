/* The list of back ends. Their devices and compilers are looked for once, when first needed. */
#pragma once

#include "runtime/backend.h"

/* In order of preference: the GPUs, the CPU, and the checker, which is used only by name. */
enum { KILN_BACKEND_COUNT = 4, KILN_CPU_BACKEND = KILN_BACKEND_COUNT - 2 };

const kiln_backend *kiln_backend_at(size_t index);

/* KILN_BACKEND_COUNT if there is none of that name. */
size_t kiln_backend_named(const char *name, size_t length);

/* Checks and applies the settings that must hold before a device is looked for. */
kiln_status kiln_backends_configure(void);
bool kiln_backend_is_on(size_t index);

typedef struct kiln_device_list {
    kiln_device *devices;
    size_t count;
} kiln_device_list;

/* At least one; or an empty list, and the reason. */
kiln_status kiln_backend_devices(size_t index, kiln_device_list *out);

/* After a failure of the call above or of kiln_backend_check: warns, once, if the back end is on
 * and its hardware seems to be there. */
void kiln_backend_warn_unused(size_t index);

kiln_status kiln_backend_compiler(const kiln_backend *backend, const kiln_compiler **out);

/* As the calls of jit/jit.h take it: NULL, with the error set, on a node that has none. */
const kiln_compiler *kiln_compiler_if_any(const kiln_backend *backend);

/* The back end that owns a name such as "sm_90", and the target for its requests. */
kiln_status kiln_backend_for_target(const char *name, const kiln_backend **backend,
                                    const char **target);
