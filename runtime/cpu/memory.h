/* The back end's slots for memory. All three kinds are ordinary host memory. */
#pragma once

#include <kiln/kiln.h>

uint64_t kiln_cpu_memory_bytes(void);
kiln_status kiln_cpu_alloc(void *context, kiln_memory_kind kind, size_t bytes, void **pointer);
void kiln_cpu_free(void *context, kiln_memory_kind kind, void *pointer, size_t bytes);
kiln_status kiln_cpu_copy(void *queue, void *to, const void *from, size_t bytes, bool finish);
kiln_status kiln_cpu_zero(void *queue, void *to, size_t bytes, bool finish);
